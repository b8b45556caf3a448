"""The routes for replays. An answer depends on who asks, and can be taken back, so nothing may store one."""

import asyncio
import re
from collections.abc import AsyncIterator
from functools import partial

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from rumpus.messages import Refused, Sentence
from rumpus.records import NewerFormat
from rumpus_bus.errors import BusError
from rumpus_bus.operations.unsettled import Unsettled
from rumpus_gateway.backend import models
from rumpus_gateway.backend.operations import Operation
from rumpus_gateway.gateway import Gateway
from rumpus_gateway.http.caller import caller
from rumpus_gateway.http.deadline import SHARE_OF_DEADLINE
from rumpus_gateway.http.problems import problem, refusal
from rumpus_gateway.identity import bare
from rumpus_gateway.replays import finished, under_way
from rumpus_gateway.replays.absence import NoReplay
from rumpus_gateway.replays.expanding import Body
from rumpus_gateway.replays.watcher import Watcher

_BYTES_A_MILLISECOND = 10_000
"""A response stays in memory until it has been read, so its size counts as work too."""

# Any site's page may ask. A bearer is not a cookie: a page can send only one that it already has.
_HEADERS = {"Access-Control-Allow-Origin": "*", "Cache-Control": "no-store", "WWW-Authenticate": "Bearer"}
_PREFLIGHT = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "GET, POST, DELETE",
    "Access-Control-Allow-Headers": "Authorization, Replay-Link",
    "Access-Control-Max-Age": "7200",
}
_TAKES_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))", re.IGNORECASE)


async def read_replay(gateway: Gateway, request: Request, watcher: Watcher) -> Response:
    """What a spectator, or one seat, was sent in a round. The id is the result's."""
    body = await finished.replay(gateway, watcher, _id(request), _seat(request), _takes_gzip(request))
    return _streamed(gateway, watcher, body)


async def read_round_so_far(gateway: Gateway, request: Request, watcher: Watcher) -> Response:
    code = request.path_params["gid"]
    body = await under_way.replay(gateway, watcher, code, _seat(request), _takes_gzip(request))
    return _streamed(gateway, watcher, body)


async def share_replay(gateway: Gateway, request: Request, watcher: Watcher) -> Response:
    link = await finished.share(gateway, watcher, _id(request))
    # It goes in the URL's fragment, which a browser sends to no server and no log.
    url = f"{request.state.site}/replays/{_id(request)}#watch={link}"
    return JSONResponse({"link": link, "url": url}, headers=_HEADERS)


async def revoke_replay_links(gateway: Gateway, request: Request, watcher: Watcher) -> Response:
    """Revoke every link that a round's players have made to its replay."""
    await finished.revoke(gateway, watcher, _id(request))
    return Response(status_code=204, headers=_HEADERS)


OPEN_TO_THE_BACKEND = [
    Operation("GET", "/api/replays/{id}", read_replay, 200, models.Replay, models.ReplayQuery),
    Operation("DELETE", "/api/replays/{id}/link", revoke_replay_links, 204),
]
_FOR_PLAYERS = [
    Operation("POST", "/api/replays/{id}/link", share_replay, 200),
    Operation("GET", "/api/rooms/{gid}/replay", read_round_so_far, 200),
]


def replay_routes(gateway: Gateway) -> list[Route]:
    return [
        Route(each.path, partial(_answer, gateway, each), methods=[each.method, "OPTIONS"])
        for each in OPEN_TO_THE_BACKEND + _FOR_PLAYERS
    ]


async def _answer(gateway: Gateway, operation: Operation, request: Request) -> object:
    if request.method == "OPTIONS":
        return Response(status_code=204, headers=_PREFLIGHT)
    address = caller(gateway, request).address
    bearer = bare(request.headers.get("Authorization", ""))
    try:
        with gateway.addresses.without_a_socket(address):
            gateway.addresses.spend(address, "reads")
            watcher = Watcher.identify(gateway, address, bearer, request.headers.get("Replay-Link"))
            async with asyncio.timeout(gateway.settings.login_seconds * SHARE_OF_DEADLINE):
                return await operation.run(gateway, request, watcher)
    except NoReplay as absent:
        return JSONResponse(absent.to_wire() | {"reason": absent.reason}, 404, _HEADERS)
    except Refused as refused:
        return refusal(refused, _HEADERS)
    except NewerFormat:
        return problem(
            503, "unavailable", Sentence("That replay is from a later release of Rumpus."), _HEADERS
        )
    except (BusError, TimeoutError, Unsettled):
        if operation.method == "GET":
            return problem(503, "unavailable", Sentence("Replays are not available just now."), _HEADERS)
        return problem(504, "unknown", Sentence("No answer came in time. It is safe to ask again."), _HEADERS)


def _streamed(gateway: Gateway, watcher: Watcher, body: Body) -> Response:
    """It goes in chunks, since a connection's deadline is extended only while it keeps moving."""

    async def chunks() -> AsyncIterator[bytes]:
        for chunk in body.chunks:
            yield chunk
            await asyncio.sleep(0)

    size = sum(map(len, body.chunks))
    gateway.addresses.bill(watcher.address, size / _BYTES_A_MILLISECOND)
    headers = (
        _HEADERS | {"Content-Length": str(size)} | ({"Content-Encoding": "gzip"} if body.gzipped else {})
    )
    return StreamingResponse(chunks(), headers=headers, media_type="application/json")


def _id(request: Request) -> str:
    return str(request.path_params["id"]).strip().lower()


def _seat(request: Request) -> str | None:
    return request.query_params.get("seat", "").strip().lower() or None


def _takes_gzip(request: Request) -> bool:
    return _TAKES_GZIP.search(request.headers.get("Accept-Encoding", "")) is not None
