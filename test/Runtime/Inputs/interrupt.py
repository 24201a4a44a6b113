"""interrupt.py SOURCE: interrupts `flowkeep icount` while a child waits."""

import fcntl
import os
import signal
import subprocess
import sys
import time


def is_alive():
    with open("stays", "w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


assert not is_alive()
for ending in signal.SIGTERM, signal.SIGHUP:
    command = subprocess.Popen(
        ["flowkeep", "icount", sys.argv[1], "--", "stays"],
        env=os.environ | {"TMPDIR": os.path.abspath("scratch")},
        preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL),
        stderr=subprocess.PIPE)
    while not is_alive():
        assert command.poll() is None
        time.sleep(0.02)
    command.send_signal(ending)
    assert command.communicate()[1] == b"" and command.returncode == -ending
    assert not is_alive() and not os.listdir("scratch")
