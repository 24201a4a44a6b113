"""What each kind of evidence buys at the end of -O2, and what it costs."""

from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path
from statistics import mean
from typing import Dict, List, Sequence

from .accuracy import exact_share, measure
from .collection import ratio_rows
from .corpus import FLAGS, WORKLOADS, Program
from .cost import compare
from .table import print_table
from .tools import Accuracy, Failure, Word, profile, run

KINDS = ["contexts", "trips", "paths", "values"]
PROFILES = {
    "edges": "edges", **{kind: kind for kind in KINDS},
    **{f"all-but-{kind}": ",".join(k for k in KINDS if k != kind)
       for kind in KINDS}, "all": "all"}
# The profiles whose share of exact counts is printed.
LABELLED = ["edges", "all"]


def use_command(p: Program, kinds: str, target: Path) -> List[Word]:
    return [p.tools.flowkeep, "cc", f"--use={p.trained(kinds)}", *FLAGS, "-c",
            p.source, "-o", target]


def judge(p: Program,
          profiles: Sequence[str]) -> Dict[str, Dict[str, Accuracy]]:
    module = p.path("evidence.bc")
    results = {"stock PGO": measure(p, p.pgo_module(keep=False))}
    run(*p.compile_command(module, f"-fprofile-use={p.second_profile}",
                           "-emit-llvm"))
    results["context-sensitive PGO"] = measure(p, module)
    for name in profiles:
        run(*use_command(p, PROFILES[name], module), "-emit-llvm")
        results[name] = measure(p, module)
        if false_exact := results[name]["train"].false_exact:
            raise Failure(f"{p.name}, {name}: " + "\n".join(false_exact[:20]))
    return results


def report_evidence(programs: Sequence[Program],
                    profiles: Sequence[str] = tuple(PROFILES)) -> None:
    with ThreadPoolExecutor(cpu_count()) as pool:
        results = list(pool.map(lambda p: judge(p, profiles), programs))
    print_table(
        "Misdirected and overlap at the end of -O2",
        ["profile", *(p.name for p in programs), "all", "overlap",
         "other input", "overlap"],
        [[name, *(f"{r[name]['train'].misdirected:.2f}%" for r in results),
          *(figure for w in WORKLOADS for figure in (
              f"{mean(r[name][w].misdirected for r in results):.2f}%",
              f"{mean(r[name][w].overlap for r in results):.1f}%"))]
         for name in results[0]])
    shares = {name: [exact_share(r[name]["train"]) for r in results]
              for name in LABELLED if name in profiles}
    if shares:
        print_table(
            "Exact at the end of -O2, of the branches that ran",
            ["profile", *(p.name for p in programs), "all"],
            [[name, *(f"{share:.1f}%" for share in (*own, mean(own)))]
             for name, own in shares.items()])


def trimming_row(p: Program) -> List[float]:
    """Size, misdirected and exact share: with every context, and trimmed."""
    row, module = [], p.path("trimming.bc")
    for keep_all in True, False:
        counts, _ = profile(p.generating("all"), "train", keep_all=keep_all)
        run(p.tools.flowkeep, "cc", f"--use={counts}", *FLAGS, "-c", p.source,
            "-emit-llvm", "-o", module)
        result = measure(p, module)["train"]
        if result.false_exact:
            raise Failure(f"{p.name}: " + "\n".join(result.false_exact[:20]))
        row += [counts.stat().st_size / p.clang_profile.stat().st_size,
                result.misdirected, exact_share(result)]
    return row


def report_trimming(programs: Sequence[Program]) -> None:
    with ThreadPoolExecutor(cpu_count()) as pool:
        rows = list(pool.map(trimming_row, programs))
    rows.append([mean(column) for column in zip(*rows)])
    print_table(
        "A profile with all evidence: its size as a ratio to the .profdata",
        ["program", "whole", "misdirected", "exact", "trimmed", "misdirected",
         "exact"],
        [[name, *(form.format(figure) for form, figure in
                  zip(["{:.1f}", "{:.3f}%", "{:.1f}%"] * 2, row))]
         for name, row in zip([p.name for p in programs] + ["all"], rows)])


def report_evidence_cost(programs: Sequence[Program]) -> None:
    ratios = []
    for p in programs:
        target = p.path("timed.o")
        stock, *ours = compare(
            [p.compile_command(target, *p.pgo_flags(keep=False)),
             *(use_command(p, kinds, target) for kinds in ("edges", "all"))],
            3)
        ratios.append([own[part] / stock[part]
                       for part in (0, 1) for own in ours])
    print_table("Compiling with --use, as a ratio to -fprofile-use",
                ["program", "time: edges", "all", "memory: edges", "all"],
                ratio_rows(programs, ratios))
