"""The public routes for records and leaderboards."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal

from async_lru import alru_cache
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from rumpus.messages import Refused
from rumpus_bus.messages.letters import Question
from rumpus_bus.messages.questions import BoardPage, PlayerHistory, PlayerRecord
from rumpus_bus.operations import scorekeeper
from rumpus_bus.stored.bans import UID
from rumpus_gateway.gateway import Gateway
from rumpus_gateway.http.caller import caller
from rumpus_gateway.http.problems import refusal

FRESH_SECONDS = 1
MOST_PAGES = 40


class _BoardQuery(BaseModel):
    board: str | None = None
    period: Literal["all", "week"] = "all"
    page: int = Field(default=1, ge=1, le=MOST_PAGES)
    uid: str | None = Field(default=None, pattern=f"^{UID.pattern}$")


class RecordRoutes:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._ask = alru_cache(maxsize=1000, ttl=FRESH_SECONDS)(self._ask_afresh)
        self.routes = [
            self._route("/api/players/{uid}", lambda request: self._player(request, PlayerRecord)),
            self._route("/api/players/{uid}/history", lambda request: self._player(request, PlayerHistory)),
            self._route("/api/leaderboards/{game}", self._leaderboards),
        ]

    def _route(self, path: str, answer: Callable[[Request], Awaitable[Any]]) -> Route:
        async def endpoint(request: Request) -> Response:
            anyone = {"Access-Control-Allow-Origin": "*"}
            try:
                addresses = self._gateway.addresses
                address = caller(self._gateway, request).address
                with addresses.without_a_socket(address):
                    addresses.spend(address, "reads")
                return JSONResponse(await answer(request), headers=anyone)
            except Refused as refused:
                return refusal(refused, anyone)

        return Route(path, endpoint)

    async def _ask_afresh(self, question: Question) -> Any:
        return from_json(await scorekeeper.ask(self._gateway.mailer, question))

    async def _player(self, request: Request, kind: Callable[[str], Question]) -> Any:
        uid = request.path_params["uid"].strip().lower()
        if UID.fullmatch(uid):
            found = await self._ask(kind(uid))
            if found:
                return found
        raise Refused("not_found", "That player has not finished a round here.")

    async def _leaderboards(self, request: Request) -> Any:
        rules = self._gateway.games.get(request.path_params["game"].strip().lower())
        if rules is None:
            raise Refused("not_found", "There is no such game.")
        try:
            query = _BoardQuery.model_validate(dict(request.query_params))
        except ValidationError as error:
            raise Refused.because_of(error) from None
        spec = rules.spec
        this_week = query.period == "week"
        boards = [{"board": "rating", "title": "Rating", "unit": "", "weekly": False}]
        boards += [
            {"board": each.name, "title": each.title, "unit": each.unit, "weekly": True}
            for each in spec.leaderboards
        ]
        wanted = [each for each in boards if query.board in (None, each["board"])]
        if not wanted:
            raise Refused("not_found", "That game has no such leaderboard.")
        pages = [
            each | await self._ask(BoardPage(spec.name, str(each["board"]), this_week, query.page, query.uid))
            for each in wanted
        ]
        return {"game": spec.name, "period": query.period, "page": query.page, "boards": pages}
