"""A user's own pass plugin on the corpus, beside stock LLVM."""

from pathlib import Path
from typing import List, Optional, Sequence

from .accuracy import figures, measure
from .corpus import WORKLOADS, Program
from .table import print_table
from .tools import Failure, Word

WHOLE = "default<O2>"


def report_plugin(programs: Sequence[Program], plugin: Path,
                  pipeline: Optional[str], stock: Optional[str]) -> None:
    """Without a pipeline, the plugin adds its own passes to -O2."""
    load = f"-load-pass-plugin={plugin.resolve()}"
    sides: List[tuple[str, str, List[Word]]] = [
        ("stock", stock or ("verify" if pipeline else WHOLE), []),
        ("your plugin", pipeline or WHOLE, [load]),
        ("yours, tracked", pipeline or WHOLE, [load, "-flowkeep-keep"])]
    results = [[measure(p, p.tools.opt(passes, p.loaded, p.path("plugin.bc"),
                                       *flags, quiet=False))
                for _, passes, flags in sides] for p in programs]
    for workload in WORKLOADS:
        rows = [[p.name, side[0], *figures([result[workload]])]
                for p, own in zip(programs, results)
                for side, result in zip(sides, own)]
        rows += [["all", side[0], *figures([r[workload] for r in column])]
                 for side, column in zip(sides, zip(*results))]
        print_table(f"{plugin.name}, on the '{workload}' input",
                    ["program", "pipeline", "misdirected", "off", "overlap",
                     "no weights"], rows)
    faults = [fault for own in results for result in own
              for fault in result["train"].false_exact]
    if faults:
        raise Failure("\n".join(faults[:20]))
