"""Generated functions of any size, each a runnable module."""

from dataclasses import dataclass
from typing import Callable, Iterable


def module(body: Iterable[str], calls: int) -> str:
    """Wraps the blocks of `@f(i32 %x)`, from `%b0`, with a `main`."""
    blocks = "\n".join(body)
    return f"""
@sink = global i32 0
define i32 @f(i32 %x) {{
entry:
  br label %b0
{blocks}
}}
define i32 @main() {{
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call i32 @f(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, {calls}
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}}
"""


def test(name: str, i: int, below: int) -> str:
    """A condition that holds for `below` in 256 values of `%x`."""
    return (f"  %{name}m{i} = mul i32 %x, {2 * i + 3}\n"
            f"  %{name}a{i} = and i32 %{name}m{i}, 255\n"
            f"  %{name}{i} = icmp ult i32 %{name}a{i}, {below}")


def effect(i: int) -> str:
    return f"  store volatile i32 {i}, ptr @sink"


def mixed(blocks: int) -> str:
    """A row of diamonds, threadable joins and shared tests."""
    count = blocks // 10
    units = (f"""b{i}:
{test("c", i, 100)}
{test("d", i + 1, 60)}
  br i1 %c{i}, label %l{i}, label %r{i}
l{i}:
{effect(i)}
  br label %j{i}
r{i}:
  br label %j{i}
j{i}:
  %p{i} = phi i1 [ true, %l{i} ], [ %d{i + 1}, %r{i} ]
  br i1 %p{i}, label %s{i}, label %t{i}
s{i}:
{effect(i)}
{test("e", i + 2, 90)}
  br i1 %e{i + 2}, label %u{i}, label %t{i}
t{i}:
  %g{i} = icmp ult i32 %x, {i % 300}
  br i1 %g{i}, label %u{i}, label %v{i}
u{i}:
{effect(i)}
  br label %w{i}
v{i}:
  br label %w{i}
w{i}:
  br label %z{i}
z{i}:
  br label %b{i + 1}""" for i in range(count))
    return module([*units, f"b{count}:\n  ret i32 0"], 300)


def early_exits(blocks: int) -> str:
    """Checks that each may leave for one join with a phi."""
    count = blocks // 2
    units = (f"""b{i}:
{effect(i)}
  %c{i} = icmp eq i32 %x, {i * 7919 % count}
  br i1 %c{i}, label %leave{i}, label %b{i + 1}
leave{i}:
  ret i32 {i}""" for i in range(count))
    return module([*units, f"b{count}:\n  ret i32 0"], 500)


def triangles(blocks: int) -> str:
    """Conditional additions, which all fold into one block of selects."""
    count = blocks // 2
    units = (f"""b{i}:
  %v{i} = phi i32 {f"[ %v{i - 1}, %b{i - 1} ], [ %w{i - 1}, %a{i - 1} ]"
                   if i else "[ 0, %entry ]"}
{test("c", i, 100)}
  br i1 %c{i}, label %a{i}, label %b{i + 1}
a{i}:
  %w{i} = add i32 %v{i}, {i}
  br label %b{i + 1}""" for i in range(count))
    return module([*units, f"b{count}:\n  ret i32 %v{count - 1}"], 300)


def switch(cases: int) -> str:
    """Cases with work, empty ones, and ones that go where the default does."""
    labels = " ".join(f"i32 {2 * i}, label %c{i}" for i in range(cases))
    arms = (f"c{i}:\n{effect(i) if i % 3 == 0 else ''}\n  br label %join"
            for i in range(cases))
    values = ", ".join(f"[ {i % 2 * i}, %c{i} ]" for i in range(cases))
    return module([
        f"b0:\n  switch i32 %x, label %join [ {labels} ]", *arms,
        f"join:\n  %r = phi i32 [ 0, %b0 ], {values}\n  ret i32 %r"],
        2 * cases)


@dataclass(frozen=True)
class Shape:
    name: str
    generate: Callable[[int], str]
    size: int
    unit: str


SHAPES = [Shape("mixed", mixed, 100_000, "blocks"),
          # LLVM's simplifycfg takes quadratic time on this one.
          Shape("exits", early_exits, 20_000, "blocks"),
          Shape("triangles", triangles, 100_000, "blocks"),
          Shape("switch", switch, 10_000, "cases")]
