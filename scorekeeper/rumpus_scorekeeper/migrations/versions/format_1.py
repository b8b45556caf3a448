"""The first format."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, Text

revision = "1"
down_revision = None


def upgrade() -> None:
    ledger = op.create_table("ledger", Column("last_number", BigInteger, nullable=False))
    op.bulk_insert(ledger, [{"last_number": 0}])
    op.create_table(
        "results",
        Column("number", BigInteger, primary_key=True, autoincrement=False),
        Column("id", Text, nullable=False, unique=True),
        *(Column(name, Text, nullable=False) for name in ("game", "gid", "properties", "players")),
        *(Column(name, Double, nullable=False) for name in ("started", "ended")),
        Column("round", BigInteger, nullable=False),
        Column("rated", Boolean, nullable=False),
    )
    op.create_table(
        "appearances",
        Column("uid", Text, primary_key=True),
        Column("number", BigInteger, primary_key=True, autoincrement=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "records",
        *(Column(name, Text, primary_key=True) for name in ("uid", "game")),
        *(Column(name, Integer, nullable=False) for name in ("played", "won", "drawn", "lost", "rated")),
        *(Column(name, Double, nullable=False) for name in ("last_played", "mu", "sigma")),
        Column("name", Text, nullable=False),
        Column("settled", Integer),
    )
    op.create_index("records_by_rating", "records", ["game", "settled", "uid"])
    op.create_table(
        "rating_counts",
        Column("game", Text, primary_key=True),
        Column("rating", Integer, primary_key=True, autoincrement=False),
        Column("players", Integer, nullable=False),
    )
    op.create_table(
        "bests",
        *(Column(name, Text, primary_key=True) for name in ("uid", "game", "board")),
        Column("week", Integer, primary_key=True, autoincrement=False),
        *(Column(name, Double, nullable=False) for name in ("score", "merit")),
    )
    op.create_index("bests_by_merit", "bests", ["game", "board", "week", "merit", "uid"])
    op.create_table("forgotten", Column("uid", Text, primary_key=True), Column("at", Double, nullable=False))
    op.create_table(
        "deliveries",
        Column("number", BigInteger, primary_key=True, autoincrement=False),
        Column("since", Double, nullable=False),
        Column("due", Double, nullable=False, index=True),
        Column("tries", Integer, nullable=False),
    )
