"""Reading and checking the kinds of value that settings have."""

import base64
import json
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Annotated, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, SecretStr
from pydantic_settings import NoDecode

from rumpus_bus.redis_url import read as read_redis_url

Item = TypeVar("Item")
Network = IPv4Network | IPv6Network

STORED_SECRET = "stored"
"""In `accepted_secrets`, the secret that is kept in Redis."""


def _split(value: object) -> object:
    return value.replace(",", " ").replace(";", " ").split() if isinstance(value, str) else value


def split_at_commas(value: object) -> object:
    if not isinstance(value, str):
        return value
    return [part.strip() for part in value.split(",") if part.strip()]


def split_paths(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith("["):
        return json.loads(value)
    return split_at_commas(value)


def check_listable(secret: SecretStr) -> SecretStr:
    if "," in secret.get_secret_value():
        raise ValueError("cannot contain a comma; to accept several secrets, see RUMPUS_ACCEPTED_SECRETS")
    return secret


def as_accepted_secret(secret: SecretStr) -> SecretStr:
    typed = secret.get_secret_value()
    if typed.lower() == STORED_SECRET:
        return SecretStr(STORED_SECRET)
    if len(typed) < 16:
        raise ValueError(f"each must have 16 characters or more, or be the word {STORED_SECRET}")
    return secret


def as_network(typed: object) -> Network:
    try:
        return ip_network(str(typed), strict=False)
    except ValueError:
        raise ValueError(f"{typed!r} is not an address or a range, such as 10.0.0.0/8") from None


def lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def as_redis_url(url: str) -> str:
    read_redis_url(url)
    return url


def as_database_url(url: SecretStr) -> SecretStr:
    if not url.get_secret_value().startswith(("sqlite:///", "postgresql://", "postgres://")):
        raise ValueError("must start with sqlite:/// or postgresql://")
    return url


def _site(url: str) -> str:
    parts = urlsplit(url.lower())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
        raise ValueError("must be a scheme and a host, such as https://play.example.org")
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.removesuffix(usual_port)}"


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("must be an address that starts with https:// or http://")
    return url


def as_webhook_secret(secret: SecretStr) -> SecretStr:
    with suppress(ValueError):
        if len(webhook_key(secret)) >= 16:
            return secret
    raise ValueError("must be whsec_ and the base64 of 16 bytes or more")


def webhook_key(secret: SecretStr) -> bytes:
    return base64.b64decode(secret.get_secret_value().removeprefix("whsec_").rstrip("=") + "==")


WebAddress = Annotated[str, AfterValidator(_web_address)]
Listed = Annotated[list[Item], NoDecode, BeforeValidator(_split)]
Site = Annotated[str, AfterValidator(_site)]
