"""What the back end does to counts that were true at the end of the IR."""

import json
from bisect import bisect_right
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path
from statistics import mean
from typing import Any, Dict, Iterator, List, Sequence, Tuple

from .callgrind import Simulation, simulate
from .corpus import Program
from .table import print_table
from .tools import Word, profile, run

# Each row turns one more stage on.
STAGES: Dict[str, List[str]] = {
    "switch lowering and selects": [],
    "splitting of and, or": ["-jump-is-expensive"],
    "CodeGenPrepare": ["-disable-cgp"],
    "branch folding": ["-disable-branch-fold", "-enable-tail-merge=false"],
    "tail duplication": ["-disable-early-taildup", "-disable-tail-duplicate",
                         "-tail-dup-placement=false"],
}


def branches(function: Any,
             ran: Simulation) -> Iterator[Tuple[int, Dict[int, float]]]:
    """The start of each block with several successors, and the weight claimed
    for the address that each leads to."""
    blocks = {block["ID"]: (part["Base Address"] + block["Offset"], block)
              for part in function["BB Ranges"]
              for block in part["BB Entries"]}
    for (start, block), facts in zip(
            blocks.values(), function["PGO analyses"]["PGO BB entries"]):
        claimed: Dict[int, float] = defaultdict(float)
        for target in facts["Successors"]:
            target, properties = blocks[target["ID"]]
            if not properties["IsEHPad"]:
                claimed[target] += target["Probability"]
        if len(claimed) > 1 and block["Size"] and start in ran.executions:
            yield start, claimed


def misdirected(p: Program, binary: Path) -> float:
    ran = simulate(binary, ["train"])
    p.check_output("train", ran.output, binary)
    functions = [entry["Function"] for entry in json.loads(run(
        p.tools.llvm("llvm-readobj"), "--bb-addr-map",
        "--elf-output-style=JSON", binary))[0]["BBAddrMap"]]
    starts = sorted(part["Base Address"] + block["Offset"] for f in functions
                    for part in f["BB Ranges"] for block in part["BB Entries"])
    jumps: Dict[int, Counter[int]] = defaultdict(Counter)
    for (source, target), count in ran.jumps.items():
        jumps[starts[bisect_right(starts, source) - 1]][target] += count

    wrong = total = 0.0
    for function in functions:
        for start, claimed in branches(function, ran):
            truth = Counter({to: jumps[start][to] for to in claimed})
            following = bisect_right(starts, start)
            if following < len(starts) and starts[following] in claimed:
                truth[starts[following]] += max(
                    ran.executions[start] - jumps[start].total(), 0)
            runs, whole = truth.total(), sum(claimed.values()) or 1
            wrong += sum(abs(claimed[target] / whole * runs - truth[target])
                         for target in claimed) / 2
            total += runs
    return 100 * wrong / total


def measure(p: Program) -> List[float]:
    optimised = p.pgo_module(keep=True)
    counts, _ = profile(p.tools.instrument(optimised), "train")
    module = p.tools.opt("profile-load", optimised, p.path("true.bc"),
                         f"-flowkeep-profile={counts}")

    def build(options: Sequence[str], *flags: Word) -> float:
        return misdirected(p, p.tools.link(
            module, "-fbasic-block-address-map", *flags,
            *(word for option in ["-pgo-analysis-map=br-prob", *options]
              for word in ("-mllvm", option)), level="-O2"))

    off = list(STAGES.values())
    return [*(build([flag for own in off[index + 1:] for flag in own])
              for index in range(len(off))),
            build(["-flowkeep-place=false", "-flowkeep-repair-lowering"],
                  f"-fpass-plugin={p.tools.plugin}")]


def report_backend(programs: Sequence[Program]) -> None:
    with ThreadPoolExecutor(cpu_count()) as pool:
        results = list(pool.map(measure, programs))
    print_table("Misdirected machine branches, from true counts on the IR",
                ["with", *(p.name for p in programs), "all"],
                [[name, *(f"{value:.2f}%" for value in [*own, mean(own)])]
                 for name, own in zip([*STAGES, "FlowKeep's repair"],
                                      zip(*results))])
