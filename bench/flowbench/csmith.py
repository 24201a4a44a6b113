"""Random programs: the same behaviour, and no false exact count."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from os import cpu_count
from pathlib import Path
from typing import List, Optional

from .replay import check_counts
from .tools import PIPELINE, Accuracy, Failure, Toolchain, profile, run

# Each leaves other work for the folds.
PREPARATIONS = ["function(sroa)",
                "function(sroa,early-cse,instcombine<no-verify-fixpoint>)",
                "cgscc(inline),function(sroa,sccp,lower-switch)"]


def check_seed(tools: Toolchain, folder: Path, seed: int,
               each_edit: bool) -> Optional[List[Accuracy]]:
    """Returns None if the program itself runs too long to be of use."""
    folder.mkdir(parents=True, exist_ok=True)
    source, raw = folder / "random.c", folder / "raw.bc"
    subprocess.run(["csmith", "--seed", str(seed), "-o", source.name],
                   cwd=folder, check=True)
    run(tools.llvm("clang"), "-O2", "-g", "-w", "-Xclang",
        "-disable-llvm-passes", "-I/usr/include/csmith", "-emit-llvm", "-c",
        source, "-o", raw)
    module = tools.opt(PREPARATIONS[seed % len(PREPARATIONS)], raw,
                       folder / "app.bc")
    try:
        expected = run(tools.link(module), timeout=1)
    except subprocess.TimeoutExpired:
        return None

    if seed % 5 == 0:
        check_counts(tools, module)
    counts, before = profile(tools.instrument(module))
    main_job = tools.opt(
        PIPELINE + ",profile-verify", module, folder / "out.bc",
        f"-flowkeep-profile={counts}",
        f"-flowkeep-verify-each-edit={int(each_edit)}")
    results = []
    for result in (main_job, tools.keep("O2", module, counts),
                   tools.keep("O3", module, counts)):
        truth, after = profile(
            tools.instrument(result, "profile-gen<every-edge>"))
        if before != expected or after != expected:
            raise Failure(f"{result}: the behaviour changed")
        results.append(tools.judge(result, truth))
        if results[-1].false_exact or results[-1].without_weights:
            raise Failure(f"{result}: {results[-1]}")
    placed = tools.link(result, f"-fpass-plugin={tools.plugin}", "-mllvm",
                        "-verify-machineinstrs", level="-O2")
    if run(placed, timeout=60) != expected:
        raise Failure(f"{placed}: placement changed the behaviour")
    return results


def report_csmith(tools: Toolchain, folder: Path, first_seed: int,
                  programs: int, each_edit: bool) -> None:
    def attempt(seed: int) -> Optional[List[Accuracy]]:
        result = check_seed(tools, folder / str(seed), seed, each_edit)
        shutil.rmtree(folder / str(seed))
        return result

    seeds = count(first_seed)
    results: List[List[Accuracy]] = []
    with ThreadPoolExecutor(cpu_count()) as pool:
        while len(results) < programs:
            batch = islice(seeds, min(programs - len(results), 20))
            results += filter(None, pool.map(attempt, batch))
    skipped = next(seeds) - first_seed - programs
    print(f"{programs} Csmith programs behave the same, with no false exact "
          f"count ({skipped} more ran too long to use).")
    for name, found in zip(["the main job", "O2", "O3"], zip(*results)):
        print(f"After {name}, {sum(r.exact for r in found)} of the "
              f"{sum(r.branches for r in found)} branches that ran are exact.")
