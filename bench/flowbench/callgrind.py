"""What a program does in its own binary, by callgrind's simulation."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Dict, FrozenSet, Set

from .tools import run

OBJECT = re.compile(r"(c?ob)=\((\d+)\)(?: (.*))?")


@dataclass(frozen=True)
class Simulation:
    instructions: int
    taken: int
    misses: int
    """Of a 32 KiB instruction cache, if that was asked for."""
    addresses: FrozenSet[int]
    output: str


def simulate(program: Path, workload: str, cache: bool = False) -> Simulation:
    log = program.with_name(program.name + ".callgrind")
    output = run(
        "valgrind", "--tool=callgrind", "--collect-jumps=yes",
        "--dump-instr=yes", "--dump-line=no", "--compress-pos=no",
        *(["--cache-sim=yes", "--I1=32768,8,64"] if cache else []),
        f"--callgrind-out-file={log}", program, workload)
    names: Dict[str, str] = {}
    addresses: Set[int] = set()
    inside = is_call = False
    instructions = taken = misses = 0
    for line in log.read_text(errors="replace").splitlines():
        if found := OBJECT.match(line):
            name = names.setdefault(found[2], found[3])
            if found[1] == "ob":
                inside = name == str(program.resolve())
        elif inside and line.startswith(("jump=", "jcnd=")):
            taken += int(re.split("[/ ]", line[5:])[0])
        elif inside and line.startswith("0x") and not is_call:
            # Instructions, data reads and writes, and instruction misses.
            address, *costs = [int(n, 0) for n in line.split()] + [0] * 4
            addresses.add(address)
            instructions += costs[0]
            misses += costs[3]
        # The line after a call has the cost of the callee.
        is_call = line.startswith("calls=")
    log.unlink()
    return Simulation(instructions, taken, misses, frozenset(addresses),
                      output)
