"""GCC's cc1, from Debian's source package. It is configured and made once,
and each variant replays the compile commands of that build. The front end does
the same for every variant, so it runs once. A variant resumes where it
stopped."""

import json
import os
import shlex
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Dict, List, Sequence, Tuple

from .cost import resources
from .tools import Failure, Toolchain, Word, run

OPTIONS = ["--enable-languages=c", "--disable-bootstrap", "--disable-multilib",
           "--disable-nls", "--disable-lto", "--disable-plugin",
           "--enable-checking=release", "--without-isl", "--without-zstd",
           "--with-system-zlib"]
# What a variant sets for itself, with the number of arguments of each.
DROPPED = {"-o": 1, "-O0": 0, "-g": 0, "-MT": 1, "-MF": 1, "-MD": 0, "-MMD": 0,
           "-MP": 0, "-xc": 0, "-xc++": 0}


@dataclass(frozen=True)
class Compile:
    folder: Path
    source: str
    options: Sequence[str]
    is_c: bool

    @staticmethod
    def parse(entry: Dict[str, Any]) -> "Compile":
        _, *given = entry["arguments"]
        words: List[str] = []
        while given:
            if given[0] not in (*DROPPED, entry["file"]):
                words.append(given[0])
            del given[:1 + DROPPED.get(given[0], 0)]
        return Compile(Path(entry["directory"]), entry["file"], words,
                       "-xc" in entry["arguments"])


@dataclass(frozen=True)
class Variant:
    name: str
    flags: Sequence[Word]
    ours: bool = False
    from_source: bool = False


FRONT_END = Variant("front-end",
                    ["-Xclang", "-disable-llvm-passes", "-emit-llvm"])


@dataclass
class Cc1:
    tools: Toolchain
    folder: Path

    @cached_property
    def first_build(self) -> Path:
        source, build = self.folder / "source", self.folder / "build"
        if (build / "gcc" / "cc1").exists():
            return build
        archives = sorted(Path("/usr/src/gcc-12").glob("gcc-12*.tar.xz"))
        if not archives:
            raise Failure("the package gcc-12-source is not installed")
        if not (build / "Makefile").exists():
            for folder in source, build:
                folder.mkdir(parents=True, exist_ok=True)
            run("tar", "-C", source, "--strip-components=1", "-xf",
                archives[-1])
            flags = f"-O0 -w -gen-cdb-fragment-path {build / 'commands'}"
            run("env", "-C", build, "../source/configure", *OPTIONS,
                f"CC={self.tools.llvm('clang')}", f"CFLAGS={flags}",
                f"CXX={self.tools.llvm('clang++')}", f"CXXFLAGS={flags}",
                "LDFLAGS=-fuse-ld=lld")
        run("make", "-C", build, f"-j{os.cpu_count()}", "MAKEINFO=true",
            "all-gcc", "TARGET-gcc=cc1")
        return build

    @cached_property
    def link_line(self) -> List[str]:
        script = run("make", "-C", self.first_build / "gcc", "--dry-run",
                     "--what-if=cc1-checksum.o", "cc1").replace("\\\n", " ")
        return next(shlex.split(line) for line in script.splitlines()
                    if " -o cc1 " in line)

    @cached_property
    def inputs(self) -> List[Tuple[List[Path], bool]]:
        """The objects of each input of the link, and if it is an archive."""
        found: Dict[Path, Tuple[List[Path], bool]] = {}
        for word in self.link_line:
            path = (self.first_build / "gcc" / word).resolve()
            if word.endswith(".o"):
                found[path] = [path], False
            elif word.endswith(".a"):
                # libtool keeps its archives in a folder of their own.
                home = Path(str(path.parent).removesuffix("/.libs"))
                found[path] = [
                    min((own for own in self.compiles if own.name == name
                         and own.is_relative_to(home)),
                        key=lambda own: len(own.parts))
                    for name in (Path(member).name for member in run(
                        self.tools.llvm("llvm-ar"), "t", path).split())], True
        return list(found.values())

    @cached_property
    def compiles(self) -> Dict[Path, Compile]:
        """By the object that each made."""
        entries = (json.loads(fragment.read_text().rstrip(",\n")) for fragment
                   in sorted((self.first_build / "commands").iterdir()))
        return {Path(entry["directory"], entry["output"]).resolve():
                Compile.parse(entry) for entry in entries}

    @property
    def objects(self) -> List[Path]:
        return [own for members, _ in self.inputs for own in members]

    def object_in(self, variant: Variant, original: Path) -> Path:
        name = "-".join(original.relative_to(self.first_build).parts)
        return self.folder / variant.name / name

    def compiler(self, is_c: bool, ours: bool) -> List[Word]:
        return ([self.tools.flowkeep, "cc" if is_c else "c++"] if ours
                else [self.tools.llvm("clang" if is_c else "clang++")])

    def cost(self, variant: Variant, original: Path) -> Tuple[float, float]:
        """The processor seconds and megabytes of making one object."""
        target = self.object_in(variant, original)
        saved, job = target.with_suffix(".cost"), self.compiles[original]
        source: List[Word] = (
            ["-xc" if job.is_c else "-xc++", job.source]
            if variant == FRONT_END or variant.from_source
            else ["-xir", self.object_in(FRONT_END, original)])
        if not saved.exists():
            target.parent.mkdir(exist_ok=True)
            saved.write_text(json.dumps(resources([
                "env", "-C", job.folder,
                *self.compiler(job.is_c, variant.ours), *variant.flags, "-O2",
                *job.options, *source, "-o", target])))
        seconds, megabytes = json.loads(saved.read_text())
        return seconds, megabytes

    def compile(self, *variants: Variant) -> None:
        """Makes each object in every way before the next, so that a change in
        the machine's speed affects all alike."""
        def in_each_way(original: Path) -> None:
            for variant in variants:
                if not variant.from_source:
                    self.cost(FRONT_END, original)
                self.cost(variant, original)

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(in_each_way, self.objects))

    def program(self, variant: Variant) -> Path:
        folder = self.folder / variant.name
        if (folder / "cc1").exists():
            return folder / "cc1"
        self.compile(variant)
        files: List[Word] = []
        for index, (members, is_archive) in enumerate(self.inputs):
            objects = [self.object_in(variant, own) for own in members]
            if is_archive:
                files.append(folder / f"{index}.a")
                run(self.tools.llvm("llvm-ar"), "rcsT", files[-1], *objects)
            else:
                files += objects
        run(*self.compiler(False, variant.ours), "-fuse-ld=lld",
            *variant.flags, "-no-pie", "-Wl,--emit-relocs", *files,
            *(word for word in self.link_line if word[:2] == "-l"),
            "-o", folder / "linked")
        return (folder / "linked").rename(folder / "cc1")
