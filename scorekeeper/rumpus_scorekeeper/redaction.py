"""Taking forgotten players' names out of a recording, or out of any JSON that a game has written.

Beside a uid, it is plain whose a name is. Anywhere else, all that reads as the name goes, even if it was
someone else's too. What a client needs in order to read a frame stays: its type, its fields' names, the
screen and the actions. docs/results.md has the whole rule, and its limits.
"""

import secrets
from collections.abc import Collection, Iterable
from typing import Any

from msgspec import Raw
from msgspec.json import Decoder, decode
from msgspec.structs import replace

from rumpus.frames import plain_json
from rumpus.messages.pushes import ROOM_FACTS, ROOM_PUSHES
from rumpus.room.replays.lines import Heading, Line, Names, Step
from rumpus.room.replays.reading import Recording
from rumpus.room.results import Result
from rumpus_scorekeeper.name_search import IDENTIFIER, STAND_IN, NameSearch

_ROOM_PUSHES = {push.type for push in ROOM_PUSHES}
_ROOM_FIELDS = {"game", "screen", "actions", "owner", "players", ROOM_FACTS}

_read_lines = Decoder(Heading | Names | Step).decode_lines


def redact_recording(written: bytes, uids: Collection[str]) -> bytes:
    """Returns the recording with none of the names that it lists for these uids. It no longer lists them."""
    redactor = Redactor(Recording.read(written).names, uids)
    lines: list[Line] = _read_lines(written)
    for line in lines:
        match line:
            case Heading():
                line.properties = Raw(redactor.properties(bytes(line.properties)))
            case Names():
                line.names = [(uid, name) for uid, name in line.names if uid not in uids]
            case Step():
                line.parts = [Raw(redactor.part(bytes(part))) for part in line.parts]
                for sent in line.sent:
                    sent.frame = Raw(redactor.frame(bytes(sent.frame)))
    return b"".join([plain_json(line) + b"\n" for line in lines])


def redact_result(result: Result, uids: Collection[str]) -> Result:
    """Returns it without their names in what the game wrote. Its `players` are left to the caller."""
    redactor = Redactor([*((each.uid, each.name) for each in result.players), *result.names], uids)
    return replace(
        result,
        properties=disguise(redactor.properties(result.properties), uids),
        record=result.record and disguise(redactor.record(result.record), uids),
        names=[(uid, name) for uid, name in result.names if uid not in uids],
    )


def disguise(json: bytes, uids: Collection[str]) -> bytes:
    """Give each a uid that is nobody's. Their own would lead to their name, if they ever played again.

    By its prefix a page tells them from a player who took the stand-in as a name, and translates only theirs.
    """
    for uid in uids:
        json = json.replace(uid.encode(), f"erased-{secrets.token_hex(8)}".encode())
    return json


class Redactor:
    """Each public method takes JSON and returns JSON."""

    def __init__(self, known: Iterable[tuple[str, str]], uids: Collection[str]) -> None:
        """`known` has each uid and name that the room knew. The names of `uids` are to go."""
        self._uids = uids
        self._known = {(uid, name) for uid, name in known if name}
        self._names = {name for uid, name in self._known if uid in uids}
        self._others = {name for uid, name in self._known if uid not in uids}
        self._everyone = {uid for uid, _ in self._known}
        self._search = NameSearch(self._names, self._others | self._everyone)
        self._parts: dict[bytes, bytes] = {}

    def record(self, json: bytes) -> bytes:
        return plain_json(self._value(decode(json))) if self._may_be_in(json) else json

    def properties(self, json: bytes) -> bytes:
        return plain_json(self._fields(decode(json))) if self._may_be_in(json) else json

    def part(self, json: bytes) -> bytes:
        """Some fields of a `state`. Most parts come again in every step."""
        if json not in self._parts:
            self._parts[json] = plain_json(self._state(decode(json))) if self._may_be_in(json) else json
        return self._parts[json]

    def frame(self, json: bytes) -> bytes:
        # A list only points to the parts of a `state`.
        if json.startswith(b"[") or not self._may_be_in(json):
            return json
        frame = decode(json)
        if frame["type"] == "join":
            frame["data"]["properties"] = self._fields(frame["data"]["properties"])
        elif frame["type"] in _ROOM_PUSHES:
            frame["data"] = self._from_the_room(frame["data"])
        else:
            frame["data"] = self._fields(frame["data"])
        return plain_json(frame)

    def _may_be_in(self, json: bytes) -> bool:
        return b"\\" in json or self._search.may_be_in(json.decode())

    def _state(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {
            key: self._from_the_room(value) if key in _ROOM_FIELDS else self._value(value, key)
            for key, value in fields.items()
        }

    def _from_the_room(self, value: Any) -> Any:
        """The room itself writes a name only beside its uid."""
        if isinstance(value, list):
            return [*map(self._from_the_room, value)]
        if not isinstance(value, dict):
            return value
        if value.get("name") and value.get("uid") in self._uids:
            return value | {"name": STAND_IN}
        return {key: self._from_the_room(each) for key, each in value.items()}

    def _fields(self, fields: dict[str, Any]) -> dict[str, Any]:
        """An object whose keys the game's code has declared."""
        return {key: self._value(value, key, fields.get("uid")) for key, value in fields.items()}

    def _value(self, value: Any, key: str = "", uid: Any = None) -> Any:
        """`key` is the one that it stands under, and `uid` the one that it stands beside."""
        match value:
            case str():
                return self._text(value, key, uid)
            case list():
                return [self._value(each, key) for each in value]
            case dict():
                return self._object(value, key, uid)
        return value

    def _text(self, text: str, key: str, uid: Any) -> str:
        if key in ("name", "names") and isinstance(uid, str) and (uid, text) in self._known:
            return STAND_IN if uid in self._uids else text
        if text in self._names and key.lower().endswith(("name", "names")):
            return STAND_IN
        return text if text in self._everyone else self._search.erase(text)

    def _object(self, found: dict[str, Any], under: str, uid: Any) -> dict[str, Any]:
        redacted: dict[str, Any] = {}
        for key, value in found.items():
            new_key = self._search.erase(key)
            if new_key == key or self._is_a_field(key, found):
                new_key = key
            else:
                new_key = _unused(new_key, found.keys() | redacted.keys())
            if key in self._everyone:
                # As in `names: {uid: name}`, or `players: {uid: {name}}`.
                redacted[key] = self._value(value, under, key)
            else:
                redacted[new_key] = self._value(value, key, found.get("uid", uid))
        return redacted

    def _is_a_field(self, key: str, found: dict[str, Any]) -> bool:
        """As against a key of a dict by name, whose values are all of a kind, or which has other names."""
        if not IDENTIFIER.fullmatch(key) or not self._others.isdisjoint(found.keys() - {key}):
            return False
        kinds = {float if type(each) is int else type(each) for each in found.values() if each is not None}
        return len(kinds) > 1 or "uid" in found or key == "name"


def _unused(key: str, taken: Collection[str]) -> str:
    number, numbered = 1, key
    while numbered in taken:
        number += 1
        numbered = f"{key} {number}"
    return numbered
