"""Run times, from rounds in which each program runs once."""

import os
import random
import shutil
import subprocess
import time
from math import comb
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import List, Sequence

from .tools import Word


def seconds_of(program: Path, commands: Sequence[Sequence[Word]]) -> float:
    """Runs a new copy on one processor. Where the system keeps a file's pages
    changes its time by as much as layout does, and would bias every round."""
    processor = {min(os.sched_getaffinity(0))}
    with TemporaryDirectory(dir=program.parent.parent) as folder:
        copy = shutil.copy(program, Path(folder, "program"))
        start = time.perf_counter()
        for arguments in commands:
            subprocess.run(
                [copy, *arguments], stdout=subprocess.DEVNULL, check=True,
                preexec_fn=lambda: os.sched_setaffinity(0, processor))
        return time.perf_counter() - start


def paired_ratios(programs: Sequence[Path], commands: Sequence[Sequence[Word]],
                  rounds: int) -> List[List[float]]:
    """For each program, its time as a ratio to the first's in each round. The
    order within a round is shuffled."""
    shuffler = random.Random(1)
    seconds = [[0.0] * rounds for _ in programs]
    for turn in range(rounds):
        for index in shuffler.sample(range(len(programs)), len(programs)):
            seconds[index][turn] = seconds_of(programs[index], commands)
    return [[a / b for a, b in zip(own, seconds[0])] for own in seconds]


def summarise(ratios: Sequence[float]) -> str:
    """The median, and its 95% interval by the sign test."""
    ordered, size = sorted(ratios), len(ratios)
    outside = 0
    while sum(comb(size, k) for k in range(outside + 2)) / 2 ** size <= 0.025:
        outside += 1
    return (f"{median(ordered):.3f} ({ordered[outside]:.3f} to "
            f"{ordered[-1 - outside]:.3f})")
