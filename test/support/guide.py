"""guide.py PAGE [HEADING]: runs the commands that a page shows, in order.

A command is an indented line that starts with one of PROGRAMS. They run in the
current folder. With a HEADING, only those under it do; without, all but those
under the headings of APART, which have tests of their own. An audit may find
faults.
"""

import re
import subprocess
import sys
from pathlib import Path

PROGRAMS = ("flowkeep ", "clang-22 ", "opt-22 ", "make ", "ccache ", "rustc ",
            "export ", "std=", "FLOWKEEP_", "./app")
APART = {"Rust", "Distributed ThinLTO"}

page, *wanted = sys.argv[1:]
heading, commands = "", []
for line in Path(page).read_text().replace("\\\n", "").splitlines():
    if found := re.match("#+ (.*)", line):
        heading = found[1]
    elif line.startswith("    ") and line.strip().startswith(PROGRAMS):
        if heading in wanted if wanted else heading not in APART:
            commands.append(line.strip())
assert commands
sys.exit(subprocess.run(["bash", "-exc", "\n".join(
    f"{{ {command}; }} || {'[ $? = 1 ] || ' * (' audit ' in command)}exit"
    for command in commands)]).returncode)
