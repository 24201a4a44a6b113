"""from_clang.py ROUTE SOURCE FOLDER LEVEL [TRAINING-FLAGS]

Trains SOURCE with clang's instrumentation, and uses the .profdata by ROUTE:
`opt` is the main job on the front end's IR, and `clang` is -fprofile-use with
the plugin. Then it runs the result with a counter on every edge, and fails
unless that behaves the same and every exact count is true. Prints the counts,
and leaves app.profdata, app.bc and out.bc in FOLDER.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from flowbench.tools import PIPELINE, Toolchain, run

tools = Toolchain(Path(os.environ["FLOWKEEP_BUILD"]))
route, source, folder, level, *flags = sys.argv[1:]
shutil.rmtree(folder, ignore_errors=True)
os.makedirs(folder)
os.chdir(folder)
clang = ["clang++" if source.endswith(".cpp") else "clang", level,
         "-fno-discard-value-names", source]


def observe(program, **variables):
    result = subprocess.run(Path(program).resolve(), stdout=subprocess.PIPE,
                            timeout=60, env=variables)
    return result.returncode, result.stdout


front_end = "-fprofile-instr-generate" in flags
run(*clang, *([] if front_end else ["-fprofile-generate"]), *flags,
    "-o", "app")
expected = observe("app", LLVM_PROFILE_FILE="app-%p.profraw")
run("llvm-profdata", "merge", *Path().glob("*.profraw"), "-o", "app.profdata")

run(*clang, "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-o",
    "app.bc")
if route == "opt":
    subprocess.run([tools.flowkeep, "opt", f"-passes={PIPELINE}", "app.bc",
                    "-flowkeep-profile=app.profdata", "-o", "out.bc"],
                   stderr=subprocess.STDOUT, check=True)
else:
    run(*clang, "-fprofile-use=app.profdata", f"-fpass-plugin={tools.plugin}",
        "-emit-llvm", "-c", "-o", "out.bc")
result = tools.opt("profile-verify", Path("out.bc"), Path("checked.bc"))
counted = tools.instrument(result, "profile-gen<every-edge>")
assert observe(counted, FLOWKEEP_PROFILE="truth.fkprof") == expected
found = tools.judge(result, Path("truth.fkprof"))
assert not found.false_exact, found
print(run(tools.flowkeep, "show", result))
