"""Time and memory on ten copies of a program, linked into one module."""

import os
from pathlib import Path
from typing import Dict, List, Sequence

from .corpus import Program
from .cost import compare, main_job
from .table import print_table
from .tools import Word, profile, run


def copies(p: Program, number: int) -> Path:
    """Its `main` runs each copy."""
    text = run(p.tools.flowkeep, "opt", "-S", "-passes=internalize",
               "-internalize-public-api-list=main", p.module)
    parts = [p.path(f"copy{index}.ll") for index in range(number + 1)]
    for index, part in enumerate(parts[1:]):
        part.write_text(text.replace("@main(", f"@main{index}("))
    parts[0].write_text("\n".join([
        *(f"declare i32 @main{i}(i32, ptr)" for i in range(number)),
        "define i32 @main(i32 %argc, ptr %argv) {",
        *(f"call i32 @main{i}(i32 %argc, ptr %argv)" for i in range(number)),
        "ret i32 0", "}"]))
    module = p.path(f"times{number}.bc")
    run(p.tools.llvm("llvm-link"), "--suppress-warnings", *parts, "-o", module)
    return module


def jobs(p: Program, module: Path) -> Dict[str, List[Word]]:
    counts, _ = profile(p.tools.instrument(module, "profile-gen<all>"),
                        "train")
    loaded = p.tools.opt("profile-load", module, p.path(f"{module.stem}.in"),
                         f"-flowkeep-profile={counts}")
    flowkeep = p.tools.flowkeep
    opt: List[Word] = [flowkeep, "opt", "-o", os.devnull]
    return {
        "stock -O2": [*opt, "-passes=default<O2>", loaded],
        "-O2, kept": [*opt, "-passes=profile-load,default<O2>", module,
                      "-flowkeep-keep", f"-flowkeep-profile={counts}"],
        "audit of -O2": [flowkeep, "audit", "--passes=default<O2>", loaded],
        "the main job": main_job(p.tools, module, counts),
        "profile-gen<all>": [*opt, "-passes=profile-gen<all>", module],
        "trace-gen": [*opt, "-passes=trace-gen", module],
        "show": [flowkeep, "show", "--json", counts]}


def report_tenfold(programs: Sequence[Program]) -> None:
    """It takes the first program alone."""
    p = programs[0]
    small, large = jobs(p, copies(p, 1)), jobs(p, copies(p, 10))
    rows = []
    for name in small:
        once, tenfold = compare([small[name], large[name]], 1, statuses=(0, 1))
        rows.append([name, f"{tenfold[0]:.1f} s",
                     f"{tenfold[0] / once[0]:.1f}", f"{tenfold[1]:.0f} MB",
                     f"{tenfold[1] / once[1]:.1f}"])
    print_table(f"Ten copies of {p.name}, as a ratio to one",
                ["job", "time", "ratio", "memory", "ratio"], rows)
