"""A connection's id is its gateway's, then a letter for its encoding, then a number."""

import secrets

GATEWAY_ID_LENGTH = 8
BINARY = "m"


def new_gateway_id() -> str:
    return secrets.token_urlsafe(GATEWAY_ID_LENGTH * 3 // 4)


def connection_id(gateway: str, binary: bool, number: int) -> str:
    return f"{gateway}{BINARY if binary else 'j'}{number:x}"
