"""damage_each.py FROM TO COMMAND...: runs COMMAND on copies of a file, in
which each seventh byte in turn is wrong. It may succeed or refuse."""

import subprocess
import sys
from pathlib import Path

source, target, *command = sys.argv[1:]
original = Path(source).read_bytes()
refusals = 0
for offset in range(0, len(original), 7):
    data = bytearray(original)
    data[offset] ^= 0xF7
    Path(target).write_bytes(data)
    result = subprocess.run(command, capture_output=True, text=True,
                            errors="replace")
    refusals += result.returncode == 2
    if result.returncode and (result.returncode != 2
                              or target not in result.stderr
                              or "PLEASE submit" in result.stderr):
        sys.exit(f"byte {offset}: status {result.returncode}\n{result.stderr}")
if not refusals:
    sys.exit("no damage was noticed")
