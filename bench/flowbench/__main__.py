"""The command line of bench/run."""

import argparse
import sys
from pathlib import Path
from typing import Callable, Dict, List, Sequence

from . import (aarch64, accuracy, audit, backend, binutils, cc1, collection,
               corpus, correlation, cost, csmith, dropin, evidence, growth,
               paths, placement, planted, plugin, replay, stress, sweep,
               tenfold, tracing, viewing)
from .tools import Failure, Toolchain

ON_CORPUS: Dict[str, Callable[[Sequence[corpus.Program]], None]] = {
    "accuracy": accuracy.report_accuracy,
    "profdata": accuracy.report_profdata,
    "drop-in": dropin.report_corpus,
    "keeping": accuracy.report_keeping,
    "exactness": accuracy.report_exactness,
    "evidence": evidence.report_evidence,
    "trimming": evidence.report_trimming,
    "export": collection.report_export,
    "evidence-cost": evidence.report_evidence_cost,
    "audit": audit.report_audit,
    "audit-kept": audit.report_audit_kept,
    "paths": paths.report_paths,
    "replay": replay.report_replay,
    "overhead": collection.report_overhead,
    "use": collection.report_use,
    "stale": collection.report_stale,
    "reconstruction": accuracy.report_reconstruction,
    "layout": accuracy.report_layout,
    "placement": placement.report_placement,
    "backend": backend.report_backend,
    "correlation": correlation.report_correlation,
    "tracing": tracing.report_tracing,
    "trace-truth": tracing.report_trace_truth,
    "aarch64": aarch64.report_aarch64,
    "cost": cost.report_cost,
    "keeping-cost": cost.report_keeping_cost,
    "placement-cost": cost.report_placement_cost,
    "tenfold": tenfold.report_tenfold,
}
USUAL = [*ON_CORPUS, "scaling", "placement-scaling", "large", "many",
         "objdump", "planted"]
ON_REQUEST = ["csmith", "csmith-traced", "csmith-aarch64", "stress",
              "binutils", "sweep", "cc1", "viewing", "proofs", "plugin"]


def names(held_out: bool) -> List[str]:
    return [source.stem for source in corpus.sources(held_out)]


def profile_names(text: str) -> List[str]:
    chosen = text.split(",")
    for name in chosen:
        if name not in evidence.PROFILES:
            raise argparse.ArgumentTypeError(f"unknown profile '{name}'")
    return [name for name in evidence.PROFILES if name in chosen]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run", description="Measures FlowKeep beside stock LLVM.")
    parser.add_argument(
        "parts", nargs="*", metavar="PART",
        help=f"any of {', '.join(USUAL)} (the default is all), "
        f"or {' or '.join(ON_REQUEST)}")
    parser.add_argument("--build", type=Path, required=True,
                        help=argparse.SUPPRESS)
    parser.add_argument("--work", type=Path,
                        help="the folder for what is built along the way")
    parser.add_argument("--held-out", action="store_true",
                        help="use the programs that nothing was tuned on, in "
                        "place of the corpus")
    parser.add_argument(
        "--only", action="append", metavar="PROGRAM",
        help=f"use this program: one of {', '.join(names(False))}, or with "
        f"--held-out one of {', '.join(names(True))}")
    parser.add_argument(
        "--kinds", type=profile_names, default=list(evidence.PROFILES),
        metavar="NAME,...", help="the profiles that evidence measures, among "
        f"{', '.join(evidence.PROFILES)} (the default is each)")
    parser.add_argument("--folder", type=Path, action="append",
                        help="the modules for drop-in, programs for sweep, or "
                        "lit tests for proofs")
    parser.add_argument("--pass", action="append", dest="passes", default=[],
                        metavar="NAME", help="sweep only this pass")
    parser.add_argument("--plugin", type=Path,
                        help="your own pass plugin, for part plugin")
    parser.add_argument("--pipeline", metavar="PASSES",
                        help="the passes to run with it (default<O2>)")
    parser.add_argument("--stock-pipeline", metavar="PASSES",
                        help="the passes to compare those with (the same "
                        "default, or with --pipeline none)")
    parser.add_argument("--variant", action="append", dest="variants",
                        choices=cc1.VARIANTS,
                        help="build cc1 only in this way, beside stock PGO")
    parser.add_argument("--programs", type=int,
                        help="how many random programs (2000, or 200 traced)")
    parser.add_argument("--seed", type=int, default=1,
                        help="the first random seed")
    parser.add_argument("--verify-each-edit", action="store_true",
                        help="check Csmith programs after every edit")
    arguments = parser.parse_args()
    if arguments.plugin and not arguments.parts:
        arguments.parts = ["plugin"]
    if "plugin" in arguments.parts and not arguments.plugin:
        parser.error("part 'plugin' needs --plugin")
    for part in arguments.parts:
        if part not in USUAL + ON_REQUEST:
            parser.error(f"unknown part '{part}'")
        if arguments.held_out and part not in [*ON_CORPUS, "plugin"]:
            parser.error(f"part '{part}' does not run on the held-out set")
    if "proofs" in arguments.parts and not arguments.folder:
        parser.error("part 'proofs' needs --folder")
    known = names(arguments.held_out)
    for name in arguments.only or []:
        if name not in known:
            parser.error(f"'{name}' is not one of {', '.join(known)}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    tools = Toolchain(arguments.build.resolve())
    work = (arguments.work or tools.build / "bench" / "work").resolve()
    programs = [corpus.Program(tools, source, work / source.stem)
                for source in corpus.sources(arguments.held_out)
                if not arguments.only or source.stem in arguments.only]
    usual = list(ON_CORPUS) if arguments.held_out else USUAL
    try:
        for part in arguments.parts or usual:
            if part == "evidence":
                evidence.report_evidence(programs, arguments.kinds)
            elif part == "scaling":
                cost.report_scaling(tools, work / part)
                growth.report_growth(tools, work / part)
            elif part == "cc1":
                cc1.report_cc1(cc1.Builds(tools, work / part),
                               arguments.variants or cc1.VARIANTS)
            elif part == "viewing":
                viewing.report_viewing(cc1.Builds(tools, work / "cc1"))
            elif part == "drop-in" and arguments.folder:
                dropin.report_folders(tools, arguments.folder)
            elif part == "plugin":
                plugin.report_plugin(programs, arguments.plugin,
                                     arguments.pipeline,
                                     arguments.stock_pipeline)
            elif part == "planted":
                planted.report_planted(tools, work / part)
            elif part == "proofs":
                planted.report_proofs(tools, arguments.folder)
            elif part == "sweep":
                sweep.report_sweep(tools, work / part, arguments.folder,
                                   arguments.passes)
            elif part == "placement-scaling":
                cost.report_placement_scaling(tools, work / part)
            elif part == "objdump":
                placement.report_placement(
                    [binutils.objdump(tools, work / part)])
            elif part == "binutils":
                binutils.report_binutils(tools, work / part)
            elif part == "large":
                collection.report_large(tools, work / part)
            elif part == "many":
                collection.report_many(tools, work / part)
            elif part == "csmith":
                csmith.report_csmith(tools, work / part, arguments.seed,
                                     arguments.programs or 2000,
                                     arguments.verify_each_edit)
            elif part == "stress":
                stress.report_stress(tools, work / part, arguments.seed,
                                     arguments.programs or 2000)
            elif part == "csmith-aarch64":
                aarch64.report_csmith(tools, work / part, arguments.seed,
                                      arguments.programs or 200)
            elif part == "csmith-traced":
                csmith.report_traced(tools, work / part, arguments.seed,
                                     arguments.programs or 200)
            else:
                ON_CORPUS[part](programs)
    except Failure as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
