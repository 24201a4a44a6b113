"""Training, placement and tracing for AArch64, under qemu."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Callable, Dict, List, Optional, Sequence

from . import csmith
from .corpus import Program
from .qemu import QEMU, TARGET, check_by_qemu, taken_jumps
from .table import print_table
from .tools import Failure, Toolchain, Word, run

# Makes a program of this name with these flags.
Builder = Callable[[str, Sequence[Word]], Path]


def check_builds(build: Builder, arguments: Sequence[str], expected: str,
                 levels: Sequence[str]) -> Dict[str, Path]:
    """Trains, places and traces a program. Returns each build."""
    builds: Dict[str, Path] = {}

    def check(name: str, *flags: Word) -> Path:
        program = builds[name] = build(name, flags)
        counts = program.with_suffix(".fkprof")
        counts.unlink(missing_ok=True)
        if expected != run(*QEMU, program, *arguments, timeout=1200, env={
                "FLOWKEEP_PROFILE": counts, "FLOWKEEP_TRACE": os.devnull}):
            raise Failure(f"{program} behaves differently")
        return counts

    use = f"--use={check('counted', '--generate=all')}"
    check("placed", use)
    check("late", use, f"--use={check('recounted', use, '--generate=late')}")
    for level in levels:
        check(level, use, f"--trace={level}")
    return builds


def corpus_build(p: Program, name: str, flags: Sequence[Word],
                 ours: bool = True) -> Path:
    return p.build(f"aarch64-{name}", TARGET, "-no-pie", "-s", *flags,
                   ours=ours)


def measure(p: Program) -> List[float]:
    """Taken branches on the other input, as ratios to stock PGO's."""
    expected = run(*QEMU, corpus_build(p, "plain", [], ours=False), "train")
    builds = check_builds(partial(corpus_build, p), ["train"], expected,
                          ["ir", "machine"])
    # Debian has LLVM's own profile runtime only for the host.
    exported = p.path("aarch64.profdata")
    run(p.tools.flowkeep, "convert", builds["counted"].with_suffix(".fkprof"),
        "-o", exported)
    use = [f"-fprofile-use={exported}", "-Werror=backend-plugin"]
    peers: dict[str, list[str]] = {
        "stock": [], "ext-tsp": ["-mllvm", "-enable-ext-tsp-block-placement"],
        "kept": [f"-fpass-plugin={p.tools.plugin}"]}
    stock, *others = (taken_jumps(program, "test") for program in [
        *(corpus_build(p, name, [*use, *flags], ours=False)
          for name, flags in peers.items()),
        builds["placed"], builds["late"]])
    return [taken / stock for taken in others]


def report_aarch64(programs: Sequence[Program]) -> None:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        table = list(pool.map(measure, programs))
    table.append([geometric_mean(column) for column in zip(*table)])
    print_table(
        "Taken branches on AArch64, as a ratio to stock PGO",
        ["program", "ext-TSP", "from a .profdata", "all evidence", "late"],
        [[name, *(f"{value:.3f}" for value in row)]
         for name, row in zip([*(p.name for p in programs), "all"], table)])


def check_seed(tools: Toolchain, folder: Path, seed: int) -> Optional[int]:
    """Returns how many accesses were compared with qemu's."""
    source = csmith.generate(folder, seed)
    common = [["-O2", "-O1", "-Os", "-O3", "-O0"][seed % 5], *csmith.FLAGS,
              *["-mbranch-protection=standard"] * (seed % 2),
              *["-static"] * (seed % 3 == 0)]

    def build(name: str, flags: Sequence[Word]) -> Path:
        run(tools.flowkeep, "cc", TARGET, *common, *flags, "-fuse-ld=lld",
            "-mllvm", "-verify-machineinstrs", source, "-o", folder / name)
        return folder / name

    try:
        # Optimisation deletes an endless loop that does nothing.
        expected = run(*QEMU, build("plain", ["-O0"]), timeout=1)
    except subprocess.TimeoutExpired:
        return None
    check_builds(build, [], expected,
                 ["values" if seed % 2 else "ir", "machine"])
    if seed % 7:
        return 0
    return check_by_qemu(tools, source, folder / "random.exe", *common)


def report_csmith(tools: Toolchain, folder: Path, first_seed: int,
                  programs: int) -> None:
    results, skipped = csmith.check_seeds(partial(check_seed, tools), folder,
                                          first_seed, programs)
    print(f"{programs} Csmith programs behave the same on AArch64 ({skipped} "
          f"more ran too long to use). In {sum(map(bool, results))} of them, "
          f"{sum(results):,} accesses equal qemu's.")
