"""check_case.py CASE FOLDER PASSES [OPT-FLAGS]

Runs PASSES on a case, and holds the result to the case's header. `TRUE` lines
give the true counts. If the case is `DERIVABLE`, they must be found exactly.
If not, they must be estimates, with the bounds of the `BOUNDS` lines, and
those must hold the truth for both values of `@mix`.
"""

import json
import re
import sys
from functools import cache
from pathlib import Path

from recount import observe, prepare, recount, run, tools


def show(module):
    shown = run(tools.flowkeep, "show", "--json", "--bounds", module)
    return {f["name"]: f["blocks"] for f in json.loads(shown)["functions"]}


def counts_at(functions, function, site):
    blocks = functions[function]
    if site == "<calls>":
        return [blocks[0]]
    if site.startswith("%"):
        return next([s["true"], s["false"]] for block in blocks
                    for s in block.get("selects", []) if s["name"] == site[1:])
    return next(block["edges"] for block in blocks if block["name"] == site)


@cache
def measure_other_mix(result):
    other = result.with_name("other.ll")
    other.write_text(result.read_text().replace("@mix = global i32 0",
                                                "@mix = global i32 1"))
    _, counts = observe(tools.instrument(other, "profile-gen<every-edge>"))
    return show(tools.opt("profile-load", other, other.with_suffix(".bc"),
                          f"-flowkeep-profile={counts}"))


case, folder, *rest = sys.argv[1:]
header = Path(case).read_text()
result, _ = recount(prepare(Path(case), Path(folder)), *rest)
found = show(result)
truths = re.findall(r"; TRUE: (\S+) (\S+) -> (.*)", header)
assert truths

for function, site, numbers in truths:
    counts = counts_at(found, function, site)
    truth = [int(n) for n in numbers.split()]
    if "; DERIVABLE: yes" in header:
        assert [(c["count"], c["quality"]) for c in counts] == [
            (n, "exact") for n in truth], (site, counts)
        continue
    assert all(c["quality"] == "estimated" for c in counts), (site, counts)
    bounds = " ".join(f"{c['min']}..{c['max']}" for c in counts)
    assert f"; BOUNDS: {function} {site} -> {bounds}\n" in header, bounds
    other = counts_at(measure_other_mix(result), function, site)
    for claim, first, second in zip(counts, truth, other):
        assert claim["min"] <= min(first, second["count"]), (site, claim)
        assert claim["max"] >= max(first, second["count"]), (site, claim)
