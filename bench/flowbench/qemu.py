"""What an AArch64 program does, by qemu's log and GNU's disassembler.

Nothing here uses LLVM's knowledge of the instructions.
"""

import os
import re
import subprocess
from bisect import bisect_right
from collections import Counter
from contextlib import contextmanager
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import IO, Dict, Iterator, List, Mapping, Sequence, Tuple

from .tools import Failure, Toolchain, Word, run
from .tracing import LABELLED, Access, own_code, rows

TARGET = "--target=aarch64-linux-gnu"
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]

WIDTHS = {"b": 1, "h": 2, "s": 4, "w": 4, "d": 8, "x": 8, "q": 16}
UPDATE = re.compile(r"cas|swp|(ld|st)(add|clr|eor|set|[su]max|[su]min)")
EXCLUSIVE_STORE = re.compile(r"stl?x[rp]")
JUMP = re.compile(r"b|b\..*|br|[ct]bn?z")
CALL_OR_RETURN = re.compile(r"bl.*|ret.*")

Instruction = Tuple[str, str]
Registers = Mapping[str, int]


def disassemble(program: Path) -> Dict[int, Instruction]:
    """The mnemonic and the operands at each address."""
    text = run("aarch64-linux-gnu-objdump", "-d", "--no-show-raw-insn",
               program)
    return {int(address, 16): (mnemonic, operands.split("//")[0].strip())
            for address, mnemonic, operands
            in re.findall(r"^ *([0-9a-f]+):\t(\S+)\t?(.*)", text, re.M)}


@contextmanager
def logged(program: Path, arguments: Sequence[Word], *options: str,
           env: Mapping[str, Word] = {}) -> Iterator[IO[bytes]]:
    with subprocess.Popen(
            [*QEMU, *options, program, *arguments], stderr=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env=os.environ | {key: str(env[key]) for key in env}) as running:
        assert running.stderr
        try:
            yield running.stderr
        except Failure:
            running.kill()
            raise
    if running.returncode:
        raise Failure(f"{program}: status {running.returncode}")


def value_of(name: str, registers: Registers) -> int:
    if name == "sp":
        return registers["SP"]
    whole = 0 if name[1:] == "zr" else registers[f"X{int(name[1:]):02}"]
    return whole % 2**32 if name[0] == "w" else whole


def address_of(operands: str, registers: Registers) -> int:
    found = re.search(r"\[((?:x|sp)[^]]*)\]", operands)
    if not found:
        return int(operands.split()[1], 16)
    base, index, extension = [*found[1].split(", "), "", ""][:3]
    if index[:1] in ("", "#"):
        return value_of(base, registers) + int(index[1:] or "0", 0)
    amount = value_of(index, registers)
    if extension.startswith("sxtw") and amount >= 2**31:
        amount -= 2**32
    amount <<= int(extension.partition("#")[2] or "0")
    return (value_of(base, registers) + amount) % 2**64


def size_of(mnemonic: str, operands: str) -> int:
    if operands[0] == "{":
        vectors = re.findall(r"v(\d+)\.(\d*)([bhsd])", operands)
        first, lanes, element = vectors[0]
        number = ((int(vectors[-1][0]) - int(first)) % 32 + 1)
        is_whole = lanes and not mnemonic.endswith("r")
        return number * WIDTHS[element] * (int(lanes) if is_whole else 1)
    data = operands.split(", ")[bool(EXCLUSIVE_STORE.match(mnemonic))]
    narrow = re.search("(b|h|sw)$", mnemonic)
    is_pair = re.fullmatch(r"(ld|st)(n|[al]?x)?p(sw)?|casp.*", mnemonic)
    return WIDTHS[mnemonic[-1] if narrow else data[0]] * (2 if is_pair else 1)


def states(log: IO[bytes]) -> Iterator[Registers]:
    text = b""
    for line in log:
        text += line
        if line.startswith(b"PSTATE"):
            yield {name: int(value, 16) for name, value
                   in re.findall(r"(\w+)=([0-9a-f]{16})", text.decode())}
            text = b""


def accesses(program: Path, flips: Sequence[int],
             env: Mapping[str, Word]) -> Iterator[Access]:
    """Those of the instructions between each odd flip and the next."""
    code = {address: (mnemonic, operands) for address, (mnemonic, operands)
            in disassemble(program).items()
            if bisect_right(flips, address) % 2
            and re.match("ld|st|cas|swp", mnemonic)}
    # The next instruction shows whether an exclusive store succeeded.
    watched = {*code, *(address + 4 for address, (mnemonic, _) in code.items()
                        if EXCLUSIVE_STORE.match(mnemonic))}
    pending: List[Tuple[str, Access]] = []
    with logged(program, [], "-singlestep", "-d", "cpu,nochain", "-dfilter",
                ",".join(f"{address}+4" for address in sorted(watched)),
                env=env) as log:
        for registers in states(log):
            yield from (store for status, store in pending
                        if not value_of(status, registers))
            pending = []
            if registers["PC"] not in code:
                continue
            mnemonic, operands = code[registers["PC"]]
            place = (address_of(operands, registers),
                     size_of(mnemonic, operands))
            if EXCLUSIVE_STORE.match(mnemonic):
                pending = [(operands.split(",")[0], ("W", *place))]
                continue
            for way in ("RW" if UPDATE.match(mnemonic)
                        else "R" if mnemonic[0] == "l" else "W"):
                yield way, *place


def check_by_qemu(tools: Toolchain, source: Path, program: Path,
                  *flags: Word) -> int:
    """Returns how many accesses both saw, in one run."""
    objects, trace = program.with_suffix(".o"), program.with_suffix(".fktrace")
    compiler: List[Word] = [
        tools.flowkeep, "c++" if source.suffix == ".cpp" else "cc", TARGET,
        "--trace=machine", "-fuse-ld=lld", "-Qunused-arguments", *LABELLED,
        *flags]
    run(*compiler, "-mllvm", "-verify-machineinstrs", "-c", source,
        "-o", objects)
    run(*compiler, objects, "-lm", "-o", program)
    expected = list(accesses(program, own_code(tools, program, objects),
                             {"FLOWKEEP_TRACE": trace}))
    for index, (row, theirs) in enumerate(
            zip_longest(rows(tools, trace), expected)):
        if not row or (row[1], int(row[2], 16), int(row[3])) != theirs:
            raise Failure(f"{program}: access {index} is {row}, but qemu has "
                          f"{theirs}")
    return len(expected)


def taken_jumps(program: Path, *arguments: Word) -> int:
    """In a program without PIE or symbols, whose names would fill the log."""
    code = disassemble(program)
    with logged(program, arguments, "-d", "exec,nochain", "-dfilter",
                f"{min(code)}..{max(code)}") as log:
        # A line is a block that ran. Its second field is its address.
        steps = Counter(pairwise(log))
    taken = 0
    for lines, times in steps.items():
        at, to = (int(line.split(b"/")[1], 16) for line in lines)
        # A block also ends at a page's end, and at a certain length.
        while not (JUMP.fullmatch(code[at][0]) or at + 4 == to
                   or CALL_OR_RETURN.fullmatch(code[at][0])):
            at += 4
        if JUMP.fullmatch(code[at][0]) and at + 4 != to:
            taken += times
    return taken
