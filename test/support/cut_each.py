"""cut_each.py FROM TO COMMAND...: runs COMMAND on copies of a file that are
cut short at each seventh byte. It must refuse each, and name the file."""

import subprocess
import sys
from pathlib import Path

source, target, *command = sys.argv[1:]
original = Path(source).read_bytes()
for length in range(0, len(original), 7):
    Path(target).write_bytes(original[:length])
    result = subprocess.run(command, capture_output=True, text=True,
                            errors="replace")
    if (result.returncode != 2 or target not in result.stderr
            or "PLEASE submit" in result.stderr):
        sys.exit(f"{length} bytes: status {result.returncode}\n"
                 f"{result.stderr}")
