"""A large program, built in each way: what the build costs, and how the result
runs on inputs that it was not trained on."""

import hashlib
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
from .gcc import Cc1
from .placement import optimise_with_bolt
from .table import print_table
from .timing import paired_ratios, summarise
from .tools import Failure, Word, run

Command = Sequence[Word]
ROUNDS = 40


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
        return [self.own_job("libbacktrace", "dwarf.c", "-O2", "-g"),
                self.job("/usr/include/stb/stb_truetype.h", "-O2",
                         "-DSTB_TRUETYPE_IMPLEMENTATION")]

    def program(self, variant: str, *flags: Word, ours: bool = False,
                linking: Sequence[Word] = ()) -> Path:
        program = self.folder / variant / "cc1"
        if not program.exists():
            self.compile(variant, *flags, ours=ours)
            self.link(variant, "linked", *flags, *linking,
                      ours=ours).rename(program)
        return program

    def train(self, program: Path, **env: Path) -> None:
        for command in self.training:
            run(program, *command, env=env)

    def profdata(self, variant: str, flags: Sequence[Word],
                 *earlier: Path) -> Path:
        merged = self.folder / f"{variant}.profdata"
        if not merged.exists():
            raw = self.folder / variant / "raw"
            shutil.rmtree(raw, ignore_errors=True)
            self.train(self.program(variant, *flags),
                       LLVM_PROFILE_FILE=raw / "%m.profraw")
            run(self.tools.llvm("llvm-profdata"), "merge", raw, *earlier,
                "-o", merged)
        return merged

    @cached_property
    def first_profile(self) -> Path:
        return self.profdata("pgo-gen", ["-fprofile-generate"])

    @property
    def use(self) -> str:
        return f"-fprofile-use={self.first_profile}"

    def stock(self) -> Path:
        return self.program("stock", self.use, linking=["-Wl,--emit-relocs"])

    def control(self) -> Path:
        (self.folder / "control").mkdir(exist_ok=True)
        return Path(shutil.copy(self.stock(), self.folder / "control"))

    def context_sensitive(self) -> Path:
        second = self.profdata("cs-gen", [self.use, "-fcs-profile-generate"],
                               self.first_profile)
        return self.program("cs", f"-fprofile-use={second}")

    def bolt(self) -> Path:
        result = self.folder / "bolt" / "cc1"
        if not result.exists():
            result.parent.mkdir(exist_ok=True)
            optimise_with_bolt(self.tools, self.stock(), self.training, result)
        return result

    def with_evidence(self) -> Path:
        counts = self.folder / "all.fkprof"
        if not counts.exists():
            partial = self.folder / "all-gen" / "partial.fkprof"
            partial.unlink(missing_ok=True)
            self.train(self.program("all-gen", "--generate=all", ours=True),
                       FLOWKEEP_PROFILE=partial)
            partial.rename(counts)
        return self.program("all", f"--use={counts}", ours=True)

    def simulated(self, program: Path) -> List[int]:
        """The last number is a hash of the output."""
        saved = program.with_name("simulated.json")
        if not saved.exists():
            ran = simulate(program, *self.testing, cache=True)
            saved.write_text(json.dumps([
                ran.taken, ran.instructions, ran.misses,
                ran.touched(LINE_BYTES), ran.touched(PAGE_BYTES),
                int(hashlib.sha256(ran.output.encode()).hexdigest(), 16)]))
        return list(json.loads(saved.read_text()))


VARIANTS: Dict[str, Callable[[Builds], Path]] = {
    "stock": Builds.stock,
    "control": Builds.control,
    "ext-tsp": lambda b: b.program("ext-tsp", b.use, "-mllvm",
                                   "-enable-ext-tsp-block-placement"),
    "split": lambda b: b.program("split", b.use, "-fsplit-machine-functions"),
    "cs": Builds.context_sensitive,
    "bolt": Builds.bolt,
    "one-flag": lambda b: b.program("one-flag", b.use,
                                    f"-fpass-plugin={b.tools.plugin}"),
    "all": Builds.with_evidence,
}


def report_build_cost(builds: Builds, names: Sequence[str]) -> None:
    shared = sum(time for time, _ in builds.run_front_end())
    costs = {}
    for name in (name for name in names if name not in ("control", "bolt")):
        seconds, megabytes = zip(*builds.compile(name))
        costs[name] = shared + sum(seconds), sum(seconds), max(megabytes)
    stock = costs["stock"]
    print_table(
        f"Building cc1, as a ratio to stock PGO ({len(builds.objects)} "
        f"objects, {stock[0]:.0f} s, {stock[2]:.0f} MB)",
        ["build", "processor time", "after the front end", "peak memory"],
        [[name, *(f"{a / b:.2f}" for a, b in zip(own, stock))]
         for name, own in costs.items()])


def report_cc1(builds: Builds, chosen: Sequence[str]) -> None:
    programs = {name: build(builds) for name, build in VARIANTS.items()
                if name in ("stock", "control", *chosen)}
    report_build_cost(builds, list(programs))

    differing = [name for name in programs if name != "control"]
    with ThreadPoolExecutor(len(sched_getaffinity(0))) as pool:
        counts = dict(zip(differing, pool.map(
            builds.simulated, map(programs.__getitem__, differing))))
    *stock, expected = counts["stock"]
    for name, own in counts.items():
        if own[-1] != expected:
            raise Failure(f"{programs[name]} behaves differently")
    print_table(
        "cc1 on the other inputs, as a ratio to stock PGO",
        ["build", "taken", "instructions", "i-cache misses", "lines", "pages"],
        [[name, *(f"{a / b:.3f}" for a, b in zip(own, stock))]
         for name, own in counts.items()])

    times = dict(zip(programs, paired_ratios(list(programs.values()),
                                             builds.testing, ROUNDS)))
    bases = [name for name in ("stock", "bolt") if name in times]
    print_table(
        "Its run time: the median ratio, with a 95% interval",
        ["build", *(f"to {base}" for base in bases)],
        [[name, *(summarise([a / b for a, b in zip(own, times[base])])
                  for base in bases)] for name, own in times.items()])
