"""replay.py SOURCE FOLDER [STATUS]: checks all counts against a trace."""

import sys
from pathlib import Path

from flowbench.replay import check_counts
from recount import prepare, tools

paths, instructions = check_counts(
    tools, prepare(*(Path(name).resolve() for name in sys.argv[1:3])),
    status=int(sys.argv[3]) if sys.argv[3:] else 0)
assert instructions > paths > 0
