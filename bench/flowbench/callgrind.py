"""What a program does in its own binary, by callgrind's simulation."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Dict, Optional, Sequence, Tuple

from .tools import Word, run

NAME = re.compile(r"(c?ob|c?fn)=\((\d+)\)(?: (.*))?")
LINE_BYTES, PAGE_BYTES = 64, 4096


@dataclass
class Simulation:
    executions: Counter[int] = field(default_factory=Counter)
    """By address."""
    jumps: Counter[Tuple[int, int]] = field(default_factory=Counter)
    """By source and target."""
    misses: int = 0
    """Of a 32 KiB instruction cache, if that was asked for."""
    output: str = ""

    @property
    def instructions(self) -> int:
        return self.executions.total()

    @property
    def taken(self) -> int:
        return self.jumps.total()

    def touched(self, size: int) -> int:
        """The lines or pages in which an instruction that ran begins."""
        return len({address // size for address in self.executions})


def whole_function(part: str) -> str:
    """Callgrind marks recursion with a quote."""
    return re.sub(r"(\.cold(\.\d+)?)?('\d+)?$", "", part)


def read_log(log: Path, program: Path, result: Simulation) -> None:
    names: Dict[Tuple[str, str], str] = {}
    current: Dict[str, str] = {}
    jump: Optional[Tuple[int, int]] = None
    inside = is_call = False
    for line in log.read_text(errors="replace").splitlines():
        if line.startswith("0x"):
            if inside:
                # Instructions, data reads and writes, and instruction misses.
                address, *costs = [int(n, 0) for n in line.split()] + [0] * 4
                if jump:
                    result.jumps[address, jump[1]] += jump[0]
                # The line after a call has the cost of the callee.
                if not is_call:
                    result.executions[address] += costs[0]
                    result.misses += costs[3]
            jump, is_call = None, False
        elif line.startswith(("jump=", "jcnd=", "calls=")):
            is_call = line.startswith("calls=")
            # A jump between the parts of a split function is logged as a call.
            if not is_call or (
                    (".cold" in current["fn"]) != (".cold" in current["cfn"])
                    and whole_function(current["fn"])
                    == whole_function(current["cfn"])):
                # The next line has its source.
                jump = (int(re.split("[=/ ]", line)[1]),
                        int(line.split()[-1], 0))
        elif found := NAME.match(line):
            current[found[1]] = names.setdefault(
                (found[1][-2:], found[2]), found[3] or "")
            inside = current.get("ob") == str(program)
        elif found := re.match(r"jfn=\((\d+)\) (.*)", line):
            names["fn", found[1]] = found[2]


def simulate(program: Path, *commands: Sequence[Word],
             cache: bool = False) -> Simulation:
    """Adds up one run for each list of arguments."""
    log = program.with_name(program.name + ".callgrind")
    result = Simulation()
    for arguments in commands:
        result.output += run(
            "valgrind", "--tool=callgrind", "--collect-jumps=yes",
            "--dump-instr=yes", "--dump-line=no", "--compress-pos=no",
            "--demangle=no",
            *(["--cache-sim=yes", "--I1=32768,8,64"] if cache else []),
            f"--callgrind-out-file={log}", program, *arguments)
        read_log(log, program.resolve(), result)
        log.unlink()
    return result
