"""llvm-stress's odd types and CFGs, through every pass. They cannot be run."""

import os
from functools import partial
from pathlib import Path
from typing import List, Optional

from .csmith import check_seeds
from .tools import PIPELINE, Failure, Toolchain, Word, run

SECONDS = 120


def check_seed(tools: Toolchain, folder: Path, seed: int) -> Optional[bool]:
    """Returns None if stock LLVM cannot compile the module either."""
    folder.mkdir(parents=True, exist_ok=True)
    module, counts = folder / "stress.ll", folder / "counts.txt"
    run(tools.llvm("llvm-stress"), f"-seed={seed}",
        f"-size={(50, 200, 600)[seed % 3]}", "-o", module)
    # Only an estimate can be true of a function that may never return.
    counts.write_text(f"function autogen_SD{seed}\nentry ~{7 ** (seed % 17)}")

    def opt(passes: str, *flags: Word) -> Path:
        target = folder / "out.bc"
        run(tools.flowkeep, "opt", f"-passes={passes}", *flags, module, "-o",
            target, "-mtriple=x86_64-linux-gnu", f"-flowkeep-profile={counts}",
            timeout=SECONDS)
        return target

    opt("profile-gen<all>,verify,trace-gen<values>")
    opt("profile-load,default<O2>", "-flowkeep-audit")
    opt("profile-load,default<O3>,profile-verify", "-flowkeep-keep",
        "-flowkeep-verify-each-edit")
    llc: List[Word] = [
        tools.llvm("llc"), "-verify-machineinstrs", "-o", os.devnull,
        opt(f"{PIPELINE},print<profile>,profile-repair,profile-verify",
            "-flowkeep-verify-each-edit")]
    try:
        run(*llc, f"-load={tools.plugin}", "-flowkeep-trace=machine",
            timeout=SECONDS)
    except Failure:
        try:
            run(*llc)
        except Failure:
            return None
        raise
    return True


def report_stress(tools: Toolchain, folder: Path, first_seed: int,
                  programs: int) -> None:
    _, skipped = check_seeds(partial(check_seed, tools), folder, first_seed,
                             programs)
    print(f"{programs} modules of llvm-stress stay valid through every pass "
          f"(stock llc fails on {skipped} more).")
