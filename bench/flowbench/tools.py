"""Runs FlowKeep's and LLVM's programs."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Mapping, Optional, Sequence, Union

Word = Union[str, Path]

PIPELINE = "profile-load,simplifycfg-pu,block-placement"


class Failure(Exception):
    """A command failed, or a result is wrong."""


def run(*command: Word, env: Optional[Mapping[str, Word]] = None,
        timeout: Optional[float] = None, quiet: bool = False,
        statuses: Sequence[int] = (0,)) -> str:
    """Returns the output. With `quiet`, a warning is a failure too."""
    words = [str(word) for word in command]
    extra = {name: str(value) for name, value in (env or {}).items()}
    result = subprocess.run(
        words, env={**os.environ, **extra}, timeout=timeout, text=True,
        errors="replace", stdin=subprocess.DEVNULL, capture_output=True)
    if result.returncode not in statuses or (quiet and result.stderr):
        raise Failure(f"{' '.join(words)}: status {result.returncode}\n"
                      f"{result.stderr[-3000:]}")
    return result.stdout


@dataclass(frozen=True)
class Accuracy:
    """What `flowkeep diff --json` reports."""

    misdirected: float
    off: float
    overlap: float
    branches: int
    exact: int
    without_weights: int
    false_exact: Sequence[str]


@dataclass(frozen=True)
class Toolchain:
    build: Path

    def llvm(self, name: str) -> Path:
        folder = (self.build / "llvm-bin.txt").read_text().strip()
        return Path(folder) / name

    @property
    def flowkeep(self) -> Path:
        return self.build / "bin" / "flowkeep"

    @property
    def plugin(self) -> Path:
        return self.build / "lib" / "FlowKeep.so"

    @property
    def bench_passes(self) -> str:
        return f"-load-pass-plugin={self.build / 'lib' / 'BenchPasses.so'}"

    def json(self, verb: str, *arguments: Word) -> Any:
        return json.loads(run(self.flowkeep, verb, "--json", *arguments))

    def opt(self, passes: str, source: Path, target: Path, *flags: Word,
            quiet: bool = True) -> Path:
        run(self.flowkeep, "opt", f"-passes={passes}", *flags, source,
            "-o", target, quiet=quiet)
        return target

    def keep(self, level: str, module: Path, counts: Path) -> Path:
        """Runs a whole optimisation pipeline under the tracker."""
        return self.opt(
            f"profile-load,default<{level}>,profile-verify", module,
            module.with_name(f"kept-{level}.bc"), "-flowkeep-keep",
            "-flowkeep-verify-each-edit", f"-flowkeep-profile={counts}")

    def link(self, module: Path, *flags: Word, level: str = "-O0") -> Path:
        """Compiles the module as it stands: no IR pass runs on it."""
        program = module.with_suffix(".exe")
        run(self.llvm("clang++"), level, "-Xclang", "-disable-llvm-passes",
            "-w", "-fuse-ld=lld", module, *flags,
            self.build / "lib" / "libflowkeep_rt.a", "-o", program)
        return program

    def instrument(self, module: Path, how: str = "profile-gen") -> Path:
        return self.link(
            self.opt(how, module, module.with_suffix(".counted.bc")))

    def judge(self, module: Path, truth: Path) -> Accuracy:
        report = run(self.flowkeep, "diff", "--json", module, truth,
                     statuses=(0, 1))
        return Accuracy(**json.loads(report))

    def baselines(self, mode: str, module: Path) -> Any:
        return json.loads(
            run(self.build / "bin" / "flowkeep-baselines", mode, module))


def profile(program: Path, *arguments: str, status: int = 0,
            keep_all: bool = False) -> "tuple[Path, str]":
    """Runs an instrumented program once. Returns its profile and output."""
    path = program.with_suffix("".join(f".{a}" for a in arguments) + ".fkprof")
    path.unlink(missing_ok=True)
    output = run(program, *arguments, timeout=600, statuses=(status,),
                 env={"FLOWKEEP_PROFILE": path,
                      "FLOWKEEP_KEEP_ALL": str(int(keep_all))})
    return path, output
