"""recount.py [--kinds=KINDS] [--exact=PERCENT] SOURCE FOLDER PASSES [FLAGS]

Profiles SOURCE (IR, C or C++), runs PASSES on it, and runs the result with a
counter on every edge. Fails unless it behaves the same and every exact count
is true, and at least PERCENT of the branches that ran are exact. Prints the
counts, and leaves FOLDER/out.ll and FOLDER/app.ll.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from flowbench.tools import Toolchain, run

tools = Toolchain(Path(os.environ["FLOWKEEP_BUILD"]))


def observe(program):
    counts = program.with_suffix(".fkprof")
    result = subprocess.run(program, stdout=subprocess.PIPE, timeout=60,
                            env={"FLOWKEEP_PROFILE": counts})
    return (result.returncode, result.stdout), counts


def prepare(source, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    if source.suffix == ".ll":
        return Path(shutil.copy(source, folder / "app.ll"))
    run("clang", "-O1", "-g", "-Xclang", "-disable-llvm-passes", "-emit-llvm",
        "-fno-discard-value-names", "-c", source, "-o", folder / "raw.bc")
    return tools.opt("always-inline,function(sroa)", folder / "raw.bc",
                     folder / "app.ll", "-S")


def recount(module, passes, *flags, kinds="edges", exact=0):
    expected, _ = observe(tools.link(module))
    before, counts = observe(tools.instrument(module, f"profile-gen<{kinds}>"))
    result = tools.opt(f"profile-load,{passes},profile-verify", module,
                       module.with_name("out.ll"), "-S",
                       f"-flowkeep-profile={counts}",
                       "-flowkeep-verify-each-edit", *flags,
                       quiet="optnone" not in module.read_text())
    after, truth = observe(tools.instrument(result, "profile-gen<every-edge>"))
    assert expected == before == after, (expected, before, after)
    found = tools.judge(result, truth)
    assert not found.false_exact and not found.without_weights, found
    assert 100 * found.exact >= int(exact) * found.branches, found
    return result, truth


if __name__ == "__main__":
    options = {}
    while sys.argv[1].startswith("--"):
        name, value = sys.argv.pop(1)[2:].split("=")
        options[name] = value
    source, folder, *rest = sys.argv[1:]
    result, _ = recount(prepare(Path(source), Path(folder)), *rest, **options)
    print(run(tools.flowkeep, "show", result))
