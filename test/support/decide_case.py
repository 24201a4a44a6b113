"""decide_case.py CASE FOLDER KINDS PASSES [OPT-FLAGS]

For a case that an edge profile cannot decide: with a profile of KINDS, every
edge of the function in its `TRUE` lines is right, for both values of `@mix`.
"""

import json
import re
import sys
from pathlib import Path

from recount import prepare, recount, run, tools


def edges(module, function):
    [shown] = json.loads(run(tools.flowkeep, "show", "--json",
                             f"--function={function}", module))["functions"]
    return [[edge["count"] for edge in block["edges"]]
            for block in shown["blocks"]]


case, folder, kinds, *rest = sys.argv[1:]
function = re.search(r"; TRUE: (\S+)", Path(case).read_text())[1]
seen = []
for mix in "01":
    module = prepare(Path(case), Path(folder))
    module.write_text(module.read_text().replace("@mix = global i32 0",
                                                 f"@mix = global i32 {mix}"))
    result, truth = recount(module, *rest, kinds=kinds)
    measured = tools.opt("profile-load", result, result.with_suffix(".bc"),
                         f"-flowkeep-profile={truth}")
    seen.append(edges(result, function))
    assert seen[-1] == edges(measured, function), (mix, seen[-1])
assert seen[0] != seen[1]
