"""A large program, built in each way: what the build costs, and how the result
runs on inputs that it was not trained on."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from os import sched_getaffinity
from pathlib import Path
from typing import Callable, Dict, List, Sequence

from .callgrind import LINE_BYTES, PAGE_BYTES, simulate
from .corpus import DRIVERS
from .gcc import FRONT_END, Cc1, Variant
from .placement import optimise_with_bolt
from .table import print_table
from .timing import paired_ratios, summarise
from .tools import Failure, Word, run

Command = Sequence[Word]
ROUNDS = 150


@dataclass
class Builds(Cc1):
    def job(self, source: Word, *flags: Word) -> Command:
        """Compiles a C file to standard output."""
        headers = run("gcc", "-print-file-name=include").strip()
        return ["-quiet", "-w", "-imultiarch", "x86_64-linux-gnu", "-isystem",
                headers, "-DHAVE_CONFIG_H", "-D_GNU_SOURCE", "-frandom-seed=1",
                "-I", self.folder / "source" / "include", *flags, source,
                "-o", "-"]

    def own_job(self, library: str, name: str, *flags: Word) -> Command:
        """The same, for a file of one of GCC's libraries."""
        return self.job(self.folder / "source" / library / name, "-I",
                        self.first_build / library, *flags)

    @cached_property
    def training(self) -> List[Command]:
        return [self.job(DRIVERS / "stb_image.c", "-O2"),
                self.job("/usr/share/duktape/duktape.c", "-O0", "-g"),
                self.own_job("libiberty", "regex.c", "-O2", "-g"),
                self.own_job("libiberty", "cp-demangle.c", "-O2"),
                self.own_job("zlib", "deflate.c", "-O3")]

    @cached_property
    def testing(self) -> List[Command]:
        return [self.own_job("libiberty", "simple-object-elf.c", "-O2", "-g"),
                self.job("/usr/include/stb/stb_ds.h", "-O2",
                         "-DSTB_DS_IMPLEMENTATION")]

    def train(self, program: Path, **env: Path) -> None:
        for command in self.training:
            run(program, *command, env=env)

    def profdata(self, counting: Variant, *earlier: Path) -> Path:
        merged = self.folder / f"{counting.name}.profdata"
        if not merged.exists():
            raw = self.folder / counting.name / "raw"
            shutil.rmtree(raw, ignore_errors=True)
            self.train(self.program(counting),
                       LLVM_PROFILE_FILE=raw / "%m.profraw")
            run(self.tools.llvm("llvm-profdata"), "merge", raw, *earlier,
                "-o", merged)
        return merged

    @cached_property
    def first_profile(self) -> Path:
        return self.profdata(Variant("pgo-gen", ["-fprofile-generate"]))

    def with_pgo(self, name: str, *flags: Word) -> Variant:
        return Variant(name, [f"-fprofile-use={self.first_profile}", *flags])

    def context_sensitive(self) -> Variant:
        second = self.profdata(
            self.with_pgo("cs-gen", "-fcs-profile-generate"),
            self.first_profile)
        return Variant("cs", [f"-fprofile-use={second}"])

    def with_own_run(self, kind: str, *flags: Word) -> Variant:
        """Trains with `--generate=KIND`. Both builds get the flags."""
        counts = self.folder / f"{kind}.fkprof"
        if not counts.exists():
            counting = Variant(f"{kind}-gen", [*flags, f"--generate={kind}"],
                               ours=True)
            partial = self.folder / counting.name / "partial.fkprof"
            partial.unlink(missing_ok=True)
            self.train(self.program(counting), FLOWKEEP_PROFILE=partial)
            partial.rename(counts)
        return Variant(kind, [*flags, f"--use={counts}"], ours=True)

    def bolt(self, stock: Path) -> Path:
        result = self.folder / "bolt" / "cc1"
        if not result.exists():
            result.parent.mkdir(exist_ok=True)
            optimise_with_bolt(self.tools, stock, self.training, result)
        return result

    def output(self, program: Path) -> List[str]:
        return [run(program, *command) for command in self.testing]

    def simulated(self, program: Path) -> List[int]:
        saved = program.with_name("simulated.json")
        if not saved.exists():
            ran = simulate(program, *self.testing, cache=True)
            saved.write_text(json.dumps([
                ran.taken, ran.instructions, ran.misses,
                ran.touched(LINE_BYTES), ran.touched(PAGE_BYTES)]))
        return list(json.loads(saved.read_text()))


COMPILED: Dict[str, Callable[[Builds], Variant]] = {
    "stock": lambda b: b.with_pgo("stock"),
    "ext-tsp": lambda b: b.with_pgo("ext-tsp", "-mllvm",
                                    "-enable-ext-tsp-block-placement"),
    "split": lambda b: b.with_pgo("split", "-fsplit-machine-functions"),
    "cs": Builds.context_sensitive,
    "one-flag": lambda b: b.with_pgo("one-flag",
                                     f"-fpass-plugin={b.tools.plugin}"),
    "all": lambda b: b.with_own_run("all"),
    "late": lambda b: b.with_own_run("late", f"--use={b.first_profile}"),
}
VARIANTS = [*COMPILED, "bolt"]


def report_build_cost(builds: Builds, variants: Sequence[Variant]) -> None:
    shared = sum(builds.cost(FRONT_END, own)[0] for own in builds.objects)
    costs = {}
    for variant in variants:
        seconds, megabytes = zip(*(builds.cost(variant, own)
                                   for own in builds.objects))
        costs[variant.name] = (shared + sum(seconds), sum(seconds),
                               max(megabytes))
    stock = costs["stock"]
    print_table(
        f"Building cc1, as a ratio to stock PGO ({len(builds.objects)} "
        f"objects, {stock[0]:.0f} s, {stock[2]:.0f} MB)",
        ["build", "processor time", "after the front end", "peak memory"],
        [[name, *(f"{a / b:.2f}" for a, b in zip(own, stock))]
         for name, own in costs.items()])


def report_simulation(builds: Builds, programs: Dict[str, Path]) -> None:
    with ThreadPoolExecutor(len(sched_getaffinity(0))) as pool:
        counts = dict(zip(programs,
                          pool.map(builds.simulated, programs.values())))
    print_table(
        "cc1 on the other inputs, as a ratio to stock PGO",
        ["build", "taken", "instructions", "i-cache misses", "lines", "pages"],
        [[name, *(f"{a / b:.3f}" for a, b in zip(own, counts["stock"]))]
         for name, own in counts.items()])


def report_times(builds: Builds, programs: Dict[str, Path]) -> None:
    times = dict(zip(programs, paired_ratios(list(programs.values()),
                                             builds.testing, ROUNDS)))
    bases = [name for name in ("stock", "bolt") if name in times]
    print_table(
        "Its run time: the median ratio, with a 95% interval",
        ["build", *(f"to {base}" for base in bases)],
        [[name, *(summarise([a / b for a, b in zip(own, times[base])])
                  for base in bases)] for name, own in times.items()])


def build_programs(builds: Builds, chosen: Sequence[str]) -> Dict[str, Path]:
    variants = [make(builds) for name, make in COMPILED.items()
                if name in ("stock", *chosen)]
    builds.compile(*variants)
    report_build_cost(builds, variants)
    programs = {own.name: builds.program(own) for own in variants}
    if "bolt" in chosen:
        programs["bolt"] = builds.bolt(programs["stock"])
    expected = builds.output(programs["stock"])
    for program in programs.values():
        if builds.output(program) != expected:
            raise Failure(f"{program} behaves differently")
    return programs


def report_cc1(builds: Builds, chosen: Sequence[str]) -> None:
    programs = build_programs(builds, chosen)
    report_simulation(builds, programs)
    report_times(builds, {**programs, "control": programs["stock"]})
