"""chaos.py SEED: drives the program of chaos.c."""

import json
import os
import random
import signal
import struct
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path


def tally():
    return struct.unpack("qq", Path("tally").read_bytes())


def counted():
    shown = subprocess.run(
        ["flowkeep", "show", "--json", "--top=all", "app.fkprof"],
        capture_output=True, text=True)
    assert shown.returncode == 0, shown.stderr
    return sum(own["blocks"][0]["count"]
               for own in json.loads(shown.stdout)["functions"]
               if own["name"] == "tick")


def start():
    return subprocess.Popen(["./app", str(chance.getrandbits(30))],
                            stdout=subprocess.PIPE, start_new_session=True)


def check():
    ended = tally()[1]
    calls = counted()
    begun = tally()[0]
    assert ended <= calls <= begun, (ended, calls, begun)


chance = random.Random(int(sys.argv[1]))
for old in Path().glob("app.fkprof*"):
    old.unlink()
Path("tally").write_bytes(bytes(16))
start().communicate()
for _ in range(40):
    families = [start() for _ in range(3)]
    if chance.random() < 0.5:
        check()
    for family in families:
        time.sleep(chance.random() / 200)
        with suppress(ProcessLookupError):
            os.killpg(family.pid,
                      chance.choice([signal.SIGKILL] * 3 + [signal.SIGTERM]))
    for family in families:
        family.communicate()
    check()

# A kill can come between a call's tally and its count, but only once.
begun, ended = tally()
assert begun - ended <= 40 * 3 * 8 and ended > 100_000, (begun, ended)
before = counted()
subprocess.run(["flowkeep", "merge", "app.fkprof", "-o", "app.fkprof"],
               check=True)
assert counted() == before
assert [path.name for path in Path().glob("app.fkprof*")] == ["app.fkprof"]
