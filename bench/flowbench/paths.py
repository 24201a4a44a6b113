"""Path profiles after simplifycfg-pu, against a run of its result."""

import re
import subprocess
from pathlib import Path
from typing import Dict, List, Sequence, Tuple

from .corpus import Program
from .table import print_table
from .tools import Failure, Toolchain, profile


def check_followed_paths(tools: Toolchain, module: Path, *arguments: str,
                         passes: str = "simplifycfg-pu"
                         ) -> Tuple[List[str], List[str]]:
    """Returns the functions whose paths changed: exact, and estimated."""
    def trained(subject: Path) -> Path:
        return profile(tools.instrument(subject, "profile-gen<paths>"),
                       *arguments)[0]

    def paths(subject: Path, counts: Path, before: str,
              output: Path) -> Dict[str, List[str]]:
        text = subprocess.run(
            [tools.flowkeep, "opt", f"-passes={before}print<paths>", subject,
             f"-flowkeep-profile={counts}", "-o", output],
            check=True, text=True, stderr=subprocess.PIPE).stderr
        return {name: sorted(re.sub(r" \(.*\)", "", listed).splitlines())
                for name, listed in re.findall(
                    r"^function (.*): \d+ paths\n((?:  .*\n)+)", text, re.M)}

    result, spare = (module.with_suffix(f".{name}.bc")
                     for name in ("simplified", "spare"))
    counts = trained(module)
    old = paths(module, counts, "", spare)
    followed = paths(module, counts, f"profile-load,{passes},", result)
    truth = paths(result, trained(result), "", spare)
    exact, estimated = [], []
    for name, true in truth.items():
        if any("~" in path for path in followed.get(name, [])):
            estimated.append(name)
        elif followed.get(name) != true:
            raise Failure(f"{module}: {name} has the paths "
                          f"{followed.get(name)}, but ran {true}")
        elif true != old.get(name):
            exact.append(name)
    return exact, estimated


def report_paths(programs: Sequence[Program]) -> None:
    print_table(
        "Functions whose paths simplifycfg-pu changes",
        ["program", "exact", "estimated"],
        [[p.name, *(str(len(names)) for names in check_followed_paths(
            p.tools, p.module, "train"))] for p in programs])
