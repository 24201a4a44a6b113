"""The most that cloning hot paths could save in taken branches.

A branch is taken at least as often as it goes to any but its usual successor.
If it were cloned for each history of blocks that leads to it, each clone could
have another usual successor. The difference is an upper bound: it charges
nothing for the jumps that lead out of the clones, or for their size."""

from collections import Counter, defaultdict
from typing import Any, Dict, List, Sequence, Tuple

from .callgrind import simulate
from .corpus import Program
from .table import print_table
from .tools import profile

HISTORIES = [1, 2, 4]


def unusual_turns(paths: Sequence[Any], history: int) -> int:
    turns: Dict[Tuple[Any, ...], Counter[int]] = defaultdict(Counter)
    for path in paths:
        blocks = path["blocks"]
        for index, successor in enumerate(path["successors"]):
            leading = blocks[max(index - history, 0):index + 1]
            turns[path["function"], *leading][successor] += path["count"]
    return sum(own.total() - max(own.values()) for own in turns.values())


def measure(p: Program) -> List[float]:
    counts, _ = profile(p.tools.instrument(p.pgo_module(keep=True),
                                           "profile-gen<paths>"), "train")
    paths = p.tools.json("paths", "--top=all", counts)["paths"]
    taken = simulate(p.build("kept", *p.pgo_flags(True)), ["train"]).taken
    return [(unusual_turns(paths, 0) - unusual_turns(paths, history)) / taken
            for history in HISTORIES]


def report_correlation(programs: Sequence[Program]) -> None:
    print_table("The share of taken branches that cloning could save at most, "
                "by the blocks of history", ["program", *map(str, HISTORIES)],
                [[p.name, *(f"{share:.1%}" for share in measure(p))]
                 for p in programs])
