"""The bound on a step, in a process that runs several services. Each test has a process of its own."""

import signal
import subprocess
import sys

from tests.support.waiting import PATIENCE

PRELUDE = """
import threading
from rumpus_bus.engine.watch import WATCH, TooSlow

def look(times):
    thread = threading.Thread(target=lambda: [WATCH.look_from_another_thread(100) for _ in range(times)])
    thread.start()
    thread.join()
"""


def run(code):
    command = [sys.executable, "-c", PRELUDE + code]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)


def test_several_threads_do_not_add_up_their_time():
    ended = run("""
WATCH.start(1000)
WATCH.run(object(), lambda: [look(10) for _ in range(3)])
print("spared", flush=True)
WATCH.run(object(), look, 20)
""")
    assert (ended.stdout, ended.returncode) == ("spared\n", signal.SIGPROF)


def test_it_watches_until_all_who_started_it_have_stopped():
    ended = run("""
import time
WATCH.start(0.5)
WATCH.start(0.5)
WATCH.stop()
try:
    WATCH.run(object(), time.sleep, 20)
except TooSlow:
    print("interrupted")
WATCH.stop()
""")
    assert (ended.stdout, ended.returncode) == ("interrupted\n", 0)


def test_a_loop_in_c_is_named_after_a_second_start_too():
    ended = run("""
def endless():
    return sum(range(10**15))

WATCH.start(0.2)
WATCH.stop()
WATCH.start(0.2)
WATCH.run(object(), endless)
""")
    assert ended.returncode == signal.SIGPROF
    assert "in endless" in ended.stderr
