"""Every setting, read from `RUMPUS_*` environment variables."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, DirectoryPath, Field, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from rumpus_bus.setting_types import (
    Listed,
    Network,
    Site,
    WebAddress,
    as_accepted_secret,
    as_database_url,
    as_network,
    as_redis_url,
    as_webhook_secret,
    check_listable,
    lower_case,
    split_at_commas,
    split_paths,
)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="RUMPUS_",
        env_ignore_empty=True,
        str_strip_whitespace=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )

    redis_url: Annotated[str, AfterValidator(as_redis_url)] = "redis://127.0.0.1:6379"
    """Where Redis is: `redis://`, `rediss://`, `unix://`, `redis+cluster://` or `redis+sentinel://`."""

    redis_replicas: int = Field(default=0, ge=0)
    """How many of Redis's replicas must hold a write before anyone is told of it."""

    sentinel_password: SecretStr | None = None
    """The sentinels' own password. That of Redis goes in its URL."""

    partitions: int = Field(default=16, ge=1, le=1024)
    """How many partitions a new installation gets. It is stored at first start, and ignored afterwards."""

    startup_seconds: float = Field(default=5, gt=0)
    """How long a service that is starting waits for Redis or the database, before it exits."""

    successor_seconds: float = Field(default=0, ge=0)
    """How long a game's last worker, or the last matchmaker, waits for another when it is told to stop."""

    secret: Annotated[SecretStr, Field(min_length=16), AfterValidator(check_listable)] | None = None
    """Signs players' tokens; 16 characters or more. Without it, one is made and kept in Redis."""

    accepted_secrets: Annotated[
        list[Annotated[SecretStr, AfterValidator(as_accepted_secret)]],
        NoDecode,
        BeforeValidator(split_at_commas),
    ] = []
    """Other secrets whose tokens are accepted, separated by commas. `stored` is the one kept in Redis."""

    public_url: Site | None = None
    """The address that invitations carry. Without it, they carry the address of the inviter's page."""

    origins: Listed[Site] = []
    """Browser origins allowed beside the page's own host, separated by commas."""

    trusted_proxies: Listed[Annotated[Network, BeforeValidator(as_network)]] = []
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

    database_url: Annotated[SecretStr, AfterValidator(as_database_url)] | None = None
    """For the scorekeeper: `sqlite:///PATH` or `postgresql://`. `rumpus up` has one in its data folder."""

    history_days: float = Field(default=365, gt=0)
    """How long each round's result is kept. Counts, ratings and best scores are kept for good."""

    chat: bool = True
    """Whether players may chat."""

    blocked_words: Path | None = None
    """A UTF-8 file of words that names and chat may not contain. A gateway reads it when it starts."""

    jwt_secret: Annotated[SecretStr, Field(min_length=16)] | None = None
    """Checks the JWTs of your site's users, if they are signed with HMAC."""

    jwks_url: WebAddress | None = None
    """Where the public keys for those JWTs are."""

    jwt_issuer: str | None = None
    """The `iss` that a JWT must have."""

    jwt_audience: Listed[str] = []
    """A JWT's `aud` must hold one of these, separated by commas."""

    jwt_claims: Listed[str] = []
    """The claims that rules may see, separated by commas."""

    guests: bool = True
    """Whether anyone may play without a JWT."""

    login_url: WebAddress | None = None
    """Where the page sends a player who needs a JWT."""

    api_key: Annotated[SecretStr, Field(min_length=16)] | None = None
    """Opens the backend's API, to whoever has it; 16 characters or more."""

    webhook_url: WebAddress | None = None
    """Where the scorekeeper posts each result."""

    webhook_secret: Annotated[SecretStr, AfterValidator(as_webhook_secret)] | None = None
    """Signs those posts: `whsec_` and base64."""

    games: Listed[Annotated[str, BeforeValidator(lower_case)]] = []
    """The games on offer, separated by commas. Without it, all that are installed."""

    title: str = Field(default="Rumpus", max_length=60)
    """The site's name."""

    theme: DirectoryPath | None = None
    """A folder with your own style sheet, logo and icon."""

    frame_ancestors: Listed[Annotated[Site, Field(pattern=r"^[\w.:/*\[\]-]+$")]] = []
    """The sites that may show the page in a frame, separated by commas."""

    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(lower_case)] = "info"
    """`debug`, `info`, `warning` or `error`. `debug` adds exceptions' messages, which can quote a secret."""

    log_format: Annotated[Literal["auto", "text", "json"], BeforeValidator(lower_case)] = "auto"
    """`text`, `json`, or `auto` for text in a terminal and JSON elsewhere."""

    game_files: Annotated[list[Path], NoDecode, BeforeValidator(split_paths)] = []
    """Python files that each hold a game, separated by commas or as a JSON list. `up --game` sets it."""
