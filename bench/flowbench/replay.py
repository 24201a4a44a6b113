"""Edge, path and instruction counts, against an independent count of each."""

import json
from itertools import zip_longest
from pathlib import Path
from typing import Sequence, Tuple

from .corpus import Program
from .table import print_table
from .tools import Failure, Toolchain, profile, run

REPLAY = Path(__file__).resolve().parent.parent / "Replay.c"


def check_counts(tools: Toolchain, module: Path, *arguments: str,
                 status: int = 0) -> Tuple[int, int]:
    """Returns how many paths and instructions ran."""
    counts, output = profile(
        tools.instrument(module, "profile-gen<paths;values>"), *arguments,
        status=status)
    loaded = tools.opt("profile-load", module, module.with_suffix(".used.bc"),
                       f"-flowkeep-profile={counts}")
    paths = tools.json("paths", "--top=all", counts)["paths"]
    truth, _ = profile(
        tools.instrument(loaded, "profile-gen<every-edge>"), *arguments,
        status=status)
    edges = tools.judge(loaded, truth)
    if edges.false_exact or edges.exact != edges.branches:
        raise Failure(f"{module}: edges differ from a full count: {edges}")

    functions = [f["name"] for f in tools.json("show", module)["functions"]]
    position = {name: index for index, name in enumerate(functions)}
    exchange = module.with_suffix(".replay")
    exchange.write_text("".join(
        f"{position[p['function']]} {p['count']} {len(p['blocks'])} "
        f"{' '.join(map(str, p['blocks']))} {p.get('next', -1)}\n"
        for p in paths))
    traced = tools.opt("bench-trace", module, module.with_suffix(".traced.bc"),
                       tools.bench_passes)
    program = tools.link(traced, "-x", "c", REPLAY, "-x", "none")
    if output != run(program, *arguments, env={"REPLAY": exchange},
                     statuses=(status,)):
        raise Failure(f"{module}: the behaviour changed")
    faults, *executed = map(int, exchange.read_text().split())
    if faults:
        raise Failure(f"{module}: {faults} paths differ from the trace")

    # Both leave out what follows the last instruction that ran.
    found = json.loads(run(tools.flowkeep, "icount", "--json", module, "--",
                           *arguments))
    listed = {f["name"]: f["instructions"] for f in found["functions"]}
    claimed = [i["count"] for name in functions for i in listed[name]]
    if any(a != b for a, b in zip_longest(claimed, executed, fillvalue=0)):
        raise Failure(f"{module}: instructions differ from a full count")
    return sum(p["count"] for p in paths), found["count"]


def report_replay(programs: Sequence[Program]) -> None:
    print_table("Counts that equal an independent count",
                ["program", "paths", "instructions"],
                [[p.name, *(f"{n:,}" for n in check_counts(
                    p.tools, p.module, "train"))] for p in programs])
