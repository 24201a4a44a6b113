"""Taken branches in the binary, counted by callgrind."""

import re
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Dict, Sequence

from .corpus import WORKLOADS, Program
from .table import print_table
from .tools import run

OBJECT = re.compile(r"(c?ob)=\((\d+)\)(?: (.*))?")


@dataclass(frozen=True)
class Simulation:
    instructions: int
    taken: int
    """Jumps in the program itself, not in its libraries."""


def simulate(program: Path, workload: str) -> Simulation:
    log = program.with_suffix(".callgrind")
    run("valgrind", "--tool=callgrind", "--collect-jumps=yes",
        "--dump-instr=yes", f"--callgrind-out-file={log}", program, workload)
    names: Dict[str, str] = {}
    inside, taken, instructions = False, 0, 0
    for line in log.read_text(errors="replace").splitlines():
        if found := OBJECT.match(line):
            name = names.setdefault(found[2], found[3])
            if found[1] == "ob":
                inside = name == str(program.resolve())
        elif inside and line.startswith(("jump=", "jcnd=")):
            taken += int(re.split("[/ ]", line[5:])[0])
        elif line.startswith("totals:"):
            instructions = int(line.split()[1])
    return Simulation(instructions, taken)


def report_branches(programs: Sequence[Program]) -> None:
    ratios = []
    for program in programs:
        stock, ours = (program.tools.link(module, level="-O2")
                       for module in (program.stock, program.flowkeep))
        ratios.append([simulate(ours, w).taken / simulate(stock, w).taken
                       for w in WORKLOADS])
    ratios.append([geometric_mean(column) for column in zip(*ratios)])
    names = [program.name for program in programs] + ["all"]
    print_table("Taken branches, as a ratio to stock", ["program", *WORKLOADS],
                [[name, *(f"{ratio:.3f}" for ratio in row)]
                 for name, row in zip(names, ratios)])
