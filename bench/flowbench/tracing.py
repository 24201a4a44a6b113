"""Memory traces: their cost, and their truth by lackey and by icount."""

import csv
import re
import subprocess
import time
from bisect import bisect_right
from itertools import zip_longest
from pathlib import Path
from statistics import geometric_mean, median
from typing import Iterator, List, Sequence, Set, Tuple

from .corpus import Program
from .table import print_table
from .tools import Failure, Toolchain, Word, run

LEVELS = ["ir", "machine"]
LACKEY = ["valgrind", "-q", "--tool=lackey", "--trace-mem=yes",
          "--basic-counts=no"]
# Otherwise valgrind drops a load whose value is not used.
EVERY_LOAD = ["--vex-iropt-level=0", "--vex-guest-max-insns=1"]
# For a program that lies where its symbols say, and has those of its probes.
LABELLED = ["-no-pie", "-Wa,-L", "-Wl,--discard-none"]

Access = Tuple[str, int, int]


def rows(tools: Toolchain, trace: Path) -> Iterator[List[str]]:
    with subprocess.Popen([tools.flowkeep, "trace", "--format=csv", trace],
                          stdout=subprocess.PIPE, text=True) as listing:
        lines = csv.reader(listing.stdout or [])
        next(lines)
        yield from lines
    if listing.returncode:
        raise Failure(f"{trace} cannot be read")


def own_code(tools: Toolchain, program: Path, objects: Path) -> List[int]:
    """Where the code of `objects` starts and stops, less its probes."""
    def symbols(path: Path) -> List[List[str]]:
        return [line.rsplit(" ", 3) for line in run(
            tools.llvm("llvm-nm"), "-P", "--defined-only", "--special-syms",
            path).splitlines()]

    names = {name for name, kind, *_ in symbols(objects) if kind in "tTW"}
    flips: Set[int] = set()
    for name, _, start, size in symbols(program):
        if re.match(r"\.Lflowkeep_(probe|resume)", name):
            flips ^= {int(start, 16)}
    for first, end in {(int(start, 16), int(start, 16) + int(size, 16))
                       for name, _, start, size in symbols(program)
                       if name in names}:
        flips = flips ^ {first} ^ {end}
    return sorted(flips)


def lackey_accesses(log: Path, flips: Sequence[int]) -> Iterator[Access]:
    inside = False
    with log.open() as lines:
        for line in lines:
            if line[0] == "I":
                inside = bool(bisect_right(
                    flips, int(line[3:line.index(",")], 16)) % 2)
            elif inside and line[0] == " ":
                address, size = line[3:].split(",")
                for way in {"L": "R", "S": "W", "M": "RW"}[line[1]]:
                    yield way, int(address, 16), int(size)


def check_by_lackey(tools: Toolchain, source: Path, program: Path,
                    *flags: Word) -> int:
    """Returns how many accesses both saw, in one run."""
    objects, log, trace = (program.with_suffix(suffix)
                           for suffix in (".o", ".lackey", ".fktrace"))
    compiler: List[Word] = [
        tools.flowkeep, "cc" if source.suffix == ".c" else "c++",
        "--trace=machine", "-fuse-ld=lld", "-Qunused-arguments", *LABELLED,
        *flags]
    run(*compiler, "-mllvm", "-verify-machineinstrs", "-c", source,
        "-o", objects)
    run(*compiler, objects, "-lm", "-o", program)
    run(*LACKEY, *EVERY_LOAD, f"--log-file={log}", program,
        env={"FLOWKEEP_TRACE": trace})
    count = 0
    for row, theirs in zip_longest(
            rows(tools, trace),
            lackey_accesses(log, own_code(tools, program, objects))):
        if not row or (row[1], int(row[2], 16), int(row[3])) != theirs:
            raise Failure(f"{program}: access {count} is {row}, but lackey "
                          f"has {theirs}")
        count += 1
    log.unlink()
    return count


def check_by_icount(tools: Toolchain, module: Path, program: Path,
                    *arguments: str) -> int:
    """Returns how many loads and stores both counted."""
    trace = program.with_suffix(".fktrace")
    traced = tools.opt("trace-gen", module, program.with_suffix(".bc"))
    run(tools.link(traced, tools.build / "lib" / "libflowkeep_trace.a"),
        *arguments, env={"FLOWKEEP_TRACE": trace})
    sites = tools.json("trace", "--top=all", trace)["sites"]
    trace.unlink()
    opcodes = tools.json("icount", module, "--", *arguments)["opcodes"]
    total = 0
    for opcode in ("load", "store"):
        ours = sum(s["accesses"] for s in sites if s["instruction"] == opcode)
        theirs = sum(o["count"] for o in opcodes if o["opcode"] == opcode)
        if ours != theirs:
            raise Failure(f"{module}: {ours} {opcode}s, but icount {theirs}")
        total += ours
    return total


def seconds(trace: Path, *command: Word) -> float:
    trace.unlink(missing_ok=True)
    start = time.perf_counter()
    run(*command, env={"FLOWKEEP_TRACE": trace})
    return time.perf_counter() - start


def traced_builds(p: Program, level: str) -> List[Path]:
    programs = [p.build(f"trace-{kind}{level}", f"--trace={kind}", level=level,
                        ours=True) for kind in LEVELS]
    for program in programs:
        p.check_output("train", run(program, "train", env={
            "FLOWKEEP_TRACE": "/dev/null"}), program)
    return programs


def report_tracing(programs: Sequence[Program]) -> None:
    table = []
    for p in programs:
        trace, plain = p.path("app.fktrace"), p.build("plain")
        traced = traced_builds(p, "-O2")
        times = [median(own) for own in zip(*(
            [seconds(trace, program, "train") for program in [plain, *traced]]
            for _ in range(7)))]
        sizes = []
        for program in traced:
            seconds(trace, program, "train")
            sizes.append(trace.stat().st_size
                         / p.tools.json("trace", trace)["accesses"])
        lackey = seconds(trace, *LACKEY, "--log-file=/dev/null", plain,
                         "train")
        table.append([times[1] / times[0], times[2] / times[0], *sizes,
                      lackey / max(times[1:])])
    table.append([geometric_mean(column) for column in zip(*table)])
    print_table(
        "Tracing at -O2",
        ["program", "slowdown: ir", "machine", "bytes a record: ir", "machine",
         "lackey's time over the slower"],
        [[name, *(f"{value:.1f}" for value in row)]
         for name, row in zip([*(p.name for p in programs), "all"], table)])


def report_trace_truth(programs: Sequence[Program]) -> None:
    table = []
    for p in programs:
        traced_builds(p, "-O0")
        optimised = p.tools.opt("default<O2>", p.front_end, p.path("O2.bc"))
        table.append([p.name, format(check_by_icount(
            p.tools, optimised, p.path("trace-counted"), "train"), ",")])
    print_table("The same behaviour at -O0, and the same counts as icount",
                ["program", "loads and stores"], table)
