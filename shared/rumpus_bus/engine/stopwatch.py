"""A slow request's CPU time. A busy machine is no player's fault, and that clock is slow to read."""

import time


class Stopwatch:
    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self._wall, self._cpu = time.perf_counter(), time.thread_time()

    def cpu_since(self, started: float) -> float:
        """At least this much was used after that `time.perf_counter`."""
        earlier, cpu = started - self._wall, self._cpu
        self.restart()
        return max(0, self._cpu - cpu - earlier)


STOPWATCH = Stopwatch()
