"""What a client puts beside `data`, so that a request may be sent again."""

from typing import Annotated

import msgspec

RESEND_SECONDS = 30
"""How long our clients go on sending one."""


class Mark(msgspec.Struct, array_like=True, frozen=True, forbid_unknown_fields=True):
    sender: Annotated[str, msgspec.Meta(min_length=1, max_length=24)]
    """Names one client object or tab, among those of its player."""
    number: Annotated[int, msgspec.Meta(ge=0, le=2**53)]
    """Higher for each new request. With `join`, the highest so far."""
