"""The gateways that an owner has heard from."""

from dataclasses import dataclass, field

LATE_SECONDS = 3
"""A heart comes at least every 2 s, so a longer silence was a stall."""
SILENCE_SECONDS = 8
"""On the lane's clock. After it, a gateway is taken for dead."""


@dataclass(slots=True)
class Peer:
    incarnation: int
    received: int = 0
    """The number of its last entry."""
    sent: int = 0
    """The number of the last update for it."""
    heard: float = 0
    probed: bool = False


@dataclass(slots=True)
class Parcel:
    """What the batch so far has for one gateway. `envelopes.Update` describes the lists."""

    deliveries: list[tuple[bytes, bool, tuple[str, ...]]] = field(default_factory=list)
    moves: list[tuple[str, str, bool]] = field(default_factory=list)
    costs: list[tuple[str, float]] = field(default_factory=list)
    answered: list[str] = field(default_factory=list)
    probe: bool = False
    size: int = 0
