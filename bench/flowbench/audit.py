"""What the audit finds in stock LLVM, and what it costs."""

import json
import time
from collections import defaultdict
from typing import Any, Dict, List, Sequence

from .corpus import Program
from .cost import compare
from .table import print_table
from .tools import Failure, Word, run

PASSES = "--passes=default<O2>"


def audit(program: Program, *flags: Word) -> Any:
    return json.loads(run(
        program.tools.flowkeep, "audit", PASSES, "--run", "--json", *flags,
        program.front_end, "--", "train", statuses=(0, 1)))


def print_passes(title: str, audits: Sequence[Any]) -> None:
    keys = ["misdirected", "off", "missing", "selects", "entries"]
    totals: Dict[str, List[float]] = defaultdict(lambda: [0.0] * len(keys))
    for found in audits:
        for row in [*found["passes"], {**found["total"], "pass": "all"}]:
            for index, key in enumerate(keys):
                totals[row["pass"]][index] += row[key]
    ranked = sorted(totals.items(), key=lambda item: -item[1][0])
    print_table(title, ["pass", *keys],
                [[name, f"{sums[0] / len(audits):.3f}%",
                  *(f"{n:.0f}" for n in sums[1:])] for name, sums in ranked])


def report_audit(programs: Sequence[Program]) -> None:
    audits, rows = [], []
    for program in programs:
        start = time.monotonic()
        audits.append(audit(program))
        seconds = time.monotonic() - start
        proofs = audits[-1]["proofs"]
        if proofs["disproved"]:
            raise Failure(f"{program.name}: a run disproves "
                          f"{proofs['disproved'][0]}")
        loaded = program.loaded
        plain, watched = compare([
            [program.tools.llvm("opt"), PASSES, loaded, "-disable-output"],
            [program.tools.flowkeep, "audit", PASSES, "--threshold=100",
             loaded]], 3)
        rows.append([program.name, str(proofs["confirmed"]),
                     f"{watched[0] / plain[0]:.2f}", f"{seconds:.0f} s"])
    print_passes("What each stock pass adds in default<O2>", audits)
    print_table("The audit", ["program", "proofs that a run confirmed",
                              "time, as a ratio to opt", "with --run"], rows)


def report_audit_kept(programs: Sequence[Program]) -> None:
    print_passes("What each pass adds in default<O2>, with --keep",
                 [audit(program, "--keep") for program in programs])
