"""Colyseus 0.18: a seat is reserved over HTTP, and a frame's first byte says what it holds."""

import asyncio
import json
from contextlib import closing
from http.client import HTTPConnection
from typing import Self

import msgpack
from picows import WSMsgType

from benchmarks.load.match import Match, Seat
from rumpus_ops.bench.tictactoe import DRAW

JOINED, MESSAGE, WHOLE_STATE, PATCH = 10, 13, 14, 15
SET_FIRST_FIELD, NEXT_OBJECT = 0x80, b"\xff"


def _reserve(port: int, path: str) -> dict[str, str]:
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as http:
        http.request("POST", f"/matchmake/{path}", "{}", {"Content-Type": "application/json"})
        reservation: dict[str, str] = json.load(http.getresponse())
        return reservation


def _frame(kind: str, data: object) -> bytes:
    return bytes([MESSAGE, *msgpack.packb(kind), *msgpack.packb(data)])


MOVES = [_frame("move", {"cell": cell}) for cell in range(9)]
RESTART = _frame("restart", {})


class MessagesSeat(Seat):
    def __init__(self, match: Match) -> None:
        super().__init__(match)
        self._session = ""
        self._joined = asyncio.Event()

    @classmethod
    async def fill(cls, match: Match, port: int) -> list[Self]:
        seats = [cls(match), cls(match)]
        path = "create/tictactoe"
        for seat in seats:
            held = await asyncio.to_thread(_reserve, port, path)
            seat._session = held["sessionId"]
            await seat.connect(port, f"/{held['processId']}/{held['roomId']}?sessionId={seat._session}")
            await seat._joined.wait()
            path = f"joinById/{held['roomId']}"
        return seats

    def move(self, cell: int) -> None:
        self.socket.send(WSMsgType.BINARY, MOVES[cell])

    def restart(self) -> None:
        self.socket.send(WSMsgType.BINARY, RESTART)

    def receive(self, payload: bytes) -> None:
        if payload[0] == MESSAGE:
            end = 2 + (payload[1] & 0x1F)  # the type is a short MessagePack string
            self.follow_message(payload[2:end].decode(), msgpack.unpackb(payload[end:]), self._session)
        elif payload[0] == JOINED:
            self.socket.send(WSMsgType.BINARY, bytes([JOINED]))
            self._joined.set()


class StateSeat(MessagesSeat):
    """Reads one field of each patch: `ply`, the count of this round's moves."""

    def __init__(self, match: Match) -> None:
        super().__init__(match)
        self._ply = 0
        self._opens_next_round = False
        self._synced = asyncio.Event()

    @classmethod
    async def fill(cls, match: Match, port: int) -> list[Self]:
        seats = await super().fill(match, port)
        for seat in seats:
            await seat._synced.wait()
        match.open_round(seats[0])
        seats[1]._opens_next_round = True
        return seats

    def receive(self, payload: bytes) -> None:
        if payload[0] == WHOLE_STATE:
            self._synced.set()
        elif payload[0] != PATCH:
            super().receive(payload)
        elif self._ply == len(DRAW):
            self._begin_round()
        elif bytes([SET_FIRST_FIELD, self._ply + 1]) in payload.partition(NEXT_OBJECT)[0]:
            self._ply += 1
            self.match.see(self, DRAW[self._ply - 1])
            if self._ply == len(DRAW):
                self.restart()

    def _begin_round(self) -> None:
        self._ply = 0
        if self._opens_next_round:
            self.match.open_round(self)
        self._opens_next_round = not self._opens_next_round
