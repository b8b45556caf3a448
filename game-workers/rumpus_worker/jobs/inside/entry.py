"""The functions that the supervisor calls in a job process. It imports this, so this imports little."""

import ctypes
import multiprocessing
import os
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from rumpus_worker.jobs.messages import Failure

_NICENESS = 10

_shared: list[Any] = []


class Pulse(ctypes.Structure):
    """Shared memory, in which a loop shows that it turns, and the id of the job whose code is running."""

    _fields_ = [("beats", ctypes.c_int64), ("job", ctypes.c_int64)]


def _join(group: int, leaders_pipe: Connection) -> bool:
    """Whether this process is now in a group whose leader has yet to kill it."""
    try:
        os.setpgid(0, group)
    except OSError:
        return False
    # The group of a dead leader can be joined until that is reaped, and in a container it may never be.
    with leaders_pipe:
        return not leaders_pipe.poll()


def prepare(group: int, leaders_pipe: Connection, shared: tuple[object, ...]) -> None:
    if not _join(group, leaders_pipe):
        os._exit(0)  # It was ended while it started.
    _shared.extend(shared)
    # When cores or memory run short, the kernel is to favour the worker.
    os.nice(_NICENESS)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    # These stay harmless. Unlike SIG_IGN, a handler is not passed on to the programs that a job starts.
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, lambda *_: None)
    os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))
    multiprocessing.set_start_method(None, force=True)
    # A process that is killed would lose what it had printed.
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]


def run_alone(job: bytes) -> bytes | Failure:
    from rumpus_worker.jobs.inside import game

    return game.run(job)


def run_shared_loop() -> None:
    from rumpus_worker.jobs.inside import shared_loop

    shared_loop.run(*_shared)
