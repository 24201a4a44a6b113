"""What a program does in its own binary, by callgrind's simulation."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Dict, Optional, Sequence, Tuple

from .tools import Word, run

OBJECT = re.compile(r"(c?ob)=\((\d+)\)(?: (.*))?")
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


class Text:
    """Callgrind knows only the section .text of a program, and BOLT leaves
    code in others. Callgrind gives such code to the object ???."""

    def __init__(self, program: Path) -> None:
        self.path = str(program.resolve())
        headers = run("readelf", "--wide", "--segments", "--sections", program)
        # Valgrind loads a position-independent program at this address.
        self.base = 0x108000 if re.search(r"LOAD +\w+ 0x0+ ", headers) else 0
        self.sections = [
            range(int(start, 16), int(start, 16) + int(size, 16))
            for start, size in re.findall(
                r"\.text\S* +PROGBITS +(\w+) \w+ (\w+)", headers)]
        self.entries = {
            int(start, 16) for start, name in re.findall(
                r"^(\w+) [tTwW] (.*)", run("nm", program), re.M)
            if ".cold" not in name}

    def address(self, owner: str, logged: int) -> Optional[int]:
        """Returns None for code that is not the program's."""
        if owner == self.path:
            return logged
        return logged - self.base if owner == "???" and any(
            logged - self.base in own for own in self.sections) else None


def read_log(log: Path, text: Text, result: Simulation) -> None:
    names: Dict[str, str] = {}
    owner = ""
    callee_owner: Optional[str] = None
    jump: Optional[Tuple[int, int]] = None
    is_call = False
    for line in log.read_text(errors="replace").splitlines():
        if line.startswith("0x"):
            # Instructions, data reads and writes, and instruction misses.
            logged, *costs = [int(n, 0) for n in line.split()] + [0] * 4
            if (address := text.address(owner, logged)) is not None:
                if jump:
                    result.jumps[address, jump[1]] += jump[0]
                # The line after a call has the cost of the callee.
                if not is_call:
                    result.executions[address] += costs[0]
                    result.misses += costs[3]
            jump, is_call = None, False
        elif line.startswith(("jump=", "jcnd=", "calls=")):
            is_call = line.startswith("calls=")
            target = text.address(callee_owner or owner,
                                  int(line.split()[-1], 0))
            callee_owner = None
            # A jump between the parts of a split function can be logged as a
            # call. The next line has its source.
            if target is not None and not (is_call and target in text.entries):
                jump = int(re.split("[=/ ]", line)[1]), target
        elif found := OBJECT.match(line):
            name = names.setdefault(found[2], found[3])
            if found[1] == "ob":
                owner = name
            else:
                callee_owner = name


def simulate(program: Path, *commands: Sequence[Word],
             cache: bool = False) -> Simulation:
    """Adds up one run for each list of arguments."""
    log = program.with_name(program.name + ".callgrind")
    text, result = Text(program), Simulation()
    for arguments in commands:
        result.output += run(
            "valgrind", "--tool=callgrind", "--collect-jumps=yes",
            "--dump-instr=yes", "--dump-line=no", "--compress-pos=no",
            *(["--cache-sim=yes", "--I1=32768,8,64"] if cache else []),
            f"--callgrind-out-file={log}", program, *arguments)
        read_log(log, text, result)
        log.unlink()
    return result
