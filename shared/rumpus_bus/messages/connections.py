"""A connection's id is its gateway's, then a letter for its encoding, then a number."""

import secrets
from collections.abc import Sequence

GATEWAY_ID_LENGTH = 8
BINARY = "m"


def new_gateway_id() -> str:
    return secrets.token_urlsafe(GATEWAY_ID_LENGTH * 3 // 4)


def any_takes_binary(connections: Sequence[str]) -> bool:
    for connection in connections:  # noqa: SIM110 (a generator would cost each frame twice as much)
        if connection[GATEWAY_ID_LENGTH] == BINARY:
            return True
    return False


def routes_of(connections: Sequence[str]) -> set[tuple[str, bool]]:
    """Returns each gateway that has any of these connections, with whether they take MessagePack."""
    return {(each[:GATEWAY_ID_LENGTH], each[GATEWAY_ID_LENGTH] == BINARY) for each in connections}


def connection_id(gateway: str, binary: bool, number: int) -> str:
    return f"{gateway}{BINARY if binary else 'j'}{number:x}"
