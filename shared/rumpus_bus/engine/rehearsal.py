"""Finding the step that killed a lane's last owner, without dying of it too.

A forked copy of the process does all that is waiting, and stores nothing. It writes each step's name into
shared memory first. If it exits, crashes or overruns, that step is the culprit, and another copy goes on.
"""

import faulthandler
import logging
import math
import mmap
import os
import signal
import time
import warnings
from collections.abc import Sequence
from typing import NoReturn

import structlog

from rumpus_bus.engine.lane import Lane
from rumpus_bus.engine.watch import WATCH, exit_on

_FINISHED = b"finished"
_LONGEST_NAME = 1024

log = structlog.get_logger()


def rehearse(lanes: Sequence[Lane]) -> float:
    """Tell the lanes which steps to refuse. Returns how long the rest take."""
    culprits: set[str] = set()
    for lane in lanes:
        lane.batch.culprits = culprits
    while True:
        started = time.monotonic()
        last, status = _try(lanes)
        step = last.decode()
        if last in (_FINISHED, b"") or step in culprits:
            return time.monotonic() - started
        log.error("a step hangs or ends the process, and is set aside", step=step, status=status)
        culprits.add(step)


def _try(lanes: Sequence[Lane]) -> tuple[bytes, int]:
    with mmap.mmap(-1, _LONGEST_NAME) as slate, warnings.catch_warnings():
        # Of forking with threads. The copy takes no lock that ours hold.
        warnings.simplefilter("ignore", DeprecationWarning)
        if (copy := os.fork()) == 0:
            _perform(lanes, slate)
        _, status = os.waitpid(copy, 0)
        return slate[:].rstrip(b"\0"), os.waitstatus_to_exitcode(status)


def _perform(lanes: Sequence[Lane], slate: mmap.mmap) -> NoReturn:
    leave = os._exit

    def write(text: bytes) -> None:
        slate[:] = text[:_LONGEST_NAME].ljust(_LONGEST_NAME, b"\0")

    def before_step(step: object) -> None:
        write(repr(step).encode())
        signal.setitimer(signal.ITIMER_REAL, WATCH.seconds)

    def leave_with_a_trace(status: int) -> NoReturn:
        faulthandler.dump_traceback()
        leave(status)

    try:
        # The real run logs it all, and signals are meant for it.
        structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.CRITICAL))
        signal.set_wakeup_fd(-1)
        os._exit = leave_with_a_trace
        exit_on(signal.SIGALRM)
        WATCH.before_step = before_step
        for lane in lanes:
            _run_ahead(lane)
    finally:
        write(_FINISHED)
        leave(0)


def _run_ahead(lane: Lane) -> None:
    """The stored clock lags, so the timer that was fatal may not be due yet."""
    for seconds in (0, lane.timing.settling):
        lane.horizon = lane.batch.now + seconds
        lane.batch.now = math.nextafter(lane.horizon, math.inf)
        lane.peers.assume_alive(lane.batch.now)
        while True:
            lane.work(math.inf)
            if not lane.batch.full:
                break
            lane.batch.clear()
