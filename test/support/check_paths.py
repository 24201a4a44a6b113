"""check_paths.py MODULE [PASSES]: paths that followed edits, against a run.

It lists the changed functions whose paths are exact, and then the others.
"""

import os
import sys
from pathlib import Path

from flowbench.paths import check_followed_paths
from flowbench.tools import Toolchain

exact, estimated = check_followed_paths(
    Toolchain(Path(os.environ["FLOWKEEP_BUILD"])), Path(sys.argv[1]),
    passes=(sys.argv[2:] or ["simplifycfg-pu"])[0])
print(f"exact: {' '.join(exact)}\nestimated: {' '.join(estimated)}")
