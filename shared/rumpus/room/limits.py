"""How large one step may be. Past these it would cost the players of other rooms."""

LARGEST_FRAME = 16 * 2**20
LARGEST_OUTPUT = 30_000_000
"""Of a step's frames for one gateway. Redis cuts off a subscriber that falls 32 MiB behind."""
LARGEST_ROOM = 128 * 2**20


class Unstorable(ValueError):
    """A step whose outcome cannot be kept or sent. The message says why, and is safe to log."""


def check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise Unstorable(f"{what} takes {size:,} bytes, and the limit is {limit:,}")
