"""damage.py FROM TO cut SIZE | set OFFSET BYTE: copies a file with a fault."""

import sys
from pathlib import Path

source, target, how, *numbers = sys.argv[1:]
data = bytearray(Path(source).read_bytes())
if how == "cut":
    del data[int(numbers[0]):]
else:
    data[int(numbers[0])] = int(numbers[1])
Path(target).write_bytes(data)
