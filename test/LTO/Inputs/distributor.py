"""A ThinLTO distributor that runs each of lld's jobs here."""

import json
import subprocess
import sys
from pathlib import Path

work = json.loads(Path(sys.argv[-1]).read_text())
for job in work["jobs"]:
    subprocess.run(work["common"]["args"] + job["args"], check=True)
