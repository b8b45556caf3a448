"""Saying once that results are held up, and why."""

import structlog

log = structlog.get_logger()


def describe(error: Exception) -> str:
    """Return the first line of the driver's own message, which has no SQL in it."""
    return str(getattr(error, "orig", error)).partition("\n")[0]


class FailureLog:
    def __init__(self) -> None:
        self._last: type[Exception] | None = None

    def note(self, error: Exception | None) -> None:
        """Log a failure unless it repeats the last one. Give None after a success."""
        if error and type(error) is not self._last:
            log.error("results are held up", problem=describe(error))
        elif self._last and not error:
            log.warning("results are being recorded again")
        self._last = type(error) if error else None
