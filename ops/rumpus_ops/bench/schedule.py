"""When each move of a fixed-rate load is due, whatever became of the moves before it."""

import asyncio
import random
import threading
import time
from collections.abc import Callable

MOST_LATE_SECONDS = 5
"""A rate that this process cannot even schedule must still end."""


async def keep_rate(rate: float, seconds: float, on_due: Callable[[float], None], seed: int = 0) -> None:
    """Call `on_due` about `rate` times a second, with the `time.perf_counter` at which each call was due.

    The gaps are random, as those between strangers' moves are: an even beat could fall in step with a
    server's own. A thread does the waiting, because the event loop's timers are up to a millisecond late,
    and that would count as the server's latency.
    """
    loop = asyncio.get_running_loop()
    gaps = random.Random(seed)
    cancelled = threading.Event()

    def beat() -> None:
        due = time.perf_counter()
        end = due + seconds
        while (due := due + gaps.expovariate(rate)) < end:
            if cancelled.wait(due - time.perf_counter()) or time.perf_counter() > end + MOST_LATE_SECONDS:
                return
            loop.call_soon_threadsafe(on_due, due)
        cancelled.wait(end - time.perf_counter())

    try:
        await asyncio.to_thread(beat)
    finally:
        cancelled.set()
