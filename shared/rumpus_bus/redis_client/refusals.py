"""Why a Redis that answers will not take our writes."""

import time

import structlog

_ADVICE = {
    "MISCONF": "Redis cannot write to its disk: free some space, and see its log",
    "READONLY": "Redis is a replica: RUMPUS_REDIS_URL must lead to the primary",
    "NOREPLICAS": "Redis has fewer replicas than its min-replicas-to-write",
    "NOPERM": "Redis's user lacks a permission that Rumpus needs",
}
_QUIET_SECONDS = 10

log = structlog.get_logger()


def explain(error: str) -> str | None:
    """Say what an operator can do about this error, or return None if it is not such a refusal."""
    code, _, detail = error.partition(" ")
    if code not in _ADVICE:
        return None
    if code == "NOPERM":
        return f"{_ADVICE[code]} ({code}: {detail})"
    return f"{_ADVICE[code]} ({code})"


class RefusalLog:
    """Names each cause once for as long as it lasts."""

    def __init__(self) -> None:
        self._last_met: dict[str, float] = {}

    def note(self, error: str) -> None:
        if cause := explain(error):
            code = error.partition(" ")[0]
            now = time.monotonic()
            if code not in self._last_met or now - self._last_met[code] > _QUIET_SECONDS:
                log.error("Redis refuses to work", cause=cause)
            self._last_met[code] = now
