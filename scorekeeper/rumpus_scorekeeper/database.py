"""Opening the database, and the little in which SQLite and PostgreSQL differ."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, Engine, Table, create_engine, event, make_url, text, update
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError

from rumpus_bus.errors import StartupError
from rumpus_scorekeeper.tables import counter

_MIGRATION_LOCK = 0x72756D70
# A writer that freezes while it holds the counter must not hold up the others for long.
_POSTGRESQL_OPTIONS = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 10}
_IDLE_IN_TRANSACTION = "SET LOCAL idle_in_transaction_session_timeout = '15s'"


def open_engine(url: str) -> Engine:
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        parsed = None
    if parsed is None or "@" in (parsed.host or ""):
        raise StartupError(
            "RUMPUS_DATABASE_URL cannot be read: percent-encode its password, such as %40 for @"
        )
    # An error's text would otherwise list players' names and rooms' codes.
    if parsed.drivername != "sqlite":
        parsed = parsed.set(drivername="postgresql+psycopg")
        return create_engine(
            parsed, connect_args=_POSTGRESQL_OPTIONS, pool_pre_ping=True, hide_parameters=True
        )
    engine = create_engine(parsed, connect_args={"timeout": 15}, hide_parameters=True)
    event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA secure_delete = ON")


def migrate(engine: Engine) -> None:
    """Any number of replicas may start at once."""
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            connection.execute(text("BEGIN IMMEDIATE"))
        else:
            connection.execute(text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))
        config = Config(attributes={"connection": connection})
        migrations = str(Path(__file__).with_name("migrations"))
        # Alembic's options are interpolated, so a percent sign in a path must be doubled.
        config.set_main_option("script_location", migrations.replace("%", "%%"))
        try:
            command.upgrade(config, "head")
        except CommandError:
            raise StartupError("the database is of a later release of Rumpus: upgrade this service") from None


@contextmanager
def writing(engine: Engine) -> Iterator[tuple[Connection, int]]:
    """Open a transaction with no other writer. It yields the number of the last result too."""
    with engine.begin() as connection:
        if engine.dialect.name != "sqlite":
            connection.execute(text(_IDLE_IN_TRANSACTION))
        locking = update(counter).values(last_number=counter.c.last_number).returning(counter.c.last_number)
        yield connection, connection.execute(locking).scalar_one()


def upsert(connection: Connection, table: Table, rows: Sequence[dict[str, Any]]) -> None:
    """Insert the rows, or replace those that have the same keys."""
    if rows:
        dialect = sqlite if connection.dialect.name == "sqlite" else postgresql
        insert = dialect.insert(table)
        rest = {column.name: insert.excluded[column.name] for column in table.c if not column.primary_key}
        connection.execute(
            insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=rest), rows
        )
