"""On what grounds someone may watch a replay, and the links that its players give out."""

import hmac
import secrets
from collections.abc import Collection
from typing import Any

import msgspec
from sqlalchemy import Connection, Engine, LargeBinary, Row, delete, exists, func, insert, select

from rumpus_bus.messages.questions import Access, ReplayAccess, ReplayPiece, RevokeLinks, ShareReplay
from rumpus_scorekeeper import database, reading
from rumpus_scorekeeper.tables import appearances, replay_links, replay_mentions, replays, results


def access(connection: Connection, asked: ReplayAccess, banned: Collection[str]) -> Access | None:
    size = func.length(replays.c.recording).label("size")
    with_replay = select(results, size).outerjoin(replays, replays.c.number == results.c.number)
    row = connection.execute(with_replay.where(results.c.id == asked.id)).first()
    if row is None:
        return None
    played, mentioned = _part_in(connection, row.number, asked.uid) if asked.uid else (False, False)
    shared = (
        asked.is_backend
        or (asked.reads_records and row.matched)
        or (asked.link is not None and _has_link(connection, row.number, asked.link, banned))
    )
    players = reading.public_players(row)
    scorers = [each["uid"] for each in players if each["score"] is not None]
    first_pages = reading.first_pages(connection, row.number, scorers, banned) if asked.reads_records else []
    if not (played or mentioned or shared or first_pages):
        return None
    return Access(
        number=row.number,
        game=row.game,
        properties=msgspec.Raw(row.properties),
        players=msgspec.Raw(msgspec.json.encode(players)),
        started=row.started,
        ended=row.ended,
        size=row.size or 0,
        missing=_why_missing(row),
        played=played,
        mentioned=mentioned,
        shared=shared,
        first_pages=first_pages,
    )


def _part_in(connection: Connection, number: int, uid: str) -> tuple[bool, bool]:
    """Whether they played, and whether the room otherwise knew them. Whoever is forgotten has neither row."""
    played, mentioned = connection.execute(
        select(
            exists().where(appearances.c.uid == uid, appearances.c.number == number),
            exists().where(replay_mentions.c.uid == uid, replay_mentions.c.number == number),
        )
    ).one()
    return played, mentioned


def _has_link(connection: Connection, number: int, link: str, banned: Collection[str]) -> bool:
    """A link stops working while its maker is banned, since they could not revoke it."""
    made = connection.execute(select(replay_links).where(replay_links.c.number == number)).all()
    return any(
        hmac.compare_digest(each.secret.encode(), link.encode()) for each in made if each.uid not in banned
    )


def _why_missing(row: Row[Any]) -> str | None:
    if row.size:
        return None
    return "expired" if row.replay == "recorded" else row.replay or "not_recorded"


def piece(connection: Connection, asked: ReplayPiece) -> bytes:
    part = func.substr(replays.c.recording, asked.offset + 1, asked.length, type_=LargeBinary)
    return connection.scalar(select(part).where(replays.c.number == asked.number)) or b""


def share(engine: Engine, asked: ShareReplay) -> str | None:
    """A player has one link to a replay, so asking twice is harmless."""
    with database.writing(engine) as (connection, _):
        # The replay may have expired, or the player been forgotten, since the gateway looked.
        is_kept = connection.scalar(select(exists().where(replays.c.number == asked.number)))
        if not (is_kept and any(_part_in(connection, asked.number, asked.uid))):
            return None
        theirs = replay_links.c.number == asked.number, replay_links.c.uid == asked.uid
        secret: str | None = connection.scalar(select(replay_links.c.secret).where(*theirs))
        if secret is None:
            secret = secrets.token_urlsafe(16)
            connection.execute(insert(replay_links).values(number=asked.number, uid=asked.uid, secret=secret))
        return secret


def revoke(engine: Engine, asked: RevokeLinks) -> None:
    links = delete(replay_links).where(replay_links.c.number == asked.number)
    with database.writing(engine) as (connection, _):
        connection.execute(links.where(replay_links.c.uid == asked.uid) if asked.uid else links)
