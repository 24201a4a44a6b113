"""Checks a trace against an independent count.

    check_trace.py lackey|qemu SOURCE PROGRAM FLAGS...
    check_trace.py icount MODULE PROGRAM
"""

import os
import sys
from pathlib import Path

from flowbench.qemu import check_by_qemu
from flowbench.tools import Toolchain
from flowbench.tracing import check_by_icount, check_by_lackey

check = {"lackey": check_by_lackey, "qemu": check_by_qemu,
         "icount": check_by_icount}[sys.argv[1]]
count = check(Toolchain(Path(os.environ["FLOWKEEP_BUILD"])),
              Path(sys.argv[2]), Path(sys.argv[3]), *sys.argv[4:])
assert count > 0
print(f"{count} accesses agree")
