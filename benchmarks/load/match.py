"""The work: a nine-move draw and a rematch, over and over. A move is done when the opponent sees it."""

import itertools
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

from picows import WSFrame, WSListener, WSMsgType, WSTransport, ws_connect

from rumpus_ops.bench.tictactoe import DRAW


@dataclass
class Tally:
    """What all the matches of one load share."""

    flat_out: bool = False
    latencies: list[float] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


class Match:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.ply = 0
        self.due_times: deque[float] = deque()  # when each move that has not been sent yet was due
        self.waiting: Seat | None = None  # the seat that is on turn, while no move is due
        self._mover: Seat | None = None
        self._due = 0.0

    def schedule_move(self, due: float) -> None:
        self.due_times.append(due)
        if self.waiting:
            self._offer(self.waiting)

    def open_round(self, first: "Seat") -> None:
        self.ply = 0
        self._offer(first)

    def see(self, seat: "Seat", cell: int) -> None:
        if self._mover is None or seat is self._mover or cell != DRAW[self.ply]:
            return  # a player's own move, coming back
        self.tally.latencies.append(time.perf_counter() - self._due)
        self._mover = None
        self.ply += 1
        if self.ply < len(DRAW):
            self._offer(seat)

    def _offer(self, seat: "Seat") -> None:
        if not (self.due_times or self.tally.flat_out):
            self.waiting = seat
            return
        self._due = self.due_times.popleft() if self.due_times else time.perf_counter()
        self.waiting = None
        self._mover = seat
        seat.move(DRAW[self.ply])


class Seat(WSListener):
    """One player's socket. A subclass speaks one server's protocol, and tells the match what it sees."""

    hosts: Iterator[str] = itertools.repeat("127.0.0.1")
    """Each new socket goes to the next, as a load balancer would send it."""

    def __init__(self, match: Match) -> None:
        self.match = match

    @classmethod
    async def fill(cls, match: Match, port: int) -> list[Self]:
        """Make a room, and seat two players in it."""
        raise NotImplementedError

    def move(self, cell: int) -> None:
        raise NotImplementedError

    def restart(self) -> None:
        raise NotImplementedError

    def receive(self, payload: bytes) -> None:
        raise NotImplementedError

    def follow_message(self, kind: str, data: dict[str, object], me: str) -> None:
        """Follow the messages that Rumpus defines, and that the peers with plain messages imitate."""
        if kind == "moved":
            self.match.see(self, data["lastMove"])  # type: ignore[arg-type]
        elif data.get("result") is False:
            self.match.tally.faults.append(f"{kind} was refused: {data}")
        elif kind == "gameover":
            self.restart()
        elif kind == "state" and data["turn"] == me:
            self.match.open_round(self)

    async def connect(self, port: int, path: str) -> None:
        await ws_connect(
            lambda: self, f"ws://{next(self.hosts)}:{port}{path}", websocket_handshake_timeout=30
        )

    def on_ws_connected(self, transport: WSTransport) -> None:
        self.socket = transport

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        kind = frame.msg_type
        if kind == WSMsgType.TEXT or kind == WSMsgType.BINARY:
            self.receive(frame.get_payload_as_bytes())
        elif kind == WSMsgType.CLOSE:
            self.match.tally.faults.append(f"the server closed a socket with {frame.get_close_code()}")

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self.match.tally.faults.append("a socket was lost")
