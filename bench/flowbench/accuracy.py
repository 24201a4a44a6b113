"""How true the profile is after the main job, and how the parts compare."""

from pathlib import Path
from statistics import mean
from typing import Callable, Dict, List, Sequence

from .corpus import WORKLOADS, Program
from .table import print_table
from .tools import PIPELINE, Accuracy, Failure

# In percent, after the main job.
MAX_MISDIRECTED = 0.1


def measure(program: Program, module: Path) -> Dict[str, Accuracy]:
    return {workload: program.tools.judge(module, truth)
            for workload, truth in program.truths(module).items()}


def figures(results: Sequence[Accuracy]) -> List[str]:
    return [f"{mean(r.misdirected for r in results):.3f}%",
            f"{mean(r.off for r in results):.2f}%",
            f"{mean(r.overlap for r in results):.2f}%",
            str(sum(r.without_weights for r in results))]


def compare(title: str, programs: Sequence[Program],
            build: Callable[[Program, bool], Path]) -> List[Accuracy]:
    """Prints stock beside FlowKeep. Returns FlowKeep's training results."""
    sides = {"stock": False, "FlowKeep": True}
    results = {side: [measure(p, build(p, ours)) for p in programs]
               for side, ours in sides.items()}
    for workload in WORKLOADS:
        rows = [[program.name, side, *figures([results[side][i][workload]])]
                for i, program in enumerate(programs) for side in sides]
        rows += [["all", side, *figures([r[workload] for r in results[side]])]
                 for side in sides]
        print_table(f"{title}, on the '{workload}' input",
                    ["program", "pipeline", "misdirected", "off", "overlap",
                     "no weights"], rows)
    return [result["train"] for result in results["FlowKeep"]]


def exact_share(result: Accuracy) -> float:
    """In percent of the branches that ran."""
    return 100 * result.exact / result.branches


def report_labels(title: str, programs: Sequence[Program],
                  results: Sequence[Accuracy]) -> None:
    print_table(
        title, ["program", "branches that ran", "exact", "false exact"],
        [[p.name, str(r.branches), f"{exact_share(r):.1f}%",
          str(len(r.false_exact))] for p, r in zip(programs, results)])
    false_exact = [fault for r in results for fault in r.false_exact]
    if false_exact:
        raise Failure("\n".join(false_exact[:20]))


def report_accuracy(programs: Sequence[Program]) -> None:
    trained = compare("After the main job", programs,
                      lambda p, ours: p.flowkeep if ours else p.stock)
    report_labels("Labels after the main job", programs, trained)


def report_profdata(programs: Sequence[Program]) -> None:
    rows = []
    faults: List[str] = []
    for p in programs:
        for level in ("-O1", "-O2", "-O3"):
            found = measure(p, p.tools.opt(
                PIPELINE + ",profile-verify", p.front_end_at(level),
                p.path("main.bc"),
                f"-flowkeep-profile={p.clang_profile_at(level)}"))["train"]
            rows.append([p.name, level, *figures([found]), str(found.branches),
                         f"{exact_share(found):.1f}%",
                         str(len(found.false_exact))])
            faults += found.false_exact
            if found.misdirected > MAX_MISDIRECTED:
                faults.append(f"{p.name}: too much is misdirected at {level}")
    print_table("After the main job on front-end IR, from clang's .profdata",
                ["program", "trained at", "misdirected", "off", "overlap",
                 "no weights", "branches that ran", "exact", "false exact"],
                rows)
    if faults:
        raise Failure("\n".join(faults[:20]))


def report_keeping(programs: Sequence[Program]) -> None:
    trained = compare("After clang -O2 -fprofile-use", programs,
                      Program.pgo_module)
    report_labels("Labels after clang -O2", programs, trained)


def report_exactness(programs: Sequence[Program]) -> None:
    for level in ("O2", "O3"):
        modules = [p.tools.keep(level, p.module, p.fkprof) for p in programs]
        report_labels(f"Labels after default<{level}>, from a .fkprof",
                      programs, [measure(p, module)["train"] for p, module
                                 in zip(programs, modules)])


def report_reconstruction(programs: Sequence[Program]) -> None:
    rows = []
    for program in programs:
        found = program.tools.baselines("reconstruct", program.stock_annotated)
        if found["flowkeep"]["falsely_proved"]:
            raise Failure(f"{program.name}: a proved count is wrong")
        rows.append([
            program.name,
            *(f"{found[m]['right']:.1f}%" for m in ("profi", "flowkeep")),
            *(f"{found[m]['proved']:.1f}%"
              for m in ("without_z3", "flowkeep")),
            *(f"{found[m]['overlap']:.2f}%" for m in ("profi", "flowkeep"))])
    print_table(
        "Reconstruction, with the weights of three branches in ten removed",
        ["program", "right: profi", "right: FlowKeep", "proved without Z3",
         "proved", "overlap: profi", "overlap: FlowKeep"], rows)


def report_layout(programs: Sequence[Program]) -> None:
    rows = []
    for program in programs:
        found = program.tools.baselines("layout", program.flowkeep)
        if found["flowkeep"] < found["pettis_hansen"]:
            raise Failure(f"{program.name}: the order is below Pettis-Hansen")
        rows.append([
            program.name, f"{found['pettis_hansen']:.4f}",
            f"{found['flowkeep']:.4f}",
            *(str(found[key]) for key in ("functions", "better", "worse"))])
    print_table("Ext-TSP score, as a ratio to computeExtTspLayout's",
                ["program", "Pettis-Hansen", "default", "functions", "better",
                 "worse"], rows)
