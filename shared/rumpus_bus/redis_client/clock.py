"""Redis's time, for the deadlines of letters."""

import time


class RedisClock:
    """It follows the node or stream that is furthest ahead, and never goes back.

    Nodes disagree, and a stream's ids stay ahead after a clock is set back. A deadline that is too late
    costs a little memory, where one that is too early gets its letter refused.
    """

    def __init__(self) -> None:
        self._ahead_ms: float | None = None

    def observe(self, milliseconds: int) -> None:
        ahead = milliseconds - time.monotonic() * 1000
        self._ahead_ms = ahead if self._ahead_ms is None else max(ahead, self._ahead_ms)

    def milliseconds(self) -> int:
        return 0 if self._ahead_ms is None else int(self._ahead_ms + time.monotonic() * 1000)
