"""Taken branches in the binary, counted by callgrind."""

import re
from pathlib import Path
from statistics import geometric_mean
from typing import Dict, Sequence

from .corpus import WORKLOADS, Program
from .table import print_table
from .tools import run

OBJECT = re.compile(r"(c?ob)=\((\d+)\)(?: (.*))?")


def taken_branches(program: Path, workload: str) -> int:
    """Counts only jumps in `program` itself, not in its libraries."""
    log = program.with_suffix(".callgrind")
    run("valgrind", "--tool=callgrind", "--collect-jumps=yes",
        "--dump-instr=yes", f"--callgrind-out-file={log}", program, workload)
    names: Dict[str, str] = {}
    inside, taken = False, 0
    for line in log.read_text(errors="replace").splitlines():
        if found := OBJECT.match(line):
            name = names.setdefault(found[2], found[3])
            if found[1] == "ob":
                inside = name == str(program.resolve())
        elif inside and line.startswith(("jump=", "jcnd=")):
            taken += int(re.split("[/ ]", line[5:])[0])
    return taken


def report_branches(programs: Sequence[Program]) -> None:
    ratios = []
    for program in programs:
        stock, ours = (program.tools.link(module, level="-O2")
                       for module in (program.stock, program.flowkeep))
        ratios.append([taken_branches(ours, w) / taken_branches(stock, w)
                       for w in WORKLOADS])
    ratios.append([geometric_mean(column) for column in zip(*ratios)])
    names = [program.name for program in programs] + ["all"]
    print_table("Taken branches, as a ratio to stock", ["program", *WORKLOADS],
                [[name, *(f"{ratio:.3f}" for ratio in row)]
                 for name, row in zip(names, ratios)])
