"""Holds a history to the guarantees. It knows the protocol, and nothing of the server or of the faults."""

import json
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from tests.faults.followers import FOLLOWERS, Follower, View
from tests.faults.room_log import RoomLog

LONGEST_WAIT_SECONDS = 30
CLOCK_SECONDS = 5
# By the client itself, by a killed gateway, and by a gateway in doubt.
_EXPECTED_CLOSES = ("1000", "1006", "1012")
_PASSING = ("unavailable", "rate_limited")


class Violation(NamedTuple):
    guarantee: str
    """Such as `lost` or `twice`. docs/testing.md has them all."""
    evidence: str


class _Request(NamedTuple):
    kind: str
    room: RoomLog | None
    fact: tuple | None
    floor: View | None
    seconds: float
    mark: tuple | None
    repeat: bool
    must_fail: bool


@dataclass
class _Connection:
    uid: str = ""
    requests: dict = field(default_factory=dict)
    searches: int = 0
    gid: str | None = None
    follower: Follower | None = None
    view: View | None = None
    floor: View | None = None
    """Set from the reply to a `join` until its view is whole."""
    chat: list = field(default_factory=list)


class Checker:
    def __init__(self, records, complete=False):
        """A history is `complete` if no bot was stopped with a request under way."""
        self.violations = []
        self.tally = Counter()
        self._rooms = {}
        self._connections = {}
        self._marked = {}
        """The first copy of each marked request."""
        self._outcomes = {}
        self._stalls = [(each.seconds, float(each.detail)) for each in records if each.what == "stall"]
        for record in records:
            self._seconds = record.seconds
            if record.connection is not None:
                connection = self._connections.setdefault(record.connection, _Connection())
                getattr(self, f"_{record.what}")(connection, record.detail)
        for room in self._rooms.values():
            room.finish()
        for mark in self._marked.keys() - self._outcomes.keys() if complete else ():
            self._report(mark, "unknown", f"the outcome of {self._marked[mark].kind} was never learned")

    def _report(self, where, guarantee, evidence):
        self.violations.append(Violation(guarantee, f"{where}, by {self._seconds} s: {evidence}"))

    def _room(self, gid):
        if gid not in self._rooms:
            self._rooms[gid] = RoomLog(partial(self._report, gid))
        return self._rooms[gid]

    def _sent(self, connection, text):
        frame = json.loads(text)
        kind, data = frame["type"], frame["data"]
        room = self._room(data["gid"]) if "gid" in data else None
        fact = None
        mark = tuple(frame["mark"]) if "mark" in frame and kind != "join" else None
        if first := self._marked.get(mark):
            self.tally["requests sent again"] += 1
            connection.requests[frame["id"]] = first._replace(seconds=self._seconds, repeat=True)
            return
        if kind == "chat":
            fact = "said", data["text"]
        elif kind in ("leave", "room.close"):
            room.ending = True
        elif room and connection.follower:
            fact = connection.follower.fact_of(kind, data)
        if fact:
            room.unrefused[fact] += 1
        connection.searches += kind == "search"
        must_fail = kind == "order" and data.get("step") == "fail"
        request = _Request(
            kind, room, fact, room and room.latest, self._seconds, mark, repeat=False, must_fail=must_fail
        )
        connection.requests[frame["id"]] = request
        if mark:
            self._marked[mark] = request

    def _closed(self, connection, code):
        self.tally["connections"] += 1
        self.tally[f"closed with {code}"] += 1
        self.tally["requests cut off by a close"] += len(connection.requests)
        if code not in _EXPECTED_CLOSES:
            self._report(connection.uid, "protocol", f"a socket was closed with {code}")
        for request in connection.requests.values():
            self._check_wait(connection, request)

    def _got(self, connection, text):
        frame = json.loads(text)
        kind, data = frame["type"], frame.get("data", {})
        if "id" in frame:
            self._answered(connection, frame["id"], kind, data)
        elif kind == "matched":
            self._room(data["gid"]).matched.add(connection.uid)
            connection.searches -= 1
            if connection.searches < 0:
                self._report(data["gid"], "twice", "one search was matched twice")
        elif "gid" in data and data["gid"] == connection.gid:
            self._follow(connection, kind, data)

    def _answered(self, connection, request_id, kind, data):
        request = connection.requests.pop(request_id, None)
        if request is None:
            self._report(connection.uid, "twice", f"{kind} was answered twice")
            return
        self._check_wait(connection, request)
        room, error = request.room, data.get("error")
        if request.repeat and error in _PASSING:
            # It speaks only of this copy.
            return
        if request.mark and self._outcomes.setdefault(request.mark, error) != error:
            self._report(connection.uid, "twice", f"{kind} had two outcomes")
        if request.repeat and error == "not_found":
            return
        if not data["result"]:
            self._refused(connection, request, data["error"])
        elif kind == "login":
            connection.uid = data["uid"]
        elif kind == "join":
            if data["gid"] != connection.gid:
                connection.gid, connection.view, connection.chat = data["gid"], None, []
                connection.follower = FOLLOWERS[data["game"]](connection.uid)
            if not room.arrived:
                self.tally[f"{'matched' if room.matched else 'private'} rooms"] += 1
            room.arrived.add(connection.uid)
            connection.floor = request.floor
            connection.follower.see(kind, data)
        elif kind == "leave":
            connection.gid = connection.follower = None
        elif request.repeat and not (
            request.fact and connection.view and connection.view.round == request.fact[0]
        ):
            # Its pushes went with the lost socket, and no state shows it any more.
            pass
        elif request.fact and not room.ending:
            room.acknowledged.add(request.fact)
            self.tally["chat lines" if kind == "chat" else f"{type(connection.follower).__name__} moves"] += 1

    def _refused(self, connection, request, error):
        self.tally[f"refused as {error}"] += 1
        if request.fact:
            request.room.unrefused[request.fact] -= 1
        if error in ("internal", "invalid", "unauthorized") and not request.must_fail:
            self._report(connection.uid, "protocol", f"{request.kind} was refused as {error}")
        elif request.kind == "join" and error not in _PASSING and request.room.promised:
            self._report(connection.uid, "lost", f"a room or a seat is gone: join was refused as {error}")

    def _check_wait(self, connection, request):
        if self._seconds - request.seconds > LONGEST_WAIT_SECONDS:
            self._report(connection.uid, "protocol", f"{request.kind} hung on an open socket")

    def _have_bots_stalled(self):
        """Whether a busy machine has just kept them from running for half of a clock's time."""
        since = self._seconds - CLOCK_SECONDS
        overlaps = (min(end, self._seconds) - max(end - length, since) for end, length in self._stalls)
        return sum(each for each in overlaps if each > 0) > CLOCK_SECONDS / 2

    def _follow(self, connection, kind, data):
        room, follower = self._room(connection.gid), connection.follower
        # A bot moves within a moment of learning that it may, so it never runs out of time by itself.
        outcome = data["result"] if kind == "state" and data.get("result") else data
        if room.promised and outcome.get("reason") in ("timeout", "left", "master_left", "no_show"):
            if self._have_bots_stalled():
                self.tally["clocks that ran out while the bots stood still"] += 1
            else:
                self._report(connection.gid, "clock", f"{kind} gave the reason {outcome['reason']}")
            room.ending = True
        dice = follower.see(kind, data)
        if kind == "said":
            room.shown.add(("said", data["text"]))
        if room.ending:
            room.shown |= follower.facts
            return
        room.rolled(dice)
        if not follower.ready:
            return
        view = follower.view
        if connection.floor is not None:
            room.joined(view, connection.floor)
            if connection.view and view != connection.view:
                self._report(connection.gid, "gap", f"pushes added up to {connection.view}, not {view}")
        room.saw(view, connection.view, follower.exact)
        connection.view, connection.floor = view, None
        if kind == "said":
            room.heard(data["text"], view, connection.chat)
            connection.chat.append(data["text"])
