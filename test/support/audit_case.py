"""audit_case.py CASE FOLDER

Holds the audit to a case's header, with a run and without one.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

from recount import observe, prepare, tools

case, folder = map(Path, sys.argv[1:])
header = case.read_text()
passes = re.search(r"; PASSES: (.*)", header)[1]
stock = re.search(r"; STOCK-22: (.*)", header)[1]
guilty = re.findall(r"[a-z-]+", re.sub(r"<.*?>", "", passes))[-1]
truths = {(function, site): [int(n) for n in numbers.split()]
          for function, site, numbers
          in re.findall(r"; TRUE: (\S+) (\S+) -> (.*)", header)}
module = prepare(case, folder)
_, counts = observe(tools.instrument(module))


def audit(*flags):
    result = subprocess.run(
        [tools.flowkeep, "audit", f"--passes={passes}", "--strict", "--json",
         *flags, module], stdout=subprocess.PIPE)
    return result.returncode, json.loads(result.stdout)["findings"]


def check(status, findings):
    assert status == (stock != "right"), (status, findings)
    assert all(f["pass"] == guilty for f in findings), findings
    named = [f for f in findings if (f["function"], f["site"]) in truths]
    assert bool(named) == (stock != "right"), findings
    for f in named:
        assert f["counts"] == truths[f["function"], f["site"]], f
        assert (f["kind"] == "missing") == (stock == "missing"), f


check(*audit("--run"))
status, findings = audit(f"--profile={counts}")
if "; DERIVABLE: yes" in header:
    check(status, findings)
    assert audit("--run", "--keep") == (0, [])
else:
    assert not any(f["kind"] == "wrong" for f in findings
                   if (f["function"], f["site"]) in truths), findings
