"""An asynchronous client that logs in, makes requests, receives pushes and reconnects."""

import asyncio
import itertools
import random
import secrets
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self
from urllib.parse import quote

import msgpack
from pydantic_core import from_json, to_json
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from rumpus.codes import read_code
from rumpus.frames import Frame
from rumpus.messages import Refused
from rumpus.messages.marks import RESEND_SECONDS

__all__ = ["Client", "ConnectionLost", "Refused"]

Data = dict[str, Any]

_HTTP_SECONDS = 30
_MOST_UNREAD = 20_000
_LARGE_STATE_BYTES = 20_000
_MOST_LARGE_STATES = 50
"""A crowd's host is sent a `state` of 200 kB several times a second, which unread would fill the memory."""
_WORTH_RETRYING = ("unavailable", "rate_limited")
_HARMLESS_TWICE = ("newgame", "search", "setname", "join", "player.rooms")
_UNMARKED = (*_HARMLESS_TWICE, "invite", "linkdevice", "room.peek")


class ConnectionLost(ConnectionError):
    """The socket closed, and the request could not be sent again. It may have been applied."""


class Client:
    """Use it with `async with`. After a lost connection it logs in again, rejoins its room,
    and sends the request under way again, which the server applies once.

    `on_frame` is called with every frame that arrives. Without it, the latest pushes wait for `next`:
    20,000 of them, but in a crowd only 50 `state`s of over 20 kB.
    """

    def __init__(
        self,
        url: str,
        *,
        name: str | None = None,
        token: str | None = None,
        binary: bool = False,
        reconnect: bool = True,
        on_frame: Callable[[Frame], None] | None = None,
        jwt: str | None = None,
    ) -> None:
        """`url` is the server's, such as `http://127.0.0.1:8000` or `wss://play.example.org/ws`."""
        self.url = url.replace("http", "ws", 1) if url.startswith("http") else url
        self.url = self.url.rstrip("/").removesuffix("/ws") + "/ws"
        self.uid = ""
        self.name = name
        self.token = token
        self.signed_in = False
        """Whether it is one of the site's accounts, and not a guest."""
        self.can_rename = True
        self.expired = False
        """Whether it reconnected after its JWT had expired, and so may only finish its round."""
        self.gid: str | None = None
        """The room that it is in."""
        self.state: Data = {}
        """The latest `state` push."""
        self.unread: deque[Frame] = deque(maxlen=_MOST_UNREAD)
        self.reconnections = 0
        self.close_code: int | None = None
        """Why the socket last closed."""
        self._large_states: deque[Frame] = deque()
        self._jwt = jwt
        self._binary = binary
        self._reconnect = reconnect
        self._on_frame = on_frame
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Data]] = {}
        self._pushed = asyncio.Event()
        self._ready = asyncio.Event()
        self._turn = asyncio.Lock()
        """Requests go one at a time, since a room remembers only a sender's last."""
        self._sender = secrets.token_urlsafe(6)
        self._number = 0
        self._leaving = False
        self._ended = False
        self._keeper: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        await self.connect()
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self.close()

    async def connect(self) -> None:
        await self._open()
        self._keeper = asyncio.create_task(self._keep_connected())

    async def close(self) -> None:
        if self._keeper is None:
            return  # A `connect` that fails leaves nothing open.
        self._keeper.cancel()
        await asyncio.wait([self._keeper])
        await self._socket.close()
        await self._reader

    async def request(self, kind: str, /, **data: Any) -> Data:
        """Send a request and return its reply's data, or raise `Refused`. It waits out a reconnection."""
        if kind == "ping" or not self._reconnect:
            await self._ready.wait()
            return await self._request(kind, data)
        async with self._turn:
            await self._ready.wait()
            marked = kind not in _UNMARKED and self._is_for_my_room(data)
            if marked:
                self._number += 1
            try:
                self._leaving = marked and kind == "leave"
                return await self._request(kind, data, marked)
            except ConnectionLost:
                if not (marked or kind in _HARMLESS_TWICE):
                    raise
                return await self._resend(kind, data, marked)
            finally:
                self._leaving = False

    async def join(self, gid: str, *, watch: bool = False) -> Data:
        """Join a room and return its `state`."""
        await self._ready.wait()
        for earlier in [frame for frame in self.unread if frame["type"] == "state"]:
            self.unread.remove(earlier)
        self.state = {}
        joined = await self.request("join", gid=gid, watch=watch)
        while self.state.get("gid") != joined["gid"]:
            await self._another_push()
        return self.state

    async def rooms(self) -> list[Data]:
        """List the player's slow rooms. Those that wait for the player come first."""
        rooms: list[Data] = (await self.request("player.rooms"))["rooms"]
        return rooms

    async def replay(self, id: str, *, seat: str | None = None, link: str | None = None) -> Data:
        """Fetch the replay of the result with this id, as a spectator or from a seat, or raise `Refused`.

        `link` is the secret that one of its players has shared. The client need not be connected.
        """
        return await self._get(f"/api/replays/{quote(id, safe='')}", seat, link)

    async def round_so_far(self, gid: str | None = None) -> Data:
        """Fetch what the player has been sent in a slow room's round. By default it is the client's room."""
        gid = gid or self.gid
        if not gid:
            raise ValueError("the client is in no room, so give a room's code")
        return await self._get(f"/api/rooms/{quote(gid, safe='')}/replay")

    async def _get(self, path: str, seat: str | None = None, link: str | None = None) -> Data:
        # It is slow to import, and most programs never get here.
        import httpx

        url = self.url.replace("ws", "http", 1).removesuffix("/ws") + path
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        if link:
            headers["Replay-Link"] = link
        try:
            async with httpx.AsyncClient(timeout=_HTTP_SECONDS) as http:
                response = await http.get(url, params={"seat": seat} if seat else {}, headers=headers)
        except httpx.RequestError as error:
            raise ConnectionError(f"the server did not answer: {error!r}") from None
        if response.headers.get("Content-Type") != "application/json":
            raise ConnectionError(f"the server, or a proxy, answered {response.status_code} with no JSON")
        answer: Data = response.json()
        if not response.is_success:
            raise Refused.from_wire(answer)
        return answer

    async def next(self, kind: str, /, *, timeout: float | None = 20, **fields: Any) -> Data:
        """Take the earliest unread push of this type that has these fields, waiting for one if need be."""
        async with asyncio.timeout(timeout):
            while True:
                for frame in self.unread:
                    if frame["type"] == kind and fields.items() <= frame["data"].items():
                        self.unread.remove(frame)
                        data: Data = frame["data"]
                        return data
                await self._another_push()

    async def _another_push(self) -> None:
        if self._ended:
            raise ConnectionLost(f"the socket closed with {self.close_code}")
        self._pushed.clear()
        await self._pushed.wait()

    def _is_for_my_room(self, data: Data) -> bool:
        return self.gid is not None and self.gid in (data.get("gid"), read_code(str(data.get("gid"))))

    async def _resend(self, kind: str, data: Data, marked: bool) -> Data:
        with suppress(TimeoutError):
            async with asyncio.timeout(RESEND_SECONDS):
                while True:
                    await asyncio.wait([self._reader], timeout=0.1)
                    await self._ready.wait()
                    if self._ended:
                        break
                    try:
                        return await self._request(kind, data, marked)
                    except ConnectionLost:
                        continue
                    except Refused as refused:
                        # The room has gone, and its memory with it.
                        if kind == "leave" and refused.error == "not_found":
                            self.gid = None
                            return {"result": True}
                        if marked and refused.error == "not_found" and not self.gid:
                            break
                        # A refusal that is worth retrying says nothing of the earlier copy's fate.
                        if refused.error not in _WORTH_RETRYING:
                            raise
        raise ConnectionLost(f"the socket closed, and the outcome of {kind!r} could not be learned")

    async def _request(self, kind: str, data: Data, marked: bool = False) -> Data:
        request_id = next(self._ids)
        message = {"type": kind, "data": data, "id": request_id}
        if marked or (kind == "join" and self._reconnect):
            message["mark"] = self._sender, self._number
        frame = msgpack.packb(message) if self._binary else to_json(message)
        answer = self._waiting[request_id] = asyncio.get_running_loop().create_future()
        try:
            await self._socket.send(frame, text=not self._binary)
            reply: Data = await answer
        except ConnectionClosed as closed:
            raise ConnectionLost(str(closed)) from None
        finally:
            del self._waiting[request_id]
            if answer.done() and not answer.cancelled():
                # It fails along with `send`, and asyncio logs a failure that nobody has looked at.
                answer.exception()
        if not reply["result"]:
            raise Refused.from_wire(reply)
        return reply

    async def _open(self) -> None:
        self._socket = await connect(self.url, max_size=None, compression=None, close_timeout=1)
        self._reader = asyncio.create_task(self._read(self._socket))
        try:
            await self._request("login", self._credentials())
            if self.gid and not self._leaving:
                await self._rejoin(self.gid)
        except BaseException:
            await self._socket.close()
            await self._reader
            raise
        self._ready.set()

    def _credentials(self) -> Data:
        # Even an empty JWT is sent, and ahead of a guest's token: whoever gave one did not ask for a guest.
        if self._jwt is not None and not self.uid:
            return {"jwt": self._jwt}
        return {"token": self.token} if self.token else {"name": self.name}

    async def _rejoin(self, gid: str) -> None:
        try:
            await self._request("join", {"gid": gid, "watch": self.state.get("watching", False)})
        except Refused as refused:
            if refused.error in _WORTH_RETRYING:
                raise
            reason = "expired" if refused.error == "unauthorized" else "closed"
            self._receive({"type": "roomclosed", "data": {"gid": gid, "reason": reason}})

    async def _keep_connected(self) -> None:
        try:
            await asyncio.shield(self._reader)
            while self._reconnect and await self._open_again():
                self.reconnections += 1
                await asyncio.shield(self._reader)
        finally:
            self._ended = True
            self._ready.set()
            self._pushed.set()

    async def _open_again(self) -> bool:
        pause = 0.1
        while True:
            await asyncio.sleep(random.uniform(pause / 2, pause))
            pause = min(pause * 2, 0.8)
            try:
                await self._open()
                return True
            except (OSError, WebSocketException):
                continue
            except Refused as refused:
                if refused.error not in _WORTH_RETRYING:
                    return False

    async def _read(self, socket: ClientConnection) -> None:
        with suppress(ConnectionClosed):
            while True:
                message = await socket.recv(decode=False)
                frame = msgpack.unpackb(message) if self._binary else from_json(message)
                self._receive(frame)
                if len(message) > _LARGE_STATE_BYTES and _is_a_crowds_state(frame) and not self._on_frame:
                    self._limit_large_states(frame)
        self.close_code = socket.close_code
        if not self._ended:
            self._ready.clear()
        for answer in self._waiting.values():
            if not answer.done():
                answer.set_exception(ConnectionLost(f"the socket closed with {self.close_code}"))

    def _limit_large_states(self, latest: Frame) -> None:
        self._large_states.append(latest)
        if len(self._large_states) > _MOST_LARGE_STATES:
            oldest = self._large_states.popleft()
            for index, frame in enumerate(self.unread):
                if frame is oldest:
                    del self.unread[index]
                    break

    def _receive(self, frame: Frame) -> None:
        # Only a reply can be a refusal: in a push, `result` is some game's own field.
        if "id" not in frame or frame["data"]["result"]:
            self._follow(frame["type"], frame["data"])
        if self._on_frame:
            self._on_frame(frame)
        if "id" not in frame:
            if not self._on_frame:
                self.unread.append(frame)
            self._pushed.set()
        else:
            answer = self._waiting.get(frame["id"])
            if answer and not answer.done():
                answer.set_result(frame["data"])

    def _follow(self, kind: str, data: Data) -> None:
        """Keep what a reconnection needs."""
        if kind == "state":
            # The room that it has just left may send one last `state`, after the next room's first.
            if self.gid in (None, data.get("gid")):
                self.state = data
        elif kind == "login":
            self.uid, self.name, self.token = data["uid"], data["name"], data["token"]
            # The server of release 0.1.0 sends none of these.
            self.signed_in = data.get("signedIn", self._jwt is not None)
            self.can_rename = data.get("canRename", True)
            self.expired = data.get("expired", False)
        elif kind == "setname":
            self.name, self.token = data["name"], data["token"]
        elif kind == "player.renamed":
            self.name = data["name"]
        elif kind == "join":
            self.gid = data["gid"]
        elif kind == "leave" or (kind == "roomclosed" and data["gid"] == self.gid):
            self.gid = None


def _is_a_crowds_state(frame: Frame) -> bool:
    return frame["type"] == "state" and "count" in frame["data"].get("$room", {})
