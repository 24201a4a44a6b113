"""How many of the bugs in Planted.cpp each checker finds, and how much of a
pass's work the prover decides."""

import json
import subprocess
import time
from collections import Counter
from pathlib import Path
from statistics import median
from typing import Callable, Dict, List, Sequence

from .table import print_table
from .tools import Failure, Toolchain, Word, run

BUGS = {
    "add-check": ["copied"],
    "branch-to-switch": ["ignores-predicate"],
    "exchange-cases": ["unswapped", "off-by-one"],
    "invert-branch": ["unswapped", "unswapped-if-zero", "dropped", "adds-one"],
    "invert-select": ["unswapped"],
    "merge-tests": ["keeps-first", "adds-pairwise", "product-wraps"],
    "peel-case": ["default-for-rest", "total-for-rest", "sum-wraps",
                  "weights-shifted"],
    "phi-to-select": ["in-phi-order"],
    "remove-case": ["weight-lost"],
    "select-to-branch": ["dropped", "narrowed", "exaggerated"],
    "split-test": ["even-odds", "copied-to-both"],
}
CASES = sorted((Path(__file__).parents[2] / "test" / "Cases").glob("*.ll"))
ANSWERS = ["right", "wrong", "not determined", "not decided"]


def status_of(*command: Word) -> int:
    return subprocess.run(command, capture_output=True).returncode


def report_planted(tools: Toolchain, work: Path) -> None:
    plugin = f"--load-pass-plugin={tools.build / 'lib' / 'Planted.so'}"

    def hunt(name: str) -> bool:
        return bool(json.loads(run(
            tools.flowkeep, "hunt", plugin, f"--passes={name}", "--json",
            "--shrink-time=0", f"--reproduce={work}", "--budget=30",
            statuses=(0, 1)))["faults"])

    def prove(name: str) -> bool:
        return any(status_of(tools.flowkeep, "prove", plugin,
                             f"--passes={name}", case) == 1 for case in CASES)

    def verify(name: str) -> bool:
        return any(status_of(
            tools.llvm("opt"), plugin, "-disable-output", case,
            f"-passes=function(prof-inject,{name}),prof-verify")
            for case in CASES)

    checkers: Dict[str, Callable[[str], bool]] = {
        "hunt": hunt, "prove": prove, "prof-verify": verify}
    rows: List[List[str]] = []
    for transform, bugs in BUGS.items():
        for checker, finds in checkers.items():
            if finds(f"planted<{transform}>"):
                raise Failure(f"{checker} objects to {transform}, which is "
                              "right")
        rows += [[f"{transform}: {bug}",
                  *("found" if finds(f"planted<{transform};{bug}>") else ""
                    for finds in checkers.values())] for bug in bugs]
    totals = [str(column.count("found")) for column in zip(*rows)]
    print_table("Planted bugs", ["bug", *checkers],
                [*rows, [f"all {len(rows)}", *totals[1:]]])


def report_proofs(tools: Toolchain, folders: Sequence[Path]) -> None:
    """Proves what the RUN lines in each folder have opt do."""
    rows = []
    for folder in folders:
        runs = json.loads(run(tools.flowkeep, "audit", "--lit", "--json",
                              folder, statuses=(0, 1, 2)))["tests"]
        answers: Counter[str] = Counter()
        seconds = []
        for own in runs:
            if not own["pipeline"] or own["state"] == "failed":
                continue
            start = time.monotonic()
            text = run(tools.flowkeep, "prove", "--json", *own["options"],
                       f"--passes={own['pipeline']}", own["test"],
                       statuses=(0, 1, 2))
            if text:
                seconds.append(time.monotonic() - start)
                answers.update(json.loads(text)["changed"])
        decided = 1 - answers["not decided"] / max(answers.total(), 1)
        rows.append([folder.name, str(len(seconds)),
                     *(str(answers[name]) for name in ANSWERS),
                     f"{decided:.0%}", f"{median(seconds or [0]):.2f} s"])
    print_table("Changed branches, switches and selects",
                ["tests", "runs", *ANSWERS, "decided", "median time"], rows)
