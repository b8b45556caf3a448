"""Every setting, read from `RUMPUS_*` environment variables."""

import json
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated, Literal, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from rumpus_bus.redis_url import read as read_redis_url

Item = TypeVar("Item")
Network = IPv4Network | IPv6Network

STORED_SECRET = "stored"
"""In `accepted_secrets`, the secret that is kept in Redis."""


def _split(value: object) -> object:
    return value.replace(",", " ").replace(";", " ").split() if isinstance(value, str) else value


def _split_at_commas(value: object) -> object:
    if not isinstance(value, str):
        return value
    return [item for part in value.split(",") if (item := part.strip())]


def _split_paths(value: object) -> object:
    return (
        json.loads(value)
        if isinstance(value, str) and value.lstrip().startswith("[")
        else _split_at_commas(value)
    )


def _listable(secret: SecretStr) -> SecretStr:
    if "," in secret.get_secret_value():
        raise ValueError("cannot contain a comma; to accept several secrets, see RUMPUS_ACCEPTED_SECRETS")
    return secret


def _accepted_secret(secret: SecretStr) -> SecretStr:
    typed = secret.get_secret_value()
    if typed.lower() == STORED_SECRET:
        return SecretStr(STORED_SECRET)
    if len(typed) < 16:
        raise ValueError(f"each must have 16 characters or more, or be the word {STORED_SECRET}")
    return secret


def _network(typed: object) -> Network:
    try:
        return ip_network(str(typed), strict=False)
    except ValueError:
        raise ValueError(f"{typed!r} is not an address or a range, such as 10.0.0.0/8") from None


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _redis_url(url: str) -> str:
    read_redis_url(url)
    return url


def _database_url(url: SecretStr) -> SecretStr:
    if not url.get_secret_value().startswith(("sqlite:///", "postgresql://", "postgres://")):
        raise ValueError("must start with sqlite:/// or postgresql://")
    return url


def _site(url: str) -> str:
    parts = urlsplit(url.lower())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
        raise ValueError("must be a scheme and a host, such as https://play.example.org")
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.removesuffix(usual_port)}"


Listed = Annotated[list[Item], NoDecode, BeforeValidator(_split)]
Site = Annotated[str, AfterValidator(_site)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="RUMPUS_",
        env_ignore_empty=True,
        str_strip_whitespace=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )

    redis_url: Annotated[str, AfterValidator(_redis_url)] = "redis://127.0.0.1:6379"
    """Where Redis is: `redis://`, `rediss://`, `unix://`, `redis+cluster://` or `redis+sentinel://`."""

    redis_replicas: int = Field(default=0, ge=0)
    """How many of Redis's replicas must hold a write before anyone is told of it."""

    sentinel_password: SecretStr | None = None
    """The sentinels' own password. That of Redis goes in its URL."""

    partitions: int = Field(default=16, ge=1, le=1024)
    """How many partitions a new installation gets. It is stored at first start, and ignored afterwards."""

    secret: Annotated[SecretStr, Field(min_length=16), AfterValidator(_listable)] | None = None
    """Signs players' tokens; 16 characters or more. Without it, one is made and kept in Redis."""

    accepted_secrets: Annotated[
        list[Annotated[SecretStr, AfterValidator(_accepted_secret)]],
        NoDecode,
        BeforeValidator(_split_at_commas),
    ] = []
    """Other secrets whose tokens are accepted, separated by commas. `stored` is the one kept in Redis."""

    public_url: Site | None = None
    """The address that invitations carry. Without it, they carry the address of the inviter's page."""

    origins: Listed[Site] = []
    """Browser origins allowed beside the page's own host, separated by commas."""

    trusted_proxies: Listed[Annotated[Network, BeforeValidator(_network)]] = []
    """Addresses and ranges whose `X-Forwarded-For` is believed, separated by commas."""

    rate_limit: float = Field(default=30, ge=0)
    """Requests a second on a connection. 0 lifts every rate, cost and per-address limit, for load tests."""

    address_sockets: int = Field(default=2000, ge=1)
    """Open sockets from one address, at each gateway."""

    address_logins: int = Field(default=2000, ge=1)
    """New players a minute from one address, at each gateway. A returning player counts as a fifth."""

    address_rooms: int = Field(default=1000, ge=1)
    """New rooms a minute from one address, at each gateway. A search or a challenge counts as half."""

    address_wrong_codes: int = Field(default=300, ge=1)
    """Different wrong room codes a minute from one address, at each gateway."""

    address_work: int = Field(default=12_000, ge=1)
    """Milliseconds a minute of costly requests from one address, at each gateway. Past it, none may join."""

    address_reads: int = Field(default=1200, ge=1)
    """Leaderboards and records read a minute from one address, at each gateway."""

    login_seconds: float = Field(default=30, gt=0)
    """How long a socket has to log in, and an HTTP request to be sent and answered."""

    grace_seconds: float = Field(default=30, ge=0)
    """How long a disconnected player's seat is held. 0 gives it up at once."""

    idle_seconds: float = Field(default=600, gt=0)
    """How long a room with no connection is kept."""

    move_seconds: float = Field(default=30, gt=0)
    """The time for a move in a matched game."""

    master_timeout_seconds: float = Field(default=600, gt=0)
    """How long a hosted room waits for its master, and holds its players' seats."""

    rule_seconds: float = Field(default=10, ge=0.1)
    """How long one step of a game's rules may take. Past it, the request is refused as `internal`."""

    unreadable_seconds: float = Field(default=7 * 24 * 3600, gt=0)
    """How long a room is kept that no running worker can read."""

    database_url: Annotated[SecretStr, AfterValidator(_database_url)] | None = None
    """For the scorekeeper: `sqlite:///PATH` or `postgresql://`. `rumpus up` has one in its data folder."""

    history_days: float = Field(default=365, gt=0)
    """How long each round's result is kept. Counts, ratings and best scores are kept for good."""

    chat: bool = True
    """Whether players may chat."""

    blocked_words: Path | None = None
    """A UTF-8 file of words that names and chat may not contain. A gateway reads it when it starts."""

    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(_lower)] = "info"
    """`debug`, `info`, `warning` or `error`. `debug` adds exceptions' messages, which can quote a secret."""

    log_format: Annotated[Literal["auto", "text", "json"], BeforeValidator(_lower)] = "auto"
    """`text`, `json`, or `auto` for text in a terminal and JSON elsewhere."""

    game_files: Annotated[list[Path], NoDecode, BeforeValidator(_split_paths)] = []
    """Python files that each hold a game, separated by commas or as a JSON list. `up --game` sets it."""
