"""Block placement in the binary, beside every peer."""

import re
import subprocess
import time
from bisect import bisect_left
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path
from statistics import geometric_mean, median, quantiles
from typing import Callable, Dict, List, Sequence, Tuple

from .callgrind import Simulation, simulate
from .corpus import WORKLOADS, Program
from .table import print_table
from .tools import Failure, Toolchain, Word, profile, run

REMARK = re.compile(r"jumps (\d+) -> (\d+), and no order has under (\d+)")


def stock_flag(p: Program) -> str:
    return f"-fprofile-use={p.clang_profile}"


def optimise_with_bolt(tools: Toolchain, program: Path,
                       training: Sequence[Sequence[Word]],
                       result: Path) -> Path:
    tool, counted = tools.llvm("llvm-bolt"), result.with_suffix(".counted")
    counts = result.with_suffix(".fdata")
    run(tool, program, "-instrument", f"--instrumentation-file={counts}",
        "-o", counted)
    parts = []
    for index, arguments in enumerate(training):
        run(counted, *arguments)
        parts.append(counts.rename(result.with_suffix(f".{index}.fdata")))
    run(tools.llvm("merge-fdata"), *parts, "-o", counts)
    run(tool, program, f"-data={counts}", "-reorder-blocks=ext-tsp",
        "-reorder-functions=cdsort", "-split-functions", "-split-all-cold",
        "-split-eh", "-o", result)
    return result


def late(p: Program) -> Path:
    first = f"--use={p.trained('edges,values')}"
    counts, _ = profile(
        p.build("late-gen", first, "--generate=late", ours=True), "train")
    return p.build("late", first, f"--use={counts}", *remarks(p, "late"),
                   ours=True)


def remarks(p: Program, name: str) -> List[Word]:
    return ["-mllvm", "-verify-machineinstrs", "-Rpass=block-placement",
            "-Xclang", "-diagnostic-log-file", "-Xclang",
            fresh(p.path(f"{name}.remarks"))]


def fresh(path: Path) -> Path:
    path.unlink(missing_ok=True)
    return path


# BOLT works on the first.
BUILDS: Dict[str, Callable[[Program], Path]] = {
    "stock PGO": lambda p: p.build("pgo", stock_flag(p), "-Wl,--emit-relocs"),
    "-O2": lambda p: p.build("plain"),
    "with ext-TSP": lambda p: p.build("ext-tsp", stock_flag(p), "-mllvm",
                                      "-enable-ext-tsp-block-placement"),
    "context-sensitive": lambda p: p.build(
        "cs", f"-fprofile-use={p.second_profile}"),
    "split": lambda p: p.build("split", stock_flag(p),
                               "-fsplit-machine-functions"),
    "BOLT": lambda p: optimise_with_bolt(p.tools, p.path("pgo"), [["train"]],
                                         p.path("bolt")),
    "FlowKeep": lambda p: p.build("kept", *p.pgo_flags(True),
                                  *remarks(p, "kept")),
    "FlowKeep, all": lambda p: p.build("all-used", f"--use={p.trained('all')}",
                                       ours=True),
    "FlowKeep, late": late,
}


def hot_text(p: Program, binary: Path, ran: Simulation) -> int:
    """The size of the functions that ran."""
    addresses = sorted(ran.executions)
    symbols = {(int(start, 16), int(size, 16)) for start, size in re.findall(
        r"^(\w+) (\w+) [tTwW] ", run(p.tools.llvm("llvm-nm"), "-S", binary),
        re.M)}
    return sum(size for start, size in symbols if bisect_left(addresses, start)
               != bisect_left(addresses, start + size))


def measure(p: Program) -> Dict[str, Tuple[Path, List[int]]]:
    results = {}
    for name, build in BUILDS.items():
        binary = build(p)
        train, test = (simulate(binary, [w], cache=w == "train")
                       for w in WORKLOADS)
        if [train.output, test.output] != list(p.outputs.values()):
            raise Failure(f"{binary} behaves differently")
        results[name] = binary, [train.taken, test.taken, train.instructions,
                                 train.misses, hot_text(p, binary, train)]
    return results


def paired_times(binaries: Sequence[Path]) -> List[List[float]]:
    """For each binary, its ratios to the first in runs that take turns."""
    def seconds(binary: Path) -> float:
        start = time.perf_counter()
        subprocess.run([binary, "train"], stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    rounds = [[seconds(binary) for binary in binaries] for _ in range(21)]
    return [[times[index] / times[0] for times in rounds]
            for index in range(len(binaries))]


def report_bounds(programs: Sequence[Program]) -> None:
    rows = []
    for p in programs:
        found = REMARK.findall(
            p.path("late.remarks").read_text().replace("&gt;", ">"))
        before, after, least = (sum(map(int, own)) for own in zip(*found))
        rows.append([p.name, f"{before / least:.3f}", f"{after / least:.3f}"])
    print_table("Taken jumps by the late counts, as a ratio to the bound",
                ["program", "LLVM's order", "FlowKeep's"], rows)


def report_placement(programs: Sequence[Program]) -> None:
    with ThreadPoolExecutor(cpu_count()) as pool:
        results = list(pool.map(measure, programs))
    times = [paired_times([binary for binary, _ in own.values()])
             for own in results]

    def row(name: str, build: str, ratios: Sequence[float],
            paired: Sequence[float]) -> List[str]:
        low, _, high = quantiles(paired)
        return [name, build, *(f"{ratio:.3f}" for ratio in ratios),
                f"{median(paired):.2f} ({low:.2f} to {high:.2f})"]

    rows, overall = [], []
    for index, build in enumerate(BUILDS):
        ratios = [[a / b for a, b in zip(own[build][1], own["stock PGO"][1])]
                  for own in results]
        rows += [row(p.name, build, ratio, paired[index])
                 for p, ratio, paired in zip(programs, ratios, times)]
        overall.append(row("all", build,
                           [geometric_mean(own) for own in zip(*ratios)],
                           [t for paired in times for t in paired[index]]))
    print_table("The binary, as a ratio to stock PGO",
                ["program", "build", "taken", "taken, other input",
                 "instructions", "i-cache misses", "hot text",
                 "time (quartiles)"], sorted(rows[len(programs):]) + overall)
    report_bounds(programs)
