"""Random programs: the same behaviour, and no false exact count."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, islice, product
from pathlib import Path
from typing import Callable, List, Optional, Tuple, TypeVar

from .paths import check_followed_paths
from .replay import check_counts
from .tools import PIPELINE, Accuracy, Failure, Toolchain, profile, run
from .tracing import check_by_lackey

# Each leaves other work for the folds.
PREPARATIONS = ["function(sroa)",
                "function(sroa,early-cse,instcombine<no-verify-fixpoint>)",
                "cgscc(inline),function(sroa,sccp,lower-switch)"]
FLAGS = ["-g", "-w", "-I/usr/include/csmith"]

Result = TypeVar("Result")


def generate(folder: Path, seed: int) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["csmith", "--seed", str(seed), "-o", "random.c"],
                   cwd=folder, check=True)
    return folder / "random.c"


def traced(tools: Toolchain, module: Path, counts: Path, seed: int) -> Path:
    """A program that has been through the remaining passes."""
    algorithm = "pettis-hansen" if seed % 2 else "ext-tsp"
    result = tools.opt(
        f"profile-repair,block-placement<{algorithm}>,print<profile>,"
        "print<paths>,trace-gen<values>", module,
        module.with_name("traced.bc"), f"-flowkeep-profile={counts}",
        quiet=False)
    return tools.link(
        result, f"-fpass-plugin={tools.plugin}", "-mllvm",
        "-flowkeep-trace=machine", tools.build / "lib" / "libflowkeep_trace.a",
        "-Wl,--wrap=_exit,--wrap=_Exit")


def check_seed(tools: Toolchain, folder: Path, seed: int,
               each_edit: bool) -> Optional[List[Accuracy]]:
    """Returns None if the program itself runs too long to be of use."""
    source, raw = generate(folder, seed), folder / "raw.bc"
    run(tools.llvm("clang"), "-O2", *FLAGS, "-Xclang", "-disable-llvm-passes",
        "-emit-llvm", "-c", source, "-o", raw)
    module = tools.opt(PREPARATIONS[seed % len(PREPARATIONS)], raw,
                       folder / "app.bc")
    try:
        expected = run(tools.link(module), timeout=1)
    except subprocess.TimeoutExpired:
        return None

    if seed % 5 == 0:
        check_counts(tools, module)
    check_followed_paths(tools, module)
    counts, before = profile(tools.instrument(
        module, "profile-gen<all>" if seed % 4 else "profile-gen"))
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
    if run(traced(tools, main_job, counts, seed), timeout=60,
           env={"FLOWKEEP_TRACE": os.devnull}) != expected:
        raise Failure(f"{main_job}: tracing changed the behaviour")
    return results


def check_traced(tools: Toolchain, folder: Path, seed: int) -> Optional[int]:
    """Returns how many accesses were compared with lackey's."""
    source, program = generate(folder, seed), folder / "random.exe"

    def output(*flags: str, timeout: int = 60) -> str:
        run(tools.flowkeep, "cc", *flags, *FLAGS, "-fuse-ld=lld", "-mllvm",
            "-verify-machineinstrs", source, "-o", program)
        return run(program, timeout=timeout,
                   env={"FLOWKEEP_TRACE": folder / "random.fktrace"})

    try:
        expected = output("-O0", timeout=1)
    except subprocess.TimeoutExpired:
        return None
    for level, kind in product(["-O0", "-O2"],
                               ["values" if seed % 2 else "ir", "machine"]):
        if output(level, f"--trace={kind}") != expected:
            raise Failure(f"{source}: {level} --trace={kind} changed the "
                          "behaviour")
    if seed % 10:
        return 0
    return check_by_lackey(tools, source, program, "-O2", *FLAGS)


def check_seeds(check: Callable[[Path, int], Optional[Result]], folder: Path,
                first_seed: int, programs: int) -> Tuple[List[Result], int]:
    """Also returns how many programs were of no use."""
    def attempt(seed: int) -> Optional[Result]:
        result = check(folder / str(seed), seed)
        shutil.rmtree(folder / str(seed))
        return result

    seeds = count(first_seed)
    results: List[Result] = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        while len(results) < programs:
            batch = islice(seeds, min(programs - len(results), 20))
            results += (result for result in pool.map(attempt, batch)
                        if result is not None)
    return results, next(seeds) - first_seed - programs


def report_traced(tools: Toolchain, folder: Path, first_seed: int,
                  programs: int) -> None:
    results, skipped = check_seeds(partial(check_traced, tools), folder,
                                   first_seed, programs)
    print(f"{programs} Csmith programs behave the same traced ({skipped} more "
          f"ran too long to use). In {sum(map(bool, results))} of them, "
          f"{sum(results):,} accesses equal lackey's.")


def report_csmith(tools: Toolchain, folder: Path, first_seed: int,
                  programs: int, each_edit: bool) -> None:
    results, skipped = check_seeds(
        partial(check_seed, tools, each_edit=each_edit), folder, first_seed,
        programs)
    print(f"{programs} Csmith programs behave the same, with no false exact "
          f"count ({skipped} more ran too long to use).")
    for name, found in zip(["the main job", "O2", "O3"], zip(*results)):
        print(f"After {name}, {sum(r.exact for r in found)} of the "
              f"{sum(r.branches for r in found)} branches that ran are exact.")
