"""GNU binutils, from Debian's source package, through configure and make."""

import os
import shlex
import shutil
import time
from pathlib import Path
from typing import Dict, List, Sequence

from .corpus import DRIVERS, Program
from .table import print_table
from .tools import Failure, Toolchain, Word, run

# What is left out needs libraries, or tools to make parsers and manuals.
OPTIONS = ["--disable-nls", "--disable-werror", "--disable-libctf",
           "--disable-plugins", "--disable-gprofng", "--disable-gprof",
           "--disable-ld", "--without-zstd", "--without-debuginfod"]


def make(folder: Path, *arguments: Word) -> None:
    run("make", "-C", folder, f"-j{os.cpu_count()}", "MAKEINFO=true",
        *arguments)


def configure(tools: Toolchain, folder: Path, compiler: Sequence[Word],
              flags: str) -> Path:
    """Returns a fresh folder to run make in."""
    source, build = folder / "source", folder / "build"
    if not source.exists():
        archives = sorted(Path("/usr/src/binutils").glob("binutils-*.tar.*"))
        if not archives:
            raise Failure("the package binutils-source is not installed")
        source.mkdir(parents=True)
        run("tar", "-C", source, "--strip-components=1", "-xf", archives[-1])
    shutil.rmtree(build, ignore_errors=True)
    build.mkdir()
    run("env", "-C", build, "../source/configure", *OPTIONS,
        f"CC={shlex.join(map(str, compiler))}", f"CFLAGS={flags}",
        "LDFLAGS=-fuse-ld=lld", f"AR={tools.llvm('llvm-ar')}",
        f"RANLIB={tools.llvm('llvm-ranlib')}")
    return build


TOOLS: Dict[str, List[str]] = {
    "objdump": ["-dCrT", "--dwarf=frames"], "readelf": ["-aW"],
    "nm-new": ["-DC", "--size-sort"], "size": ["-A"], "strings": []}


def use_tools(build: Path, library: Path, assembly: Path) -> List[str]:
    """All that a build's tools print or write."""
    results = [run(build / "binutils" / name, *options, library)
               for name, options in TOOLS.items()]
    target = build.parent / "written.o"
    for tool, source in {"gas/as-new": assembly,
                         "binutils/strip-new": library}.items():
        run(build / tool, source, "-o", target)
        results.append(target.read_bytes().hex())
    return results


def report_binutils(tools: Toolchain, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    counts, assembly = folder / "binutils.fkprof", folder / "input.s"
    run(tools.llvm("clang"), "-O2", "-g", "-S", "-fno-integrated-as",
        DRIVERS / "stb_image.c", "-o", assembly)
    compilers: Dict[str, List[Word]] = {
        "plain": [tools.llvm("clang")],
        "generate": [tools.flowkeep, "cc", "--generate=all"],
        "use": [tools.flowkeep, "cc", f"--use={counts}"]}
    outputs, rows = [], []
    for name, compiler in compilers.items():
        start = time.perf_counter()
        build = configure(tools, folder, compiler, "-O2 -w")
        make(build, "all-binutils", "all-gas")
        rows.append([name, f"{time.perf_counter() - start:.0f} s"])
        os.environ["FLOWKEEP_PROFILE"] = str(counts)
        if name == "generate":
            counts.unlink(missing_ok=True)
        outputs.append([use_tools(build, library, assembly) for library in (
            tools.build / "lib" / "libflowkeep_tracer.so", tools.plugin)])
        del os.environ["FLOWKEEP_PROFILE"]
        if outputs[-1] != outputs[0]:
            raise Failure(f"the tools of the '{name}' build differ")
    print_table("binutils gives the same output from each build",
                ["build", "configure and make"], rows)


def objdump(tools: Toolchain, folder: Path) -> Program:
    """All of objdump as one module, straight from the front end."""
    module, driver = folder / "objdump.bc", folder / "driver.o"
    if not module.exists():
        flags = "-O2 -w -flto -Xclang -disable-llvm-passes"
        build = configure(tools, folder, [tools.llvm("clang")], flags)
        make(build, "all-opcodes", "all-bfd", "configure-binutils")
        run(tools.llvm("clang"), *flags.split(), "-c",
            DRIVERS.parent / "Objdump.c", "-o", driver)
        make(build / "binutils", "objdump", "CPPFLAGS=-Dmain=objdumpMain",
             f"LDFLAGS=-fuse-ld=lld -Wl,--lto-O0,--lto-emit-llvm,{driver}")
        tools.opt("globaldce", build / "binutils" / "objdump", module)
    return Program(tools, module, folder)
