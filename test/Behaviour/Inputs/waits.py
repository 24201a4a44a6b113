"""Makes the programs of waits.c wait, and checks how each one ends."""

import fcntl
import os
import subprocess
import time
from pathlib import Path
from signal import SIGTERM


def start(*command, **variables):
    """Returns the process once it sleeps, as it does only in a wait."""
    process = subprocess.Popen(command, env=os.environ | variables,
                               stderr=subprocess.PIPE, text=True)
    status = Path(f"/proc/{process.pid}/status")
    while "State:\tS" not in status.read_text():
        assert process.poll() is None, command
        time.sleep(0.01)
    return process


def finish(process):
    try:
        return process.wait(60), process.stderr.read()
    finally:
        process.kill()


def terminate(*command, **variables):
    process = start(*command, **variables)
    process.terminate()
    return finish(process)


def lock(name):
    file = open(name, "w")
    fcntl.flock(file, fcntl.LOCK_EX)
    return file


def pipe(name):
    os.mkfifo(name)
    return os.open(name, os.O_RDONLY | os.O_NONBLOCK)


held = lock("counted.fkprof")
pipe("traced.fktrace")
os.mkfifo("unopened")
abandoned = start("./counted")
unread = start("./traced", FLOWKEEP_TRACE="unopened")

for case in ["./counted"], ["./counted", "thread"], ["./handled"]:
    assert terminate(*case) == (-SIGTERM, ""), case
assert terminate("./traced", FLOWKEEP_TRACE="unopened") == (-SIGTERM, "")
for case in "plain", "thread":
    pipe(case)
    assert terminate("./traced", case, FLOWKEEP_TRACE=case) == (-SIGTERM, "")
assert terminate("./counted", "catch")[0] == SIGTERM
assert terminate("./traced", "catch")[0] == SIGTERM

# A lock that is released, and a reader that comes late, lose nothing.
with lock("late.fkprof"):
    late = start("./counted", FLOWKEEP_PROFILE="late.fkprof")
assert finish(late) == (0, "") and Path("late.fkprof").stat().st_size
os.mkfifo("late")
late = start("./traced", FLOWKEEP_TRACE="late")
Path("late.fktrace").write_bytes(Path("late").read_bytes())
assert finish(late) == (0, "")
assert not subprocess.run(["flowkeep", "trace", "--summary", "late.fktrace"],
                          capture_output=True, check=True).stderr

status, message = finish(abandoned)
assert status == 0 and "keeps it locked" in message
held.close()
assert b" main" in subprocess.check_output(["flowkeep", "show",
                                            "counted.fkprof"])
status, message = finish(unread)
assert status == 0 and "nobody is reading" in message
