"""Runs each of opt's passes under the tracker, and counts the result again."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Dict, List, Optional, Sequence, Tuple

from .table import print_table
from .tools import Failure, Toolchain, profile, run

PROGRAMS = Path(__file__).resolve().parent.parent / "sweep"
NESTING = {"Module": "{}", "CGSCC": "cgscc({})", "Function": "function({})",
           "LoopNest": "function(loop-mssa({}))",
           "Loop": "function(loop-mssa({}))"}
# These print, write files, start a viewer or crash on purpose.
NOT_TRANSFORMS = re.compile(
    r"print|dot-|view-|trigger-|verify|lint|helloworld|dump|inliner-ml"
    r"|insert-gcov")
WHOLE_PIPELINES = [
    *(f"default<{level}>" for level in ("O1", "O2", "O3", "Os")),
    "thinlto-pre-link<O2>,thinlto<O2>", "lto-pre-link<O2>,lto<O2>"]
# Most passes fire only on IR that others have tidied.
STAGES = {
    "ssa": "always-inline,function(sroa)",
    "tidy": "always-inline,inferattrs,function(sroa,early-cse,simplifycfg,"
            "instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm),"
            "simplifycfg),cgscc(function-attrs)"}
# The back end takes no coroutines.
LOWERING = "coro-early,cgscc(coro-split),coro-cleanup"
EAGER = ["-skip-partial-inlining-cost-analysis", "-force-specialization"]
SECONDS = 60


def list_passes(tools: Toolchain) -> Dict[str, str]:
    """The pipeline that runs each pass alone, by the pass's name."""
    passes: Dict[str, str] = {}
    nesting = None
    for line in run(tools.llvm("opt"), "--print-passes").splitlines():
        if not line.startswith(" "):
            nesting = NESTING.get(line.partition(" passes")[0])
            continue
        name = line.strip().split("<")[0]
        if nesting and not NOT_TRANSFORMS.search(name):
            passes.setdefault(name, nesting.format(name))
    return {**passes, **{whole: whole for whole in WHOLE_PIPELINES}}


@dataclass(frozen=True)
class Subject:
    tools: Toolchain
    name: str
    loaded: Path
    text: str
    output: str

    def count(self, module: Path) -> Tuple[Path, str]:
        return profile(self.tools.link(self.tools.opt(
            f"profile-gen<every-edge>,{LOWERING}", module,
            module.with_suffix(".counted.bc"))))

    def check(self, pipeline: str, target: Path) -> Optional[List[str]]:
        """The faults, or None if the pass gives nothing new that can run."""
        try:
            text = run(self.tools.llvm("opt"), f"-passes={pipeline}", *EAGER,
                       "-S", self.loaded, timeout=SECONDS)
            if text == self.text:
                return None
            target.write_text(text)
            if self.count(target)[1] != self.output:
                return None
        except (Failure, subprocess.TimeoutExpired):
            return None
        try:
            self.tools.opt(f"{pipeline},profile-verify", self.loaded, target,
                           "-flowkeep-keep", *EAGER, quiet=False)
            truth, output = self.count(target)
        except Failure as failure:
            return [str(failure)]
        if output != self.output:
            return ["the program behaves differently"]
        return list(self.tools.judge(target, truth).false_exact)


def prepare(tools: Toolchain, source: Path, stage: str,
            folder: Path) -> Subject:
    raw = folder / f"{source.stem}-{stage}.bc"
    standard = ["-std=c++20"] if source.suffix == ".cpp" else []
    run(tools.llvm("clang"), "-O2", "-w", *standard, "-Xclang",
        "-disable-llvm-passes", "-emit-llvm", "-c", source, "-o", raw)
    tools.opt(f"coro-early,{STAGES[stage]}", raw, raw)
    counts, output = profile(
        tools.instrument(raw, f"profile-gen<all>,{LOWERING}"))
    loaded = tools.opt("profile-load", raw, raw.with_suffix(".loaded.bc"),
                       f"-flowkeep-profile={counts}")
    return Subject(tools, raw.stem, loaded,
                   run(tools.llvm("opt"), "-S", loaded), output)


def report_sweep(tools: Toolchain, folder: Path, sources: Sequence[Path],
                 only: Sequence[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    subjects = [prepare(tools, source, stage, folder)
                for programs in sources or [PROGRAMS]
                for source in sorted(programs.iterdir())
                if source.suffix in (".c", ".cpp") for stage in STAGES]
    passes = {name: pipeline for name, pipeline in list_passes(tools).items()
              if not only or name in only}

    def check(name: str) -> Optional[List[str]]:
        stem = re.sub(r"\W", "_", name)
        results = {
            s.name: s.check(passes[name], folder / f"{s.name}-{stem}.ll")
            for s in subjects}
        if all(faults is None for faults in results.values()):
            return None
        return [f"{name} on {subject}: {faults[0]}"
                for subject, faults in results.items() if faults]

    with ThreadPoolExecutor(2) as pool:
        results = dict(zip(passes, pool.map(check, passes)))
    idle = [name for name, found in results.items() if found is None]
    faults = [fault for found in results.values() for fault in found or []]
    print_table("Each pass under the tracker, checked by a run",
                ["passes", "fired", "with a fault"],
                [[str(len(passes)), str(len(passes) - len(idle)),
                  str(sum(map(bool, results.values())))]])
    print("\nNever fired, or left nothing that runs alone:",
          ", ".join(idle) or "none")
    if faults:
        raise Failure("\n".join(faults))
