"""Measures a slow request's CPU time, since a busy machine is no player's fault.

The CPU's clock is slow to read, so it is read only at the start of a batch and after a slow request.
"""

import time


class Stopwatch:
    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self._wall, self._cpu = time.perf_counter(), time.thread_time()

    def cpu_since(self, started: float) -> float:
        """The CPU time that was surely used since `started`, which is a `time.perf_counter`."""
        seconds_before = started - self._wall
        cpu_at_restart = self._cpu
        self.restart()
        return max(0, self._cpu - cpu_at_restart - seconds_before)


STOPWATCH = Stopwatch()
