"""Every setting, read from `RUMPUS_*` environment variables."""

from pathlib import Path
from typing import Annotated, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from redis.asyncio.connection import parse_url

Item = TypeVar("Item")


def _split(value: object) -> object:
    return value.replace(",", " ").replace(";", " ").split() if isinstance(value, str) else value


def _redis_url(url: str) -> str:
    if not url.startswith(("redis://", "rediss://", "unix://", "redis+cluster://", "rediss+cluster://")):
        raise ValueError("must start with redis://, rediss://, unix:// or redis+cluster://")
    parse_url(url.replace("+cluster://", "://", 1))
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
    """Where Redis is: `redis://`, `rediss://`, `unix://` or `redis+cluster://host:port`."""

    partitions: int = Field(default=16, ge=1, le=1024)
    """How many partitions a new installation gets. It is stored at first start, and ignored afterwards."""

    secret: SecretStr | None = Field(default=None, min_length=16)
    """Signs players' tokens. Without it, one is made at first start and kept in Redis."""

    public_url: Site | None = None
    """The address that invitations carry. Without it, they carry the address of the inviter's page."""

    origins: Listed[Site] = []
    """Browser origins allowed beside the page's own host, separated by commas."""

    rate_limit: float = Field(default=30, ge=0)
    """Requests a second on a connection. 0 lifts every rate, cost and per-address limit, for load tests."""

    grace_seconds: float = Field(default=30, ge=0)
    """How long a disconnected player's seat is held. 0 gives it up at once."""

    idle_seconds: float = Field(default=600, gt=0)
    """How long a room with no connection is kept."""

    move_seconds: float = Field(default=30, gt=0)
    """The time for a move in a matched game."""

    master_timeout_seconds: float = Field(default=600, gt=0)
    """How long a hosted room waits for its master, and holds its players' seats."""

    chat: bool = True
    """Whether players may chat."""

    game_files: list[Path] = []
    """Python files that each hold a game, as a JSON list. `rumpus up --game` sets it."""
