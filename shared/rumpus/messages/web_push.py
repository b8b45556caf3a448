"""The requests by which a browser asks to be told of its player's turns while the page is closed."""

from pydantic import Field

from rumpus.messages.model import Message, Model
from rumpus.messages.sentences import Sentence

LONGEST_ENDPOINT = 2000
MOST_SUBSCRIPTIONS = 10
UNKNOWN_SERVICE = Sentence("This site does not send notifications through this browser's push service.")


class AskPushKey(Message):
    """Get the key to subscribe with. Refused as `unavailable` while no scorekeeper runs."""

    type = "webpush.key"


class PushKey(Model):
    key: str
    """The `applicationServerKey` for `PushManager.subscribe`, in URL-safe base64."""


class SubscriptionKeys(Model):
    p256dh: str = Field(alias="p256dh", pattern=r"^[A-Za-z0-9_-]{87}=?$")
    auth: str = Field(pattern=r"^[A-Za-z0-9_-]{22}(==)?$")


class Subscribe(Message):
    """Have your turns in slow rooms sent to this browser. The data is `PushSubscription.toJSON()`."""

    type = "webpush.subscribe"

    endpoint: str = Field(max_length=LONGEST_ENDPOINT)
    keys: SubscriptionKeys


class Unsubscribe(Message):
    """Stop having them sent there."""

    type = "webpush.unsubscribe"

    endpoint: str = Field(max_length=LONGEST_ENDPOINT, pattern=r"^[!-~]+$")
