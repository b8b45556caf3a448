"""Every setting, read from `RUMPUS_*` environment variables."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, DirectoryPath, Field, SecretStr, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from rumpus.time_limit import RULE_SECONDS
from rumpus_bus.setting_types import (
    Listed,
    Network,
    Origin,
    PushService,
    Site,
    WebAddress,
    WebhookEvent,
    as_accepted_secret,
    as_database_url,
    as_language,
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
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )

    redis_url: Annotated[str, AfterValidator(as_redis_url)] = "redis://127.0.0.1:6379"
    """The URL of Redis: `redis://`, `rediss://`, `unix://`, `redis+cluster://` or `redis+sentinel://`."""

    redis_replicas: int | None = Field(default=None, ge=0)
    """How many of Redis's replicas must hold each write. By default 1, wherever a primary has had any."""

    accept_data_loss: bool = False
    """Whether a service may start on a Redis that can lose moves."""

    sentinel_password: SecretStr | None = None
    """The password of the sentinels themselves. Redis's password goes in its URL."""

    partitions: int = Field(default=16, ge=1, le=1024)
    """How many partitions a new installation gets. It has no effect after the first start."""

    startup_seconds: float = Field(default=5, gt=0)
    """How long a service that is starting waits for Redis or the database, before it exits."""

    successor_seconds: float = Field(default=0, ge=0)
    """How long a game's last worker, or the last matchmaker, waits for a replacement before it stops."""

    time_scale: float = Field(default=1, ge=0.1, le=10)
    """A factor for the engine's own timeouts, which tests use to run faster. Leave it at 1."""

    secret: Annotated[SecretStr, Field(min_length=16), AfterValidator(check_listable)] | None = None
    """The secret that signs tokens, of 16 characters or more. By default one is made and kept in Redis."""

    accepted_secrets: Annotated[
        list[Annotated[SecretStr, AfterValidator(as_accepted_secret)]],
        NoDecode,
        BeforeValidator(split_at_commas),
    ] = []
    """Other secrets whose tokens are accepted. The word `stored` means the one that is kept in Redis."""

    public_url: Site | None = None
    """The address that invitations carry. By default it is the address of the inviter's page."""

    origins: Listed[Origin] = []
    """The origins of other sites and apps that may open a socket, such as `capacitor://localhost`."""

    trusted_proxies: Listed[Annotated[Network, BeforeValidator(as_network)]] = []
    """The addresses and ranges of the proxies whose `X-Forwarded-For` is believed."""

    rate_limit: float = Field(default=30, ge=0)
    """How many requests a connection may make a second. 0 lifts this limit and those on addresses."""

    address_sockets: int = Field(default=2000, ge=1)
    """How many sockets one address may have open at each gateway."""

    address_logins: int = Field(default=2000, ge=1)
    """How many new players one address may log in a minute, at each gateway."""

    address_rooms: int = Field(default=1000, ge=1)
    """How many rooms one address may make a minute, at each gateway."""

    address_slow_rooms: int = Field(default=2000, ge=1)
    """How many slow rooms one address may make a day, at each gateway."""

    address_wrong_codes: int = Field(default=300, ge=1)
    """How many different wrong room codes one address may try a minute, at each gateway."""

    address_work: int = Field(default=12_000, ge=1)
    """How many milliseconds of work one address's costly requests may take a minute, at each gateway."""

    address_reads: int = Field(default=1200, ge=1)
    """How many leaderboards and records one address may read a minute, at each gateway."""

    login_seconds: float = Field(default=30, gt=0)
    """How long a socket may take to log in, and an HTTP request to be sent or answered."""

    grace_seconds: float = Field(default=30, ge=0)
    """How long a disconnected player's seat is held. 0 gives it up at once."""

    idle_seconds: float = Field(default=600, gt=0)
    """How long a room with no connection is kept."""

    slow_seconds: float = Field(default=30 * 24 * 3600, gt=0)
    """How long a slow room with no connection is kept."""

    move_seconds: float = Field(default=30, gt=0)
    """How long a player has for a move in a matched game."""

    master_timeout_seconds: float = Field(default=600, gt=0)
    """How long a hosted room waits for its master, and holds its players' seats."""

    rule_seconds: float = Field(default=RULE_SECONDS, ge=0.1)
    """How long one step of a game's rules may take before it is undone."""

    job_processes: int | None = Field(default=None, ge=1)
    """How many plain jobs a worker runs at once. By default 32, or two for each core if that is more."""

    job_memory_mb: int | None = Field(default=None, ge=1)
    """How many MiB a worker's jobs may take in all. By default half of its container's or machine's."""

    unreadable_seconds: float = Field(default=7 * 24 * 3600, gt=0)
    """How long a room is kept when no running worker can read it."""

    results: bool = True
    """Whether rounds' results are kept. Turning this off deletes none."""

    database_url: Annotated[SecretStr, AfterValidator(as_database_url)] | None = None
    """The scorekeeper's database: `sqlite:///PATH` or `postgresql://`. `rumpus up` makes its own."""

    history_days: float = Field(default=365, gt=0)
    """How many days each round's result is kept."""

    replay_days: float = Field(default=30, ge=0)
    """How many days each round's replay is kept. With 0, none is recorded."""

    chat: bool = True
    """Whether players may chat."""

    blocked_words: Path | None = None
    """A UTF-8 file of words that names and chat may not contain."""

    jwt_secret: Annotated[SecretStr, Field(min_length=16)] | None = None
    """The secret that your site signs its JWTs with, if it uses HMAC. It needs 16 characters or more."""

    jwks_url: WebAddress | None = None
    """The URL of the public keys for your site's JWTs, if it signs them with a private key."""

    jwks_allow_http: bool = False
    """Whether those keys may be fetched over plain http from another machine."""

    jwt_issuer: str | None = None
    """The `iss` that a JWT must have."""

    jwt_audience: Listed[str] = []
    """The audiences, of which a JWT's `aud` must hold one. With none, it may have no `aud`."""

    jwt_claims: Listed[str] = []
    """The claims of a JWT that a game's rules may see."""

    guests: bool = True
    """Whether anyone may play without a JWT."""

    login_url: WebAddress | None = None
    """Where the page sends a player who needs a JWT."""

    api_key: Annotated[SecretStr, Field(min_length=16)] | None = None
    """The key to the backend's API, of 16 characters or more. Without it, that API is off."""

    webhook_url: WebAddress | None = None
    """Where the scorekeeper posts events."""

    webhook_events: Listed[WebhookEvent] = Field(default=["round.ended"], min_length=1)
    """The events that the webhook gets: `round.ended`, `turn.waiting`, or both."""

    webhook_secret: Annotated[SecretStr, AfterValidator(as_webhook_secret)] | None = None
    """The secret that signs the webhook's posts: `whsec_`, then 16 bytes or more in base64."""

    push_services: Listed[PushService] = []
    """The origins of push services to post to, beside those of Google, Mozilla, Apple and Microsoft."""

    games: Listed[Annotated[str, BeforeValidator(lower_case)]] = []
    """The games on offer. By default every installed game is offered."""

    title: str = Field(default="Rumpus", max_length=60)
    """The site's name."""

    theme: DirectoryPath | None = None
    """A folder with your own style sheet, logo, icon and translations."""

    languages: Listed[Annotated[str, AfterValidator(as_language)]] = []
    """The languages on offer, such as `de,fr`. The first is for a browser that asks for none of them.
    By default there are all that have texts, with English first."""

    frame_ancestors: Listed[Annotated[Origin, Field(pattern=r"^[\w.:/*\[\]-]+$")]] = []
    """The sites that may show the page in a frame."""

    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(lower_case)] = "info"
    """How much is logged: `debug`, `info`, `warning` or `error`. At `debug` a log can quote a secret."""

    log_format: Annotated[Literal["auto", "text", "json"], BeforeValidator(lower_case)] = "auto"
    """The log's format: `text`, `json`, or `auto` for text in a terminal and JSON elsewhere."""

    game_files: Annotated[list[Path], NoDecode, BeforeValidator(split_paths)] = []
    """Python files that each hold a game. Give a JSON list if a path has a comma in it."""

    def posts_to_webhook(self, event: WebhookEvent) -> bool:
        return bool(self.webhook_url) and event in self.webhook_events

    @model_validator(mode="before")
    @classmethod
    def _trim(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A file with Windows line ends leaves a carriage return on each value. An empty one is unset."""
        trimmed = {name: value.strip() if isinstance(value, str) else value for name, value in given.items()}
        return {name: value for name, value in trimmed.items() if value != ""}
