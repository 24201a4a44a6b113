"""guide.py PAGE [HEADING]: runs the commands that a page shows, in order.

A command is an indented line that starts with one of PROGRAMS. They run in the
current folder. With a HEADING, only those under it do; without, all but those
under the headings of APART, which have tests of their own. A checker may find
faults. A `diff` block is applied, and the lines of a `text` block must be in
what the command before it has printed.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

PROGRAMS = ("flowkeep ", "clang-22 ", "clang++-22 ", "opt-22 ", "make ",
            "ccache ", "rustc ", "export ", "cp ", "rm -f ", "std=",
            "FLOWKEEP_", "./app", "qemu-aarch64 ", "LLVM_PROFILE_FILE=",
            "llvm-profdata-22 ")
CHECKERS = {"audit", "prove", "hunt"}
APART = {"Rust", "Distributed ThinLTO"}

page, *wanted = sys.argv[1:]
heading, commands = "", []
lines = iter(Path(page).read_text().replace("\\\n", "").splitlines())
for line in lines:
    if found := re.match("#+ (.*)", line):
        heading = found[1]
    elif heading not in wanted if wanted else heading in APART:
        continue
    elif line == "```diff":
        diff = "\n".join(iter(lines.__next__, "```"))
        commands.append(f"patch <<< {shlex.quote(diff)}")
    elif line == "```text":
        commands[-1] = f"{{ {commands[-1]}; }} > printed.txt"
        commands += [f"grep -qxF -- {shlex.quote(shown)} printed.txt"
                     for shown in iter(lines.__next__, "```") if shown]
    elif line.startswith("    ") and line.strip().startswith(PROGRAMS):
        may_fail = CHECKERS.intersection(line.split())
        commands.append(line.strip() + " || [ $? = 1 ]" * bool(may_fail))
assert commands
sys.exit(subprocess.run(["bash", "-xc", "\n".join(
    f"{{ {command}; }} || exit" for command in commands)]).returncode)
