"""Waiting for a condition, never for a fixed time."""

import asyncio
import inspect
import time

PATIENCE = 60
POLL = 0.05


def wait_until(condition, what, timeout=PATIENCE):
    """The first true result of `condition()`. `what` finishes the sentence "gave up waiting for ..."."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what} after {timeout} s"
        time.sleep(POLL)
    return result


async def eventually(condition, what, timeout=PATIENCE):
    """`wait_until` for async tests: clients keep running meanwhile, and `condition` may be async."""
    deadline = time.monotonic() + timeout
    while True:
        result = condition()
        if result := await result if inspect.isawaitable(result) else result:
            return result
        assert time.monotonic() < deadline, f"gave up waiting for {what} after {timeout} s"
        await asyncio.sleep(POLL)
