"""The real programs, built from Debian's packages with the drivers here."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Dict, List

from .tools import PIPELINE, Failure, Toolchain, Word, profile, run

DRIVERS = Path(__file__).resolve().parent.parent / "corpus"
# These are measured, but nothing in FlowKeep is ever tuned on them.
HELD_OUT = DRIVERS.parent / "held-out"
# RapidJSON 1.1 has a template that is ill-formed but never used.
FLAGS = ["-O2", "-w", "-isystem", "/usr/share/duktape",
         "-idirafter", str(HELD_OUT / "gnulib"),
         "-idirafter", "/usr/share/gnulib/lib", "-fdelayed-template-parsing"]
WORKLOADS = ["train", "test"]


def sources(held_out: bool) -> List[Path]:
    folder = HELD_OUT if held_out else DRIVERS
    return sorted([*folder.glob("*.c"), *folder.glob("*.cpp")])


@dataclass
class Program:
    """Each product is built when it is first asked for."""

    tools: Toolchain
    source: Path
    folder: Path
    generators: Dict[str, Path] = field(default_factory=dict, init=False)
    clang_profiles: Dict[str, Path] = field(default_factory=dict, init=False)

    @property
    def name(self) -> str:
        return self.source.stem

    def path(self, name: str) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def front_end_at(self, level: str) -> Path:
        raw = self.path(f"raw{level}.bc")
        run(*self.compile_command(raw, level, "-Xclang",
                                  "-disable-llvm-passes", "-emit-llvm"))
        return raw

    @cached_property
    def front_end(self) -> Path:
        return self.front_end_at("-O2")

    @cached_property
    def module(self) -> Path:
        """The front end's IR in SSA form, with its CFG still untouched."""
        return self.tools.opt("always-inline,function(lower-expect,sroa)",
                              self.front_end, self.path("app.bc"))

    @cached_property
    def loaded(self) -> Path:
        return self.tools.opt(
            "profile-load", self.module, self.path("loaded.bc"),
            f"-flowkeep-profile={self.fkprof}")

    @cached_property
    def outputs(self) -> Dict[str, str]:
        plain = self.tools.link(self.module)
        return {workload: run(plain, workload) for workload in WORKLOADS}

    def check_output(self, workload: str, output: str, what: Path) -> None:
        if output != self.outputs[workload]:
            raise Failure(f"{what} behaves differently on '{workload}'")

    @cached_property
    def fkprof(self) -> Path:
        counted = self.tools.instrument(self.module)
        path, output = profile(counted, "train")
        self.check_output("train", output, counted)
        return path

    @cached_property
    def module_profdata(self) -> Path:
        return self.train_stock(self.tools.opt(
            "pgo-instr-gen,instrprof", self.module, self.path("pgo.bc")))

    @cached_property
    def stock_annotated(self) -> Path:
        """The module with the `!prof` of LLVM's own instrumentation."""
        return self.tools.opt(
            "pgo-instr-use", self.module, self.path("annotated.bc"),
            f"-pgo-test-profile-file={self.module_profdata}", quiet=False)

    @cached_property
    def stock(self) -> Path:
        return self.tools.opt("simplifycfg", self.stock_annotated,
                              self.path("stock.bc"))

    @cached_property
    def flowkeep(self) -> Path:
        return self.tools.opt(
            PIPELINE + ",profile-verify", self.module,
            self.path("flowkeep.bc"), f"-flowkeep-profile={self.fkprof}")

    def compile_command(self, target: Path, *flags: Word) -> List[Word]:
        return [self.tools.llvm("clang"), *FLAGS, *flags, "-c", self.source,
                "-o", target]

    def clang_profile_at(self, level: str) -> Path:
        """The .profdata of an ordinary `clang -fprofile-generate`."""
        if level not in self.clang_profiles:
            counted = self.path(f"clang-pgo{level}.o")
            run(*self.compile_command(counted, level, "-fprofile-generate"))
            self.clang_profiles[level] = self.train_stock(counted)
        return self.clang_profiles[level]

    @property
    def clang_profile(self) -> Path:
        return self.clang_profile_at("-O2")

    @cached_property
    def loaded_from_clang(self) -> Path:
        """The IR at the point where clang instruments it, with its counts."""
        return self.tools.opt(
            "profile-load", self.front_end, self.path("from-clang.bc"),
            f"-flowkeep-profile={self.clang_profile}")

    @cached_property
    def second_profile(self) -> Path:
        """The same, with the second run of context-sensitive PGO."""
        raw, merged = self.path("cs.profraw"), self.path("cs.profdata")
        run(self.build("cs-gen", *self.pgo_flags(keep=False),
                       "-fcs-profile-generate"), "train",
            env={"LLVM_PROFILE_FILE": raw})
        run(self.tools.llvm("llvm-profdata"), "merge", raw, self.clang_profile,
            "-o", merged)
        return merged

    def train_stock(self, counted: Path) -> Path:
        raw = counted.with_suffix(".profraw")
        merged = counted.with_suffix(".profdata")
        run(self.tools.link(counted, "-fprofile-generate"), "train",
            env={"LLVM_PROFILE_FILE": raw})
        run(self.tools.llvm("llvm-profdata"), "merge", raw, "-o", merged)
        return merged

    def build(self, name: str, *flags: Word, ours: bool = False,
              level: str = "-O2") -> Path:
        """An ordinary build, by clang or by `flowkeep cc`."""
        is_c = self.source.suffix == ".c"
        compiler: List[Word] = (
            [self.tools.flowkeep, "cc" if is_c else "c++"] if ours
            else [self.tools.llvm("clang" if is_c else "clang++")])
        program = self.path(name)
        run(*compiler, *flags, *FLAGS, level, "-fuse-ld=lld", self.source,
            "-lm", "-o", program)
        return program

    def generating(self, kinds: str) -> Path:
        if kinds not in self.generators:
            self.generators[kinds] = self.build(kinds, f"--generate={kinds}",
                                                ours=True)
        return self.generators[kinds]

    def trained(self, kinds: str) -> Path:
        program = self.generating(kinds)
        path, output = profile(program, "train")
        self.check_output("train", output, program)
        return path

    def pgo_flags(self, keep: bool) -> List[Word]:
        plugin = [f"-fpass-plugin={self.tools.plugin}"] if keep else []
        return [f"-fprofile-use={self.clang_profile}", *plugin]

    def pgo_module(self, keep: bool) -> Path:
        """The IR at the end of `clang -O2 -fprofile-use`."""
        target = self.path("O2-kept.bc" if keep else "O2-stock.bc")
        run(*self.compile_command(target, *self.pgo_flags(keep), "-emit-llvm"))
        return target

    def truths(self, module: Path) -> Dict[str, Path]:
        """Counts every edge of `module`, on each workload."""
        counted = self.tools.instrument(module, "profile-gen<every-edge>")
        paths = {}
        for workload in WORKLOADS:
            paths[workload], output = profile(counted, workload)
            self.check_output(workload, output, module)
        return paths
