"""The two peers that speak Socket.IO, straight over a WebSocket: boardgame.io and python-socketio."""

import asyncio
import secrets
from typing import Any, Self

from picows import WSMsgType
from pydantic_core import from_json, to_json

from benchmarks.load.match import Match, Seat
from rumpus_ops.bench.tictactoe import DRAW

OPEN, PING, PONG, CONNECT, EVENT, ACK = b"0", b"2", b"3", b"40", b"42", b"43"


class SocketIoSeat(Seat):
    namespace = b""

    def __init__(self, match: Match, gid: str, place: int) -> None:
        super().__init__(match)
        self.gid = gid
        self.place = place
        self.sid = ""
        self.seated = asyncio.Event()

    @classmethod
    async def fill(cls, match: Match, port: int) -> list[Self]:
        gid = secrets.token_hex(4)
        seats = [cls(match, gid, place) for place in range(2)]
        for seat in reversed(seats):  # the first to move comes last, so that both see the move
            await seat.connect(port, "/socket.io/?EIO=4&transport=websocket")
            await seat.seated.wait()
        return seats

    def join(self) -> None:
        raise NotImplementedError

    def on_event(self, name: str, *arguments: Any) -> None:
        raise NotImplementedError

    def emit(self, *event: object, ack_id: bytes = b"") -> None:
        self.socket.send(WSMsgType.TEXT, EVENT + self.namespace + ack_id + to_json(event))

    def receive(self, payload: bytes) -> None:
        if payload.startswith(EVENT):
            self.on_event(*from_json(payload[payload.index(b"[") :]))
        elif payload.startswith(ACK):
            self.on_event("reply", *from_json(payload[payload.index(b"[") :]))
        elif payload.startswith(CONNECT):
            self.sid = from_json(payload[payload.index(b"{") :])["sid"]
            self.join()
        elif payload.startswith(OPEN):
            self.socket.send(WSMsgType.TEXT, CONNECT + self.namespace)
        elif payload == PING:
            self.socket.send(WSMsgType.TEXT, PONG)


class PythonSocketIoSeat(SocketIoSeat):
    def join(self) -> None:
        self.emit("join", {"gid": self.gid}, ack_id=b"1")

    def move(self, cell: int) -> None:
        self.emit("move", {"gid": self.gid, "cell": cell}, ack_id=b"2")

    def restart(self) -> None:
        self.emit("restart", {"gid": self.gid}, ack_id=b"3")

    def on_event(self, name: str, *arguments: Any) -> None:
        self.seated.set()
        self.follow_message(name, arguments[0], self.sid)


class BoardgameSeat(SocketIoSeat):
    namespace = b"/tictactoe,"
    _state_id = 0

    def join(self) -> None:
        self.emit("sync", self.gid, str(self.place), None, 2)

    def move(self, cell: int) -> None:
        self._make("move", [cell])

    def restart(self) -> None:
        self._make("restart", [])

    def on_event(self, name: str, *arguments: Any) -> None:
        if name == "sync":
            self.seated.set()
            self._follow(arguments[1]["state"])
        elif name == "update":
            self._follow(arguments[1])

    def _follow(self, state: dict[str, Any]) -> None:
        self._state_id, game = state["_stateID"], state["G"]
        if game["ply"] == 0 and state["ctx"]["currentPlayer"] == str(self.place):
            self.match.open_round(self)
        elif game["ply"] and not game["rematch"]:
            self.match.see(self, game["lastMove"])
            if game["ply"] == len(DRAW):
                self.restart()

    def _make(self, move: str, arguments: list[int]) -> None:
        player = str(self.place)
        action = {"type": "MAKE_MOVE", "payload": {"type": move, "args": arguments, "playerID": player}}
        self.emit("update", action, self._state_id, self.gid, player)
