"""What a program does in its own binary, by callgrind's simulation."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Dict, Optional, Tuple

from .tools import run

OBJECT = re.compile(r"(c?ob)=\((\d+)\)(?: (.*))?")


@dataclass(frozen=True)
class Simulation:
    executions: Counter[int]
    """By address."""
    jumps: Counter[Tuple[int, int]]
    """By source and target."""
    misses: int
    """Of a 32 KiB instruction cache, if that was asked for."""
    output: str

    @property
    def instructions(self) -> int:
        return self.executions.total()

    @property
    def taken(self) -> int:
        return self.jumps.total()


def simulate(program: Path, workload: str, cache: bool = False) -> Simulation:
    log = program.with_name(program.name + ".callgrind")
    output = run(
        "valgrind", "--tool=callgrind", "--collect-jumps=yes",
        "--dump-instr=yes", "--dump-line=no", "--compress-pos=no",
        *(["--cache-sim=yes", "--I1=32768,8,64"] if cache else []),
        f"--callgrind-out-file={log}", program, workload)
    names: Dict[str, str] = {}
    executions: Counter[int] = Counter()
    jumps: Counter[Tuple[int, int]] = Counter()
    jump: Optional[Tuple[int, int]] = None
    inside = is_call = False
    misses = 0
    for line in log.read_text(errors="replace").splitlines():
        if found := OBJECT.match(line):
            name = names.setdefault(found[2], found[3])
            if found[1] == "ob":
                inside = name == str(program.resolve())
        elif inside and line.startswith(("jump=", "jcnd=")):
            # The next line has its source.
            jump = (int(re.split("[/ ]", line[5:])[0]),
                    int(line.split()[-1], 0))
        elif inside and line.startswith("0x") and not is_call:
            # Instructions, data reads and writes, and instruction misses.
            address, *costs = [int(n, 0) for n in line.split()] + [0] * 4
            if jump:
                jumps[address, jump[1]] += jump[0]
                jump = None
            executions[address] += costs[0]
            misses += costs[3]
        # The line after a call has the cost of the callee.
        is_call = line.startswith("calls=")
    log.unlink()
    return Simulation(executions, jumps, misses, output)
