"""Block placement in the binary, beside every peer."""

import re
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path
from statistics import geometric_mean
from typing import Callable, Dict, List, Sequence, Tuple

from .callgrind import LINE_BYTES, PAGE_BYTES, simulate
from .corpus import WORKLOADS, Program
from .table import print_table
from .timing import paired_ratios, summarise
from .tools import Failure, Toolchain, Word, profile, run

REMARK = re.compile(r"jumps (\d+) -> (\d+), and no order has under (\d+)")
ROUNDS = 21
Results = Dict[str, Tuple[Path, List[int]]]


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
                                       *remarks(p, "all-used"), ours=True),
    "FlowKeep, late": late,
}


def measure(p: Program) -> Results:
    """The first figure is from the training input, and the rest from the
    other."""
    results = {}
    for name, build in BUILDS.items():
        binary = build(p)
        train, test = (simulate(binary, [w], cache=w == "test")
                       for w in WORKLOADS)
        if [train.output, test.output] != list(p.outputs.values()):
            raise Failure(f"{binary} behaves differently")
        results[name] = binary, [
            train.taken, test.taken, test.instructions, test.misses,
            test.touched(LINE_BYTES), test.touched(PAGE_BYTES)]
    return results


def claims(p: Program, name: str) -> List[int]:
    """The sums of the remarks: taken jumps before, after, and at least."""
    found = REMARK.findall(
        p.path(f"{name}.remarks").read_text().replace("&gt;", ">"))
    return [sum(map(int, own)) for own in zip(*found)]


def report_claims(programs: Sequence[Program],
                  results: Sequence[Results]) -> None:
    rows = []
    for p, own in zip(programs, results):
        before, after, least = claims(p, "late")
        rows.append([
            p.name,
            *(f"{claims(p, name)[1] / own[build][1][0]:.3f}" for name, build in
              [("kept", "FlowKeep"), ("all-used", "FlowKeep, all"),
               ("late", "FlowKeep, late")]),
            f"{before / least:.3f}", f"{after / least:.3f}"])
    print_table("Taken jumps that the remarks claim, as a ratio to "
                "callgrind's; and by the late counts, to the bound",
                ["program", "claimed: one flag", "all", "late", "LLVM's order",
                 "FlowKeep's"], rows)


def report_placement(programs: Sequence[Program]) -> None:
    with ThreadPoolExecutor(cpu_count()) as pool:
        results = list(pool.map(measure, programs))
    times = [paired_ratios([binary for binary, _ in own.values()], [["test"]],
                           ROUNDS) for own in results]

    def row(name: str, build: str, ratios: Sequence[float],
            paired: Sequence[float]) -> List[str]:
        return [name, build, *(f"{ratio:.3f}" for ratio in ratios),
                summarise(paired)]

    rows, overall = [], []
    for index, build in enumerate(BUILDS):
        ratios = [[a / b for a, b in zip(own[build][1], own["stock PGO"][1])]
                  for own in results]
        rows += [row(p.name, build, ratio, paired[index])
                 for p, ratio, paired in zip(programs, ratios, times)]
        overall.append(row("all", build,
                           [geometric_mean(own) for own in zip(*ratios)],
                           [t for paired in times for t in paired[index]]))
    print_table("The binary on the other input, as a ratio to stock PGO",
                ["program", "build", "taken in training", "taken",
                 "instructions", "i-cache misses", "lines", "pages",
                 "time (95% interval)"],
                sorted(rows[len(programs):]) + overall)
    report_claims(programs, results)
