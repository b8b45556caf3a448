"""Every seek, from `search` to `matched`."""

from collections.abc import Callable, Mapping
from typing import Any

import msgspec
from pydantic_core import from_json

from rumpus import frames
from rumpus.codes import new_code
from rumpus.game import Refused, Seats
from rumpus.messages import Push
from rumpus.messages.pushes import Matched, SearchEnded
from rumpus.messages.replies import Searching
from rumpus.messages.requests import Challenge, Search
from rumpus_bus.engine import Batch, Machine
from rumpus_bus.keys import LaneId
from rumpus_bus.messages.commands import Ask, Command, Gone, Renamed
from rumpus_bus.messages.letters import Letter, MakeRoom, MakeRoomWith
from rumpus_bus.stored.counts import Figures
from rumpus_matchmaker.queues import Queues, Seek
from rumpus_matchmaker.setbacks import Setbacks

MOST_LISTED = 50
MOST_CONNECTIONS = 16
# Nobody types a matched room's code, and at this length it needs no check for a collision.
_CODE_LENGTH = 12


class Wanted(msgspec.Struct):
    """A `search`, as its gateway has checked and completed it."""

    game: str
    chosen: str = ""
    rating: int | None = None


class Seeks(Machine):
    commands = Ask | Gone | Renamed
    letters = MakeRoom | MakeRoomWith

    def __init__(
        self,
        sizes: Mapping[str, Seats],
        lane_of: Callable[[str, str], LaneId],
        batch: Batch,
        stored: dict[str, bytes],
    ) -> None:
        self._batch = batch
        self._lane_of = lane_of
        self._queues = Queues(sizes)
        self._setbacks = Setbacks()
        seeks = sorted(map(Seek.unpack, stored.values()), key=lambda seek: seek.ticket)
        self._seeks = {seek.uid: seek for seek in seeks}
        self._last_ticket = seeks[-1].ticket if seeks else 0
        for seek in seeks:
            if seek.gid is None:
                self._queues.add(seek)

    def figures(self) -> Figures:
        listed = self._queues.longest_waiting(MOST_LISTED)
        seekers = [
            {"uid": seek.uid, "name": seek.name, "game": seek.game}
            | ({"properties": from_json(seek.properties)} if seek.properties else {})
            for seek in listed
        ]
        return {"seekers": seekers, "total": len(self._queues)}

    def handle(self, command: Command) -> None:
        match command:
            case Ask(connection, uid, name, _, kind, request_id, data):
                try:
                    reply = frames.reply(kind, request_id, self._request(connection, uid, name, kind, data))
                except Refused as refused:
                    reply = frames.refusal(kind, request_id, refused)
                self._batch.answer(connection, reply)
                self._match(self._batch.now)
            case Gone(connection, uid) if uid in self._seeks:
                self._lose(self._seeks[uid], [connection])
            case Renamed(_, uid, name) if uid in self._seeks:
                self._seeks[uid].name = name
                self._store(self._seeks[uid])

    def drop_gateway(self, gateway: str) -> None:
        for seek in list(self._seeks.values()):
            if gone := [connection for connection in seek.connections if connection.startswith(gateway)]:
                self._lose(seek, gone)

    def deadline(self) -> float | None:
        deadlines = self._queues.deadline(), self._setbacks.deadline()
        return min((each for each in deadlines if each is not None), default=None)

    def run_timers(self, horizon: float, until: float) -> None:
        for uid in self._setbacks.take_rested(horizon):
            self._queues.add(self._seeks[uid])
        self._match(horizon)

    def settle(self, letter: Letter, accepted: bool) -> None:
        assert isinstance(letter, MakeRoom)
        for uid, _ in letter.players:
            seek = self._seeks.get(uid)
            if seek is None or seek.gid != letter.gid:
                continue
            if accepted:
                self._end(seek, Matched(gid=letter.gid, game=seek.game))
            elif self._setbacks.fail(uid, self._batch.now):
                seek.gid = None
                self._store(seek)
            else:
                self._end(seek, SearchEnded(reason="failed"))

    def _request(self, connection: str, uid: str, name: str, kind: str, data: bytes) -> dict[str, Any] | None:
        own = self._seeks.get(uid)
        if kind == Search.type:
            seek = self._seek(connection, uid, name, msgspec.json.decode(data, type=Wanted))
            return Searching(elsewhere=len(seek.connections) > 1).to_wire()
        if own and own.gid and (kind == Challenge.type or not self._setbacks.has_failed(uid)):
            raise Refused("illegal", "You have just been matched.")
        if kind == Challenge.type:
            self._challenge(connection, uid, name, Challenge.from_wire(data).target)
        elif own:
            self._end(own, SearchEnded(), but=connection)
        return None

    def _seek(self, connection: str, uid: str, name: str, wanted: Wanted) -> Seek:
        if wanted.game not in self._queues.sizes:
            raise Refused("not_found", "There is no such game to search for.")
        seek = self._seeks.get(uid)
        if seek and seek.wish != (wanted.game, wanted.chosen):
            if seek.gid:
                raise Refused("illegal", "You have just been matched.")
            self._end(seek, SearchEnded(), but=connection)
            seek = None
        if seek is None:
            self._last_ticket += 1
            seek = self._seeks[uid] = Seek(
                uid=uid,
                name=name,
                game=wanted.game,
                properties=wanted.chosen,
                rating=wanted.rating,
                ticket=self._last_ticket,
                since=self._batch.now,
                connections=[],
            )
            self._queues.add(seek)
        if connection not in seek.connections:
            if len(seek.connections) >= MOST_CONNECTIONS:
                raise Refused("illegal", f"You are already searching on {MOST_CONNECTIONS} devices.")
            seek.connections.append(connection)
        self._batch.move(connection, uid, inside=True)
        self._store(seek)
        return seek

    def _challenge(self, connection: str, uid: str, name: str, target: str) -> None:
        if target == uid:
            raise Refused("illegal", "You cannot play yourself.")
        other = self._seeks.get(target)
        if other is None or other.gid:
            raise Refused("not_found", "That player is no longer searching.")
        own = self._seek(connection, uid, name, Wanted(other.game, other.properties))
        # For a game that needs more than two, this is a place in its queue.
        if self._queues.sizes[other.game].min <= 2:
            self._make_room([other, own])

    def _match(self, now: float) -> None:
        while group := self._queues.next_group(now):
            self._make_room(group)

    def _make_room(self, group: list[Seek]) -> None:
        gid = new_code(_CODE_LENGTH)
        for seek in group:
            self._queues.remove(seek)
            self._setbacks.attempt(seek.uid, self._batch.now)
            seek.gid = gid
            self._store(seek)
        players, chosen = [(seek.uid, seek.name) for seek in group], group[0].properties.encode()
        letter = MakeRoomWith(gid, players, chosen) if chosen else MakeRoom(gid, players)
        self._batch.post(self._lane_of(group[0].game, gid), letter)

    def _lose(self, seek: Seek, gone: list[str]) -> None:
        seek.connections = [connection for connection in seek.connections if connection not in gone]
        if seek.connections:
            self._store(seek)
        else:
            self._end(seek, SearchEnded())

    def _end(self, seek: Seek, news: Push, but: str | None = None) -> None:
        del self._seeks[seek.uid]
        self._setbacks.forget(seek.uid)
        self._queues.remove(seek)
        self._batch.items[seek.uid] = None
        self._batch.send(
            frames.push(news), [connection for connection in seek.connections if connection != but]
        )
        for connection in seek.connections:
            self._batch.move(connection, seek.uid, inside=False)

    def _store(self, seek: Seek) -> None:
        self._batch.items[seek.uid] = seek.packed()
