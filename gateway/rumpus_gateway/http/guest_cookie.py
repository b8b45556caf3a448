"""A copy of the guest's token in a cookie, since Safari clears all that a script has stored.

Only these routes read the cookie, and only for the site's own page. It logs in no socket.
"""

import re
from collections.abc import Awaitable, Callable

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from rumpus.messages import Refused, Sentence
from rumpus_bus.errors import BusError
from rumpus_gateway.gateway import Gateway
from rumpus_gateway.http.problems import problem, refusal
from rumpus_gateway.http.reading import read
from rumpus_gateway.identity import Player

PATH = "/guest"
COOKIE_SECONDS = 400 * 24 * 3600
"""The longest that browsers allow."""

_NO_STORE = {"Cache-Control": "no-store"}


class _Written(BaseModel):
    token: str


class GuestCookieRoutes:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self.routes = [self._route("read", self._read), self._route("write", self._write)]

    def _route(self, name: str, answer: Callable[[Request, str], Awaitable[Response]]) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                origin = self._own_origin(request)
                await self._gateway.bus.confirm_installation()
                return await answer(request, origin)
            except Refused as refused:
                return refusal(refused, _NO_STORE)
            except BusError:
                return problem(
                    503, "unavailable", Sentence("The server is not ready. Try again soon."), _NO_STORE
                )

        # Even reading is a POST, since a browser sends no `Origin` with a GET to the page's own site.
        return Route(f"{PATH}/{name}", endpoint, methods=["POST"])

    def _own_origin(self, request: Request) -> str:
        """RUMPUS_ORIGINS does not count: those pages may open sockets, but not as this browser's guest."""
        host = request.headers.get("Host", "").lower()
        origin = request.headers.get("Origin", "").lower()
        if origin not in (f"http://{host}", f"https://{host}", self._gateway.settings.public_url):
            raise Refused("forbidden", "Only this site's own page may use the guest's cookie.")
        return origin

    async def _read(self, request: Request, origin: str) -> Response:
        """Answers with the cookie's guest, and renews the cookie. A ban is left for `login` to tell of."""
        player = self._guest_in(request.cookies.get(_cookie_name(origin), ""))
        if player is None:
            return JSONResponse({"guest": None}, headers=_NO_STORE)
        token = self._gateway.tokens.sign(player)
        guest = {"uid": player.uid, "name": player.name, "token": token}
        response = JSONResponse({"guest": guest}, headers=_NO_STORE)
        _set_cookie(response, origin, token)
        return response

    async def _write(self, request: Request, origin: str) -> Response:
        written = await read(_Written, request)
        assert isinstance(written, _Written)
        player = self._gateway.tokens.read(written.token)
        response = Response(status_code=204, headers=_NO_STORE)
        if self._may_keep(player):
            _set_cookie(response, origin, self._gateway.tokens.sign(player))
        return response

    def _guest_in(self, cookie: str) -> Player | None:
        try:
            player = self._gateway.tokens.read(cookie)
        except Refused as refused:
            if refused.error == "unauthorized":
                return None
            raise  # A later release's token will work again, so no new guest may take its place.
        return player if self._may_keep(player) else None

    def _may_keep(self, player: Player) -> bool:
        """A studio's user is never kept, so signing out has no cookie to remove."""
        return self._gateway.settings.guests and player.signed_in is None


def _cookie_name(origin: str) -> str:
    """All the ports of a host share its cookies. `__Host-` stops a sibling domain from setting this one."""
    prefix = "__Host-" if origin.startswith("https:") else ""
    port = re.search(r":([0-9]{1,5})$", origin)
    return f"{prefix}rumpus-guest-{port[1]}" if port else f"{prefix}rumpus-guest"


def _set_cookie(response: Response, origin: str, token: str) -> None:
    secure = origin.startswith("https:")
    response.set_cookie(
        _cookie_name(origin),
        token,
        max_age=COOKIE_SECONDS,
        path="/" if secure else PATH,  # `__Host-` allows no other path.
        secure=secure,
        httponly=True,
        samesite="lax",
    )
