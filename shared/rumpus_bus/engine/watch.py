"""Bounds one step of a game's code. `rehearsal` deals with a step that takes the process with it."""

import ctypes
import faulthandler
import signal
import threading
from collections.abc import Callable
from typing import TypeVar

Outcome = TypeVar("Outcome")

# Counting ticks, and not seconds, spares a step during which the whole process was frozen.
_TICKS = 10
LONGEST_NAME = 1024
_LAST_RESORT = 1.3
"""The process ends at this multiple of the limit. By then a step that can be interrupted has been."""


class TooSlow(BaseException):
    """Raised inside a rule. It is no `Exception`, so that a rule's own handlers let it through."""


class _Sighting(threading.local):
    """The step that a thread last saw, and for how long. Each lease has a thread, which counts alone."""

    step: object = None
    seconds = 0.0


class Watch:
    """Interrupts a step that runs for too long, and ends the process if that fails."""

    def __init__(self) -> None:
        self.seconds = 0.0
        """How long one step may take. It is 0 if no game's code runs in this process."""
        self.step: object = None
        """The step that is running, if any. Each step is a new object."""
        self.before_step: Callable[[object], None] | None = None
        self._ticked: tuple[object, int] = (None, 0)
        """The step that was running at the last tick, and for how many ticks it had run."""
        self._seen = _Sighting()
        self._starts = 0

    def start(self, seconds: float) -> None:
        """Watch until each `start` has had its `stop`."""
        self._starts += 1
        self.seconds = seconds
        faulthandler.enable()
        # A loop in C runs no Python, not even a handler, so a timer on the CPU's clock ends the process.
        exit_on(signal.SIGPROF)
        signal.signal(signal.SIGALRM, self._tick)
        signal.setitimer(signal.ITIMER_REAL, seconds / _TICKS, seconds / _TICKS)
        self._tick()

    def stop(self) -> None:
        self._starts -= 1
        if not self._starts:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.setitimer(signal.ITIMER_PROF, 0)

    def run(self, step: object, work: Callable[..., Outcome], *arguments: object) -> Outcome:
        if self.before_step:
            self.before_step(step)
        try:
            self.step = step
            return work(*arguments)
        finally:
            self.step = None

    def look_from_another_thread(self, interval: float) -> None:
        """End the process if a step has shrugged off every interruption."""
        step, seen = self.step, self._seen
        seen.seconds = seen.seconds + interval if step is not None and step is seen.step else 0.0
        seen.step = step
        if seen.seconds > self.seconds * _LAST_RESORT:
            signal.raise_signal(signal.SIGPROF)

    def _tick(self, *_: object) -> None:
        step = self.step
        last_step, ticks = self._ticked
        if step is not None and step is last_step:
            ticks += 1
        else:
            ticks = 0
        self._ticked = step, ticks
        if ticks >= _TICKS:
            raise TooSlow
        signal.setitimer(signal.ITIMER_PROF, self.seconds * (_LAST_RESORT - ticks / _TICKS))


def name_of(step: object) -> str:
    """The name by which a rehearsal tells of a step."""
    return ascii(step)[:LONGEST_NAME]


def exit_on(number: signal.Signals) -> None:
    """Show where each thread is, and exit, with no need of the interpreter.

    The default action would not do: a container's first process is immune to it.
    """
    # A second `register` would do nothing, and leave the bare exit in place.
    faulthandler.unregister(number)
    libc = ctypes.CDLL(None)
    libc.signal(number, libc._exit)
    faulthandler.register(number, chain=True)


WATCH = Watch()
