"""Shapes of input on which a compile's cost could outgrow its job. Each is
measured at a usual size and at ten times that, beside a baseline."""

from pathlib import Path
from typing import Callable, List, Sequence, Tuple

from .cost import compare
from .table import print_table
from .tools import Toolchain, Word, run

Pair = Tuple[Sequence[Word], Sequence[Word]]
"""The baseline's command, and FlowKeep's."""

RANDOM = """volatile unsigned sink;
static unsigned seed = 7;
static unsigned draw(void) { return (seed = seed * 69069 + 1) >> 12; }
"""


def under_the_flag(tools: Toolchain, source: Path, text: str) -> Pair:
    source.write_text(text)
    program, raw, merged = map(source.with_suffix,
                               (".exe", ".profraw", ".profdata"))
    run(tools.llvm("clang"), "-O2", "-fprofile-generate", source, "-o",
        program)
    run(program, env={"LLVM_PROFILE_FILE": raw})
    run(tools.llvm("llvm-profdata"), "merge", raw, "-o", merged)
    stock: List[Word] = [tools.llvm("clang"), "-O2", f"-fprofile-use={merged}",
                         "-c", source, "-o", source.with_suffix(".o")]
    return stock, [*stock, f"-fpass-plugin={tools.plugin}"]


def interpreter(tools: Toolchain, folder: Path, opcodes: int) -> Pair:
    """Each handler jumps to the next through a table of labels."""
    labels = ", ".join(f"&&op{op}" for op in range(opcodes))
    handlers = "".join(
        f"op{op}: acc = acc * {2 * op + 5} + 1;\n"
        f"  if (acc >> {op % 11 + 4} & 1) sink = {op}; else acc ^= sink;\n"
        "  goto *labels[*next++];\n" for op in range(opcodes))
    return under_the_flag(tools, folder / f"interpreter{opcodes}.c", f"""
{RANDOM}
enum {{ Length = 200000 }};
static short program[Length + 1];
int main(void) {{
  static void *labels[] = {{{labels}, &&stop}};
  for (int i = 0; i != Length; ++i)
    program[i] = draw() % (1 + draw() % {opcodes});
  program[Length] = {opcodes};
  unsigned acc = 1;
  short *next = program;
  goto *labels[*next++];
{handlers}
stop:
  return 0;
}}""")


def switches(tools: Toolchain, folder: Path, cases: int) -> Pair:
    """Cases with a branch each, of which some run on into the next."""
    arms = "".join(
        f"  case {case}: sink = {case}; if (pick() % {case % 4 + 2}) pick();"
        f"{' break;' if case % 6 else ''}\n" for case in range(cases))
    body = (f"for (int i = 0; i != 20; ++i) switch (pick() % {cases + 2}) {{\n"
            f"{arms}}}")
    return under_the_flag(tools, folder / f"switches{cases}.c", f"""
{RANDOM}
__attribute__((noinline)) unsigned pick(void) {{ return draw(); }}
__attribute__((noinline)) void first(void) {{ {body} }}
__attribute__((noinline)) void second(void) {{ sink = 1; {body} }}
int main(void) {{ for (int i = 0; i != {cases}; ++i) first(), second(); }}""")


def large_profile(tools: Toolchain, folder: Path, functions: int) -> Pair:
    """A small file with a profile of its own, and with one that also has many
    other functions."""
    def cc(*flags: Word) -> List[Word]:
        return [tools.flowkeep, "cc", *flags]

    small, other = folder / "small.c", folder / "other.c"
    small.write_text(f"{RANDOM}int main(void) {{ while (draw() % 64) "
                     "if (draw() % 3) sink = 1; }")
    own, large = folder / "own.fkprof", folder / f"large{functions}.fkprof"
    own.unlink(missing_ok=True)
    run(*cc("-O2", "--generate=all", small, "-o", folder / "small"))
    run(folder / "small", env={"FLOWKEEP_PROFILE": own})

    names = [f"f{index}" for index in range(1000)]
    parts = [folder / f"other{index}.fkprof"
             for index in range(functions // len(names))]
    for part in (part for part in parts if not part.exists()):
        other.write_text(RANDOM + "".join(
            f"void {part.stem}{name}(void) {{ if (draw() % 2) sink = 1; }}\n"
            for name in names) + "int main(void) {" + "".join(
            f"{part.stem}{name}();" for name in names) + "}")
        run(*cc("--generate=all", other, "-o", folder / "other"))
        run(folder / "other", env={"FLOWKEEP_PROFILE": part})
    run(tools.flowkeep, "merge", "--other-builds", own, *parts, "-o",
        large)
    return (cc("-O2", f"--use={own}", "-c", small, "-o", folder / "small.o"),
            cc("-O2", f"--use={large}", "-c", small, "-o", folder / "small.o"))


def text_profile(tools: Toolchain, folder: Path, edges: int) -> Pair:
    """The edges into one block, given by their number and by their target."""
    module = folder / f"join{edges}.ll"
    module.write_text("define void @f(i32 %x) {\n" + "".join(
        f"t{i}:\n  %is{i} = icmp eq i32 %x, {i}\n"
        f"  br i1 %is{i}, label %join, label %t{i + 1}\n"
        for i in range(edges))
        + f"t{edges}:\n  ret void\njoin:\n  ret void\n}}\n")

    def loading(line: str) -> List[Word]:
        counts = module.with_suffix(f".{line.split()[0]}.txt")
        counts.write_text(f"function f\nentry {2 * edges}\n"
                          + "".join(map(line.format, range(edges))))
        return [tools.flowkeep, "opt", "-passes=profile-load", module,
                f"-flowkeep-profile={counts}", "-disable-output"]

    return loading("successor t{} 0 2\n"), loading("edge t{} -> join 2\n")


SHAPES: List[Tuple[str, Callable[[Toolchain, Path, int], Pair], int, str]] = [
    ("threaded interpreter, to stock", interpreter, 110, "opcodes"),
    ("switches, to stock", switches, 300, "cases"),
    ("small file with a large profile, to its own", large_profile, 50_000,
     "functions"),
    ("text profile of edges, to successors", text_profile, 2000, "edges"),
]


def report_growth(tools: Toolchain, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for name, prepare, usual, unit in SHAPES:
        for size in usual, 10 * usual:
            (base, base_memory), (own, memory) = compare(
                prepare(tools, folder, size), 5)
            rows.append([name, f"{size:,} {unit}", f"{base:.2f} s",
                         f"{own / base:.2f}", f"{memory / base_memory:.2f}"])
    print_table("Cost of a compile, as a ratio to its baseline",
                ["shape", "size", "baseline", "time", "memory"], rows)
