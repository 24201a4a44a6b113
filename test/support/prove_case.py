"""prove_case.py SOURCE FOLDER [PASSES...]

Checks the prover against a run of the transformed program, and against the
tracker's exact counts. Without PASSES, SOURCE is a case, and the answers must
also be those that its header calls for.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

from recount import observe, prepare, run, tools


def sites(module):
    """The counts of each branch and select, by function and site."""
    found = {}
    for f in json.loads(run(tools.flowkeep, "show", "--json",
                            module))["functions"]:
        found[f["name"], "calls"] = f["blocks"][:1]
        for block in f["blocks"]:
            found[f["name"], block["name"]] = block["edges"]
            for s in block.get("selects", []):
                found[f["name"], f"%{s['name']}"] = [s["true"], s["false"]]
    return found


def measure(module):
    _, counts = observe(tools.instrument(module, "profile-gen<every-edge>"))
    loaded = tools.opt("profile-load", module,
                       module.with_name(f"true-{module.name}"), "-S",
                       f"-flowkeep-profile={counts}")
    counts.unlink()
    return loaded


def prove(module, passes):
    return json.loads(run(tools.flowkeep, "prove", "--json", "--strict",
                          f"--passes={passes}", module, statuses=(0, 1)))


def check(module, passes):
    """Returns the answers about instructions that the pass changed."""
    answers = prove(module, passes)["branches"]
    before = sites(module)
    old = {}
    for a in prove(module, "no-op-function")["branches"]:
        for way, count in zip(a["successors"],
                              before[a["function"], a["site"]]):
            old[a["function"], f"[{a['site']}: {way}]"] = count["count"]

    kept = tools.opt(passes, module, module.with_name("kept.ll"), "-S",
                     "-flowkeep-keep")
    tracked = sites(kept)
    after = sites(measure(kept))
    checked = []
    for a in answers:
        key = a["function"], a["site"]
        # With another profile, the pass may have made other code.
        if key not in after or len(after[key]) != len(a["successors"]):
            continue
        truth = [count["count"] for count in after[key]]
        old[a["function"], "[calls]"] = \
            before[a["function"], "calls"][0]["count"]
        if "formula" in a:
            values = [eval(re.sub(
                r"\[.*?\]", lambda name: str(old[a["function"], name[0]]),
                formula)) for formula in a["formula"]]
            assert values == truth, (passes, a, truth)
            assert all(own["quality"] != "exact" or own["count"] == value
                       for own, value in zip(tracked[key], values)), a
        elif a.get("profile", {}).get("name") == "the module's own profile":
            assert all(low - 1e-6 <= count / sum(truth) <= high + 1e-6 for
                       count, (low, high) in zip(truth, a["allowed"])), a
        if a["changed"]:
            checked.append(a)
    return checked


source, folder, *pipelines = sys.argv[1:]
module = measure(tools.opt("instnamer", prepare(Path(source), Path(folder)),
                           Path(folder) / "named.ll", "-S"))
for passes in pipelines:
    tally = Counter(a["answer"] for a in check(module, passes))
    print(f"{passes}:", *(f"{n} {name}," for name, n in sorted(tally.items())))
    assert tally["right"] + tally["wrong"] > tally["not decided"], tally

if not pipelines:
    header = Path(source).read_text()
    named = re.findall(r"; TRUE: (\S+) (\S+) ->", header)
    answers = {a["answer"] for a in check(
        module, re.search(r"; PASSES: (.*)", header)[1])
        if (a["function"], a["site"]) in named}
    if "; DERIVABLE: no" in header:
        assert answers == {"not determined"}, answers
    elif "; STOCK-22: right" in header:
        assert answers == {"right"}, answers
    else:
        assert "wrong" in answers and answers <= {"wrong", "right"}, answers
