"""GNU binutils, from Debian's source package, through configure and make."""

import os
import shlex
import shutil
from pathlib import Path
from typing import Sequence

from .corpus import DRIVERS, Program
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
