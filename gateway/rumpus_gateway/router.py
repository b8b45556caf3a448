"""Where each request goes: to the connection's room, or to a handler."""

import asyncio
import itertools

from rumpus.codes import read_code
from rumpus.messages import Refused
from rumpus.messages.requests import ROOM_REQUESTS, Chat
from rumpus_bus import envelopes
from rumpus_bus.errors import BusError, NotApplied
from rumpus_gateway import handlers, meters
from rumpus_gateway.gateway import Gateway
from rumpus_gateway.incoming import Incoming
from rumpus_gateway.link import OUT_OF_MEMORY, UNREACHABLE, Link
from rumpus_gateway.session import SERVICE_RESTART, Session

_CHAT = Chat.type


class Router:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._numbers = itertools.count()
        self._tasks: set[asyncio.Task[None]] = set()
        of_games = {kind for rules in gateway.games.values() for kind in rules.spec.request_models}
        self._for_rooms = of_games.union(request.type for request in ROOM_REQUESTS) - handlers.HANDLERS.keys()
        meters.REQUESTS.update(dict.fromkeys(("ping", *handlers.HANDLERS, *self._for_rooms), 0))

    def connection_id(self, binary: bool) -> str:
        return envelopes.connection_id(self._gateway.id, binary, next(self._numbers))

    def dispatch(self, session: Session, request: Incoming) -> None:
        if request.problem:
            raise request.problem
        kind = request.kind
        if kind in self._for_rooms:
            room, data = session.room, request.data
            if room is None or data.get("gid") != session.gid or "uid" in data:
                room = _addressed_room(session, request)
            if kind == _CHAT:
                self._check_chat(session, request)
            room.ask(session, request, session.gid, request.json())
        elif kind == "ping":
            if session.uid:
                _check_identity(session, request)
            session.reply()
            session.proceed()
        elif handler := handlers.HANDLERS.get(kind):
            if kind != "login":
                _check_identity(session, request)
            task = asyncio.create_task(self._handle(handler, session, request))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        else:
            raise Refused("invalid", "There is no such request.")

    def forget(self, session: Session, by_server: bool) -> None:
        self._gateway.sessions.discard(session)
        self._gateway.cancel_login_deadline(session)
        self._gateway.addresses.leave(session.address)
        self._gateway.bulletin.watchers.pop(session, None)
        if session.uid:
            self._gateway.links.go_offline(session, by_server)

    def _check_chat(self, session: Session, request: Incoming) -> None:
        text = Chat.from_wire(request.json()).text
        if session.allowance:
            session.allowance.take_slowly(_CHAT)
        self._gateway.blocked_words.check(text, "message")

    async def _handle(self, handler: handlers.Handler, session: Session, request: Incoming) -> None:
        try:
            await handler(self._gateway, session, request)
        except Refused as refused:
            session.refuse(refused)
        except NotApplied as error:
            session.refuse(Refused("unavailable", OUT_OF_MEMORY if error.out_of_memory else UNREACHABLE))
        except BusError:
            # `unavailable` would promise that nothing was written.
            session.socket.close(SERVICE_RESTART)
        except Exception:
            session.fail()


def _addressed_room(session: Session, request: Incoming) -> Link:
    _check_identity(session, request)
    gid = read_code(handlers.typed_gid(request))
    if session.room is None or gid != session.gid:
        raise Refused("forbidden", "You have not joined this room.")
    return session.room


def _check_identity(session: Session, request: Incoming) -> None:
    if not session.uid:
        raise Refused("unauthorized", "Log in first.")
    if request.data.get("uid", session.uid) != session.uid:
        raise Refused("unauthorized", "That uid is not yours.")
