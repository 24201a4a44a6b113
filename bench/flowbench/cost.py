"""Time and memory of the main job, beside `opt -passes=simplifycfg`."""

import os
import re
from pathlib import Path
from statistics import median
from tempfile import NamedTemporaryFile
from typing import List, Sequence, Tuple

from .corpus import Program
from .shapes import SHAPES, Shape
from .table import print_table
from .tools import PIPELINE, Failure, Toolchain, Word, profile


def resources(command: Sequence[Word],
              statuses: Sequence[int] = (0,)) -> Tuple[float, float]:
    """Processor seconds and peak megabytes of one run."""
    words = [str(word) for word in command]
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0)
               for stream in (1, 2)]
    # A child's peak starts at its parent's, so it needs a small parent.
    with NamedTemporaryFile("r") as peak:
        _, status, used = os.wait4(os.posix_spawnp(
            "time", ["time", "-q", "-f", "%M", "-o", peak.name, *words],
            os.environ, file_actions=silence), 0)
        if os.waitstatus_to_exitcode(status) not in statuses:
            raise Failure(f"{' '.join(words)} failed")
        return used.ru_utime + used.ru_stime, int(peak.read()) / 1024


def compare(commands: Sequence[Sequence[Word]], repeats: int,
            statuses: Sequence[int] = (0,)) -> List[Tuple[float, float]]:
    """The medians of each command, over runs that take turns."""
    runs = [[resources(c, statuses) for c in commands] for _ in range(repeats)]
    return [(median(time for time, _ in own), median(size for _, size in own))
            for own in zip(*runs)]


def main_job(tools: Toolchain, module: Path, counts: Path) -> List[Word]:
    return [tools.llvm("opt"), f"-load-pass-plugin={tools.plugin}",
            f"-passes={PIPELINE}", f"-flowkeep-profile={counts}", module,
            "-o", module.with_suffix(".timed.bc")]


def stock_job(tools: Toolchain, module: Path) -> List[Word]:
    return [tools.llvm("opt"), "-passes=simplifycfg", module,
            "-o", module.with_suffix(".timed.bc")]


def cost_row(program: Program, stock: Tuple[float, float],
             ours: Tuple[float, float]) -> List[str]:
    return [program.name, f"{stock[0]:.2f} s", f"{ours[0] / stock[0]:.2f}",
            f"{ours[1] / stock[1]:.2f}"]


def report_cost(programs: Sequence[Program]) -> None:
    rows = []
    for p in programs:
        stock, *ours = compare(
            [stock_job(p.tools, p.module),
             main_job(p.tools, p.module, p.fkprof),
             main_job(p.tools, p.module, p.module_profdata),
             main_job(p.tools, p.front_end, p.clang_profile)], 9)
        rows += [[kind, *cost_row(p, stock, own)] for kind, own in zip(
            (".fkprof", ".profdata", ".profdata, with early passes"), ours)]
    print_table("Cost of the main job, as a ratio to simplifycfg with no "
                "profile",
                ["profile", "program", "simplifycfg", "time", "memory"],
                sorted(rows))


def report_keeping_cost(programs: Sequence[Program]) -> None:
    rows = []
    for p in programs:
        stock, ours = compare([p.compile_command(p.path("timed.o"),
                                                 *p.pgo_flags(keep))
                               for keep in (False, True)], 3)
        rows.append(cost_row(p, stock, ours))
    print_table("Cost of the plugin in clang -O2 -fprofile-use",
                ["program", "stock", "time", "memory"], rows)


def machine_seconds(report: Path, *command: Word) -> Tuple[float, float]:
    """Processor time in FlowKeep's machine passes, and in the whole run."""
    report.unlink(missing_ok=True)
    whole, _ = resources([*command, "-ftime-report", "-mllvm",
                          f"-info-output-file={report}"])
    ours = re.findall(r"([\d.]+) \([^)]*\) +[\d.]+ \([^)]*\) +FlowKeep ",
                      report.read_text())
    if not ours:
        raise Failure(f"{report} has no pass of FlowKeep's")
    return sum(map(float, ours)), whole


def report_placement_cost(programs: Sequence[Program]) -> None:
    rows = []
    for p in programs:
        ours, whole = machine_seconds(p.path("times.txt"), *p.compile_command(
            p.path("timed.o"), *p.pgo_flags(True)))
        rows.append([p.name, f"{ours / (whole - ours):.1%}"])
    print_table("What the machine passes add to clang -O2 -fprofile-use",
                ["program", "time"], rows)


def generate(tools: Toolchain, folder: Path, shape: Shape,
             size: int) -> Tuple[Path, Path]:
    """A module, and its profile."""
    folder.mkdir(parents=True, exist_ok=True)
    text = folder / f"{shape.name}{size}.ll"
    text.write_text(shape.generate(size))
    module = tools.opt("verify", text, text.with_suffix(".bc"))
    return module, profile(tools.instrument(module))[0]


def report_placement_scaling(tools: Toolchain, folder: Path) -> None:
    rows = []
    # LLVM's own passes take too long on the large switch.
    for shape in (shape for shape in SHAPES if shape.unit == "blocks"):
        times = []
        for size in (shape.size // 10, shape.size):
            module, counts = generate(tools, folder, shape, size)
            tools.opt("profile-load", module, module,
                      f"-flowkeep-profile={counts}")
            times.append(machine_seconds(
                folder / "times.txt", tools.llvm("clang"), "-O2", "-w", "-c",
                "-Xclang", "-disable-llvm-passes", module, "-o", os.devnull,
                f"-fpass-plugin={tools.plugin}"))
        (small, _), (large, whole) = times
        rows.append([shape.name, f"{shape.size:,} {shape.unit}",
                     f"{large:.2f} s", f"{large / small:.1f}",
                     f"{whole:.0f} s"])
    print_table("Scaling of the machine passes",
                ["function", "size", "time", "ratio to a tenth of the size",
                 "the whole back end"], rows)


def report_scaling(tools: Toolchain, folder: Path) -> None:
    rows = []
    for shape in SHAPES:
        small, large = (generate(tools, folder, shape, size)
                        for size in (shape.size // 10, shape.size))
        (tenth, _), (ours, memory), (stock_tenth, _), (stock, _) = compare(
            [main_job(tools, *small), main_job(tools, *large),
             stock_job(tools, small[0]), stock_job(tools, large[0])], 3)
        rows.append([shape.name, f"{shape.size:,} {shape.unit}",
                     f"{ours / stock:.2f}", f"{ours / tenth:.1f}",
                     f"{stock / stock_tenth:.1f}", f"{memory:.0f} MB"])
    print_table("Scaling of the main job",
                ["function", "size", "time, to simplifycfg",
                 "to a tenth of the size", "the same for simplifycfg",
                 "memory"], rows)
