"""Runs each case of process.c, and checks the walks in its trace."""

import os
from collections import defaultdict
from itertools import groupby
from pathlib import Path

from flowbench.tools import Toolchain, run
from flowbench.tracing import rows

tools = Toolchain(Path(os.environ["FLOWKEEP_BUILD"]))


def steps(trace):
    return [(int(thread), function, int(address, 16) % 1024)
            for thread, way, address, size, _, _, function, *_
            in rows(tools, Path(trace)) if (way, size) == ("W", "1")]


def walks(trace="app.fktrace", only=None):
    cells = defaultdict(list)
    for thread, function, cell in steps(trace):
        if only in (None, function):
            cells[thread, function].append(cell)
    for own in cells.values():
        assert own == [step % 1024 for step in range(len(own))]
    return {key: len(own) for key, own in cells.items()}


run("./app", "threads")
assert list(walks().values()) == [50000] * 4

in_main = int(run("./app", "signals"))
assert walks() == {(1, "inMain"): in_main, (1, "inHandler"): 200030}

run("./app", "jumps")
assert walks(only="inHandler") == {(1, "inHandler"): 50000}

run("./app", "child")
[child] = Path().glob("app.*.fktrace")
assert walks() == {(1, "inMain"): 1029}
assert walks(child) == {(1, "inMain"): 30000}
child.unlink()

run("./app", "raw")
assert walks() == {(1, "inMain"): 5}
assert tools.json("trace", "app.fktrace")["ending"] == "complete"
next(Path().glob("app.*.fktrace")).unlink()

run("./app", "again")
[child] = Path().glob("app.*.fktrace")
assert walks() == {(1, "inMain"): 1024}
assert walks(child) == {(1, "inMain"): 7}
child.unlink()

run("./app", "library")
assert [(name, len(list(own))) for name, own in groupby(
    function for _, function, _ in steps("app.fktrace"))] == [
        ("inMain", 1), ("inLibrary", 1024)] * 2
