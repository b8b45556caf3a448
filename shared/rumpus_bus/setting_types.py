"""Reading and checking the kinds of value that settings have."""

import base64
import json
import re
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Annotated, Literal, TypeVar
from urllib.parse import SplitResult, urlsplit

from pydantic import AfterValidator, AnyHttpUrl, AnyUrl, BeforeValidator, SecretStr
from pydantic_settings import NoDecode

from rumpus.language_tags import read_tag
from rumpus_bus.redis_url import read as read_redis_url

Item = TypeVar("Item")
Network = IPv4Network | IPv6Network

STORED_SECRET = "stored"
"""In `accepted_secrets`, the secret that is kept in Redis."""

_HOST = re.compile(rb"[\w.-]+|\[[0-9a-f:.]+\]")
_USUAL_PORTS = {"http": ":80", "https": ":443"}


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


def as_language(typed: str) -> str:
    if tag := read_tag(typed):
        return tag
    raise ValueError(f"{typed!r} is not the tag of a language, such as de or pt-BR")


def lower_case(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def as_redis_url(url: str) -> str:
    read_redis_url(url)
    return url


def as_database_url(url: SecretStr) -> SecretStr:
    if not url.get_secret_value().startswith(("sqlite:///", "postgresql://", "postgres://")):
        raise ValueError("must start with sqlite:/// or postgresql://")
    return url


def _split_address(url: str, expected: str) -> SplitResult:
    """Raises `ValueError` with what was `expected`. The library's own errors would quote the address."""
    with suppress(ValueError):
        parts = urlsplit(url)
        # A doubled scheme would be read as the host.
        has_host = parts.hostname not in (None, "http", "https")
        if parts.scheme and has_host and url.isprintable() and not set(parts.netloc) & set(" \\"):
            return parts
    raise ValueError(f"must be {expected}")


def _origin(url: str) -> str:
    """The origin as a browser sends it. An app's page has a scheme of its own."""
    expected = "a scheme and a host, such as https://play.example.org"
    parts = _split_address(url.lower(), expected)
    if parts.path.strip("/") or "@" in parts.netloc:
        raise ValueError(f"must be {expected}")
    host = parts.netloc.removesuffix(_USUAL_PORTS.get(parts.scheme, ""))
    origin = f"{parts.scheme}://{host}"
    return origin if origin.isascii() else str(AnyUrl(origin)).removesuffix("/")


def _push_service(origin: str) -> str:
    if not re.fullmatch(r"https?://((\*\.)?[a-z0-9.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?", origin):
        raise ValueError("must be like https://push.example.org or https://*.example.org")
    return origin


def _web_address(url: str) -> str:
    expected = "an address that starts with https:// or http://"
    parts = _split_address(url, expected)
    if parts.scheme not in _USUAL_PORTS:
        raise ValueError(f"must be {expected}")
    with suppress(ValueError):
        # URL parsers let by much that no resolver would.
        if parts.port != 0 and _HOST.fullmatch((AnyHttpUrl(url).host or "").encode("idna")):
            return url
    raise ValueError("has a host or a port that cannot be right")


def as_webhook_secret(secret: SecretStr) -> SecretStr:
    with suppress(ValueError):
        if len(webhook_key(secret)) >= 16:
            return secret
    raise ValueError("must be whsec_ and the base64 of 16 bytes or more")


def webhook_key(secret: SecretStr) -> bytes:
    return base64.b64decode(secret.get_secret_value().removeprefix("whsec_").rstrip("=") + "==")


WebAddress = Annotated[str, AfterValidator(_web_address)]
Listed = Annotated[list[Item], NoDecode, BeforeValidator(_split)]
Origin = Annotated[str, AfterValidator(_origin)]
PushService = Annotated[Origin, AfterValidator(_push_service)]
WebhookEvent = Annotated[Literal["round.ended", "turn.waiting"], BeforeValidator(lower_case)]
Site = Annotated[WebAddress, AfterValidator(_origin)]
