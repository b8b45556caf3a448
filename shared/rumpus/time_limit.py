"""A server's limit on the time of a step, as `Playtest` keeps it."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

RULE_SECONDS: float = 10


@contextmanager
def time_limit() -> Iterator[None]:
    """Interrupt a step that loops, and fail one that has waited for too long once it returns."""
    problem = f"the step took over {RULE_SECONDS} s"

    def interrupt(*_: object) -> None:
        raise AssertionError(problem)

    # The timer counts CPU time, which leaves the alarm to the test runner.
    can_interrupt = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    if can_interrupt:
        earlier = signal.signal(signal.SIGVTALRM, interrupt)
        signal.setitimer(signal.ITIMER_VIRTUAL, RULE_SECONDS, RULE_SECONDS / 10)
    started = time.monotonic()
    try:
        yield
    finally:
        if can_interrupt:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.signal(signal.SIGVTALRM, earlier)
    in_a_debugger = sys.gettrace() is not None
    assert in_a_debugger or time.monotonic() - started < RULE_SECONDS, problem
