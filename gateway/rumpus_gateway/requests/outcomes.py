"""How a handler ends, unless it raises `Refused`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rumpus.messages import Push
from rumpus_gateway.lanes.places import Place


class Reply(NamedTuple):
    fields: dict[str, Any] | None = None
    then: Sequence[Push] = ()


class Forward(NamedTuple):
    to: Place
    data: bytes
    redirected: bool = False
    """Whether the request named a room that the party has left."""
