"""Checks that simplifycfg-pu gives the IR that simplifycfg gives."""

import re
import subprocess
from pathlib import Path
from typing import Iterable, List, Optional, Sequence

from .corpus import Program
from .table import print_table
from .tools import Failure, Toolchain, Word, run

PARAMETERS = {
    "default": "",
    "all on": "<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;"
              "switch-to-arithmetic;no-keep-loops;hoist-common-insts;"
              "hoist-loads-stores-with-cond-faulting;sink-common-insts;"
              "speculate-unpredictables;bonus-inst-threshold=2>"}
PROFILE_DATA = re.compile(r",? !(?:prof|irr_loop|flowkeep[.\w]*) (![0-9]+)")


def without_profile(tools: Toolchain, text: str) -> str:
    """The module with no profile data but the `expected` markers."""
    hints = set(re.findall(r'^(![0-9]+) = .*!"expected"', text, re.MULTILINE))
    marker = ', !expected !{}'
    stripped = PROFILE_DATA.sub(
        lambda found: marker if found[1] in hints else "", text)
    # Parsing drops the nodes that are now unused, and numbers the rest afresh.
    return subprocess.run(
        [tools.llvm("opt"), "-S", "-disable-verify"], input=stripped,
        text=True, errors="surrogateescape", capture_output=True,
        check=True).stdout


def simplify(tools: Toolchain, module: Path, passes: str,
             *flags: Word) -> str:
    return run(tools.llvm("opt"), *flags, f"-passes={passes}", "-S", module,
               timeout=600)


def is_same(tools: Toolchain, module: Path, parameters: str) -> Optional[bool]:
    """Returns None if stock LLVM rejects the module."""
    try:
        stock = simplify(tools, module, "simplifycfg" + parameters)
    except Failure:
        return None
    ours = simplify(tools, module, "simplifycfg-pu" + parameters,
                    f"-load-pass-plugin={tools.plugin}",
                    "-flowkeep-verify-each-edit")
    return ours == stock or (without_profile(tools, ours)
                             == without_profile(tools, stock))


def compare(tools: Toolchain, title: str, modules: Sequence[Path]) -> None:
    rows: List[List[str]] = []
    different: List[str] = []
    for name, parameters in PARAMETERS.items():
        results = [is_same(tools, module, parameters) for module in modules]
        rows.append([name, *(str(results.count(outcome))
                             for outcome in (True, False, None))])
        different += [f"{module}: simplifycfg-pu{parameters} differs"
                      for module, same in zip(modules, results)
                      if same is False]
        if results.count(None) == len(results):
            raise Failure(f"{title}: there is no module that opt accepts")
    print_table(f"simplifycfg-pu beside simplifycfg, on {title}",
                ["options", "same IR", "different", "rejected by opt"], rows)
    if different:
        raise Failure("\n".join(different))


def report_folders(tools: Toolchain, folders: Iterable[Path]) -> None:
    for folder in folders:
        compare(tools, str(folder), sorted(
            path for path in folder.rglob("*")
            if path.suffix in (".ll", ".bc")))


def report_corpus(programs: Sequence[Program]) -> None:
    compare(programs[0].tools, "the corpus", [
        module for p in programs
        for module in (p.front_end, p.stock_annotated, p.loaded,
                       p.loaded_from_clang)])
