"""How true the profile is after the main job, and how the parts compare."""

from statistics import mean
from typing import Dict, List, Sequence

from .corpus import WORKLOADS, Program
from .table import print_table
from .tools import Accuracy, Failure


def measure(program: Program, side: str) -> Dict[str, Accuracy]:
    module = program.flowkeep if side == "FlowKeep" else program.stock
    return {workload: program.tools.judge(module, truth)
            for workload, truth in program.truths(module).items()}


def figures(results: Sequence[Accuracy]) -> List[str]:
    return [f"{mean(r.misdirected for r in results):.3f}%",
            f"{mean(r.off for r in results):.2f}%",
            f"{mean(r.overlap for r in results):.2f}%",
            str(sum(r.without_weights for r in results))]


def report_accuracy(programs: Sequence[Program]) -> None:
    sides = ["stock", "FlowKeep"]
    results = {side: [measure(p, side) for p in programs] for side in sides}
    for workload in WORKLOADS:
        rows = [[program.name, side, *figures([results[side][i][workload]])]
                for i, program in enumerate(programs) for side in sides]
        rows += [["all", side, *figures([r[workload] for r in results[side]])]
                 for side in sides]
        print_table(f"Accuracy on the '{workload}' input",
                    ["program", "pipeline", "misdirected", "off", "overlap",
                     "no weights"], rows)

    trained = [result["train"] for result in results["FlowKeep"]]
    print_table(
        "Blocks and exact labels",
        ["program", "blocks before", "stock", "FlowKeep", "branches that ran",
         "exact", "false exact"],
        [[p.name, *(str(p.tools.count_blocks(module))
                    for module in (p.module, p.stock, p.flowkeep)),
          str(r.branches), f"{100 * r.exact / r.branches:.2f}%",
          str(len(r.false_exact))] for p, r in zip(programs, trained)])
    false_exact = [fault for r in trained for fault in r.false_exact]
    if false_exact:
        raise Failure("\n".join(false_exact[:20]))


def report_reconstruction(programs: Sequence[Program]) -> None:
    rows = []
    for program in programs:
        found = program.tools.peers("reconstruct", program.stock_annotated)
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
        found = program.tools.peers("layout", program.flowkeep)
        if found["worse"]:
            raise Failure(f"{program.name}: an order is below ext-TSP's")
        rows.append([
            program.name, f"{found['pettis_hansen']:.4f}",
            f"{found['flowkeep']:.4f}",
            *(str(found[key]) for key in ("functions", "better", "worse"))])
    print_table("Ext-TSP score, as a ratio to computeExtTspLayout's",
                ["program", "Pettis-Hansen", "default", "functions", "better",
                 "worse"], rows)
