"""replay.py SOURCE FOLDER: checks all counts against a trace of blocks."""

import sys
from pathlib import Path

from flowbench.replay import check_counts
from recount import prepare, tools

paths, instructions = check_counts(
    tools, prepare(*(Path(name).resolve() for name in sys.argv[1:])))
assert instructions > paths > 0
