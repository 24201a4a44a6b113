"""Profiles from `flowkeep cc`: their cost, their worth, and their life."""

import json
import os
import shutil
from pathlib import Path
from statistics import geometric_mean, mean
from typing import List, Sequence

from .callgrind import simulate
from .corpus import FLAGS, WORKLOADS, Program
from .cost import compare
from .table import print_table
from .tools import Toolchain, Word, profile, run

KINDS = ["edges", "contexts", "trips", "paths", "values", "all"]


def ratio_rows(programs: Sequence[Program],
               ratios: Sequence[Sequence[float]]) -> List[List[str]]:
    overall = [geometric_mean(column) for column in zip(*ratios)]
    names = [program.name for program in programs] + ["all"]
    return [[name, *(f"{ratio:.3f}" for ratio in row)]
            for name, row in zip(names, [*ratios, overall])]


def report_overhead(programs: Sequence[Program]) -> None:
    ratios = []
    for p in programs:
        # Both sides add each run to one file.
        os.environ["LLVM_PROFILE_FILE"] = str(p.path("timed-%m.profraw"))
        commands: List[List[Word]] = [
            ["/usr/bin/env", p.build("timed", "-fprofile-generate"), "train"]]
        for kind in KINDS:
            counts = p.path(f"timed-{kind}.fkprof")
            counts.unlink(missing_ok=True)
            commands.append(["/usr/bin/env", f"FLOWKEEP_PROFILE={counts}",
                             p.generating(kind), "train"])
        stock, *ours = compare(commands, 41)
        ratios.append([time / stock[0] for time, _ in ours])
    print_table("Run time, as a ratio to -fprofile-generate",
                ["program", *KINDS], ratio_rows(programs, ratios))


def report_use(programs: Sequence[Program]) -> None:
    ratios = []
    for p in programs:
        stock = p.build("stock", f"-fprofile-use={p.clang_profile}")
        ours = p.build("used", f"--use={p.trained('edges,values')}", ours=True)
        ratios.append([simulate(ours, [w]).instructions
                       / simulate(stock, [w]).instructions for w in WORKLOADS])
    print_table("Executed instructions with --use, as a ratio to "
                "-fprofile-use", ["program", *WORKLOADS],
                ratio_rows(programs, ratios))


def report_export(programs: Sequence[Program]) -> None:
    rows = []
    for p in programs:
        exported = p.path("exported.profdata")
        run(p.tools.flowkeep, "convert", p.trained("values"), "-o", exported)
        fit = json.loads(run(p.tools.flowkeep, "check", "--json",
                             f"--profile={exported}", "--", *FLAGS, p.source))
        overlap = json.loads(run(p.tools.flowkeep, "diff", "--json", exported,
                                 p.clang_profile))
        rows.append([p.name, f"{fit['fits']:.3f}%",
                     f"{overlap['overlap']:.3f}%"])
    print_table("An exported .profdata",
                ["program", "weight that fits", "overlap with clang's"], rows)


def report_stale(programs: Sequence[Program]) -> None:
    overlaps = []
    for p in programs:
        edited = p.tools.opt("bench-edit", p.module, p.path("edited.bc"),
                             p.tools.bench_passes)
        stock = p.tools.opt(
            "pgo-instr-use", edited, p.path("edited-stock.bc"),
            f"-pgo-test-profile-file={p.module_profdata}", quiet=False)
        ours = p.tools.opt("profile-load", edited, p.path("edited-ours.bc"),
                           f"-flowkeep-profile={p.fkprof}", quiet=False)
        overlaps.append([p.tools.judge(m, p.truths(m)["train"]).overlap
                         for m in (stock, ours)])
    overlaps.append([mean(column) for column in zip(*overlaps)])
    print_table("Overlap after edits to one function in ten",
                ["program", "stock", "FlowKeep"],
                [[name, *(f"{o:.2f}%" for o in row)] for name, row
                 in zip([p.name for p in programs] + ["all"], overlaps)])


def many_paths(tools: Toolchain, folder: Path, calls: int) -> Path:
    """A profile with a different path for each call."""
    source, program = folder / "paths.c", folder / f"paths{calls}"
    tests = "".join(f"if (n >> {bit} & 1) sink = {bit};" for bit in range(24))
    source.write_text(
        "volatile int sink;"
        f"__attribute__((noinline)) void walk(int n) {{ {tests} }}"
        f"int main(void) {{ for (int n = 0; n < {calls}; ++n)"
        "for (int again = n % 65521 ? 0 : n % 7; again >= 0; --again)"
        "walk(n); }")
    run(tools.flowkeep, "cc", "--generate=paths", "-O2", source, "-o", program)
    return profile(program)[0]


def report_large(tools: Toolchain, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    huge, small = (many_paths(tools, folder, n) for n in (10_000_000, 10_000))
    merge: List[Word] = [tools.flowkeep, "merge", "-o", folder / "sum.fkprof"]
    commands: List[List[Word]] = [
        [tools.flowkeep, "--version"],
        [tools.flowkeep, "paths", "--top=100", huge],
        [tools.flowkeep, "show", huge],
        merge + [small] * 10, merge + [small] * 1000]
    names = ["starting flowkeep", "the top 100 of ten million paths",
             "reading them all", "merging 10 profiles", "merging 1,000"]
    print_table("Large profiles", ["job", "time", "memory"],
                [[name, f"{time:.3f} s", f"{memory:.0f} MB"] for name,
                 (time, memory) in zip(names, compare(commands, 3))])
    huge.unlink()


LIBRARY = """static volatile int sink;
static void one(int i) { if (i % 3) sink++; }
static void (*volatile call)(int) = one;
void entry(int i) { call(i); }"""
HOST = """#include <dlfcn.h>
int main(int c, char **v) { for (int i = 1; i < c; i++)
  ((void (*)(int))dlsym(dlopen(v[i], RTLD_NOW), "entry"))(i); }"""
RANDOM_PATHS = ("""#include <stdlib.h>
volatile int sink;
__attribute__((noinline)) void walk(long n) {""" + "".join(
    f"if (n >> {bit} & 1) sink = {bit};" for bit in range(30)) + """}
int main(int c, char **v) { srandom(atoi(v[1]));
  for (int i = 0; i < 1000; i++) walk(random()); }""")


def with_libraries(folder: Path, compiler: Sequence[Word],
                   number: int) -> List[Word]:
    """The command of a program that loads that many counted libraries."""
    folder.mkdir(exist_ok=True)
    for name, text, kind in (("0.so", LIBRARY, "-shared"),
                             ("app", HOST, "-pie")):
        (folder / "source.c").write_text(text)
        run(*compiler, "-O2", "-fPIC", kind, folder / "source.c", "-o",
            folder / name)
    return ["/usr/bin/env", "-C", folder, "./app",
            *(shutil.copy(folder / "0.so", folder / f"{n + 1}.so")
              for n in range(number))]


def report_many(tools: Toolchain, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    ours: List[Word] = [tools.flowkeep, "cc", "--generate=all"]
    stock: List[Word] = [tools.llvm("clang"), "-fprofile-generate"]
    (folder / "paths.c").write_text(RANDOM_PATHS)
    run(*ours, "-O2", folder / "paths.c", "-o", folder / "paths")
    runs = [profile(folder / "paths", str(n))[0] for n in range(5000)]
    merge: List[Word] = [tools.flowkeep, "merge", "-o", folder / "sum.fkprof"]
    jobs = [with_libraries(folder / f"{index}-{number}", compiler, number)
            for index, compiler in enumerate([ours, stock])
            for number in (50, 500)]
    jobs += [[*merge, *runs[:number]] for number in (500, 5000)]
    times = [time for time, _ in compare(jobs, 5)]
    print_table(
        "Ten times as many", ["job", "time", "to a tenth as many"],
        [[name, f"{large:.3f} s", f"{large / small:.1f}"]
         for name, small, large in zip(
             ["a run with 500 libraries", "the same, -fprofile-generate",
              "merging 5,000 profiles"], times[::2], times[1::2])])
