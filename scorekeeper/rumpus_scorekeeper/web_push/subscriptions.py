"""Each player's browsers, and the installation's key, as the database has them."""

import time

from sqlalchemy import Engine, delete, select, update

from rumpus.messages.web_push import MOST_SUBSCRIPTIONS, UNKNOWN_SERVICE
from rumpus_bus.messages.questions import AddSubscription
from rumpus_scorekeeper import bulk, database
from rumpus_scorekeeper.tables import counter, subscriptions
from rumpus_scorekeeper.web_push import encryption
from rumpus_scorekeeper.web_push.services import PushServices

_RENEWED_AFTER_SECONDS = 86_400


def private_key(engine: Engine) -> str:
    """The VAPID key, which is made when it is first needed."""
    with engine.connect() as connection:
        if key := connection.scalar(select(counter.c.vapid_key)):
            return str(key)
    with database.writing(engine) as (connection, _):
        unless_made = update(counter).where(counter.c.vapid_key.is_(None))
        connection.execute(unless_made.values(vapid_key=encryption.new_key()))
        return str(connection.scalar(select(counter.c.vapid_key)))


def add(engine: Engine, services: PushServices, new: AddSubscription) -> str:
    """Returns why it is refused, or nothing. It takes the address from any other player who had it."""
    service = services.of(new.endpoint)
    if service is None:
        return UNKNOWN_SERVICE.message
    if not encryption.is_public_key(new.p256dh):
        return "The subscription's p256dh is not a P-256 public key."
    fields, now = (new.endpoint, new.uid, service, new.p256dh, new.auth, new.site), time.time()
    # The page sends it at every visit, which need not cost a write.
    with engine.connect() as connection:
        for *stored, renewed in bulk.rows_with(connection, subscriptions.c.endpoint, [new.endpoint]):
            if tuple(stored) == fields and renewed > now - _RENEWED_AFTER_SECONDS:
                return ""
    with database.writing(engine) as (connection, _):
        bulk.upsert(connection, subscriptions, [(*fields, now)])
        theirs = select(subscriptions.c.endpoint).where(subscriptions.c.uid == new.uid)
        oldest = theirs.order_by(subscriptions.c.renewed.desc()).offset(MOST_SUBSCRIPTIONS)
        connection.execute(delete(subscriptions).where(subscriptions.c.endpoint.in_(oldest)))
    return ""


def remove(engine: Engine, uid: str, endpoint: str) -> None:
    with database.writing(engine) as (connection, _):
        theirs = subscriptions.c.uid == uid, subscriptions.c.endpoint == endpoint
        connection.execute(delete(subscriptions).where(*theirs))
