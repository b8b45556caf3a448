"""The workbench's page, and what it asks. Only `rumpus dev` has these routes."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from rumpus.autoplay import uids
from rumpus.game import Game
from rumpus.room.jobs import book
from rumpus.room.state import Job
from rumpus_gateway.gateway import Gateway
from rumpus_gateway.http.routes import make_app
from rumpus_gateway.http.web_files import WebFiles
from rumpus_gateway.identity import Player
from rumpus_ops.authoring.workbench.copied_test import write_test
from rumpus_ops.authoring.workbench.edition import Edition
from rumpus_ops.authoring.workbench.history import History
from rumpus_ops.authoring.workbench.inside import Inside
from rumpus_ops.authoring.workbench.rooms import Order
from rumpus_worker.jobs.pool import JobError
from rumpus_worker.service import room_settings

_WEB = Path(__file__).with_name("web")
_MOST_SEATS = 100


class Workbench:
    def __init__(self, edition: Edition) -> None:
        self.edition = edition
        self.histories: dict[str, History] = {}
        self._insides: dict[str, Inside] = {}
        self._gateway: Gateway | None = None

    @property
    def games(self) -> dict[str, type[Game]]:
        return {self.edition.rules.spec.name: self.edition.rules}

    @property
    def gateway(self) -> Gateway:
        assert self._gateway
        return self._gateway

    def make_app(self, gateway: Gateway) -> ASGIApp:
        self._gateway = gateway
        usual = make_app(gateway)
        return Starlette(
            routes=[
                Route("/", lambda request: FileResponse(_WEB / "index.html", media_type="text/html")),
                Route("/dev/seats", self._seats),
                Route("/dev/look", self._look),
                Route("/dev/test", self._test),
                Route("/dev/order", self._order, methods=["POST"]),
                Mount("/dev", WebFiles(_WEB)),
                Mount(f"/games/{self.edition.rules.spec.name}", self._client_file),
                Mount("", usual),
            ],
            # Another site's name could be made to resolve to this machine.
            middleware=[Middleware(TrustedHostMiddleware, ["127.0.0.1", "localhost"])],
        )

    async def show_new_rules(self) -> None:
        if self._gateway is None:
            return
        listed = self.gateway.game_list
        self.gateway.offer(self.games)
        # A page reads the list once.
        self.edition.client_number += listed != self.gateway.game_list
        for gid in reversed([*filter(None, self.histories)]):
            with suppress(TimeoutError):
                await self._send(Order(gid, "refresh"))

    def note_job_error(self, gid: str, job: Job, error: JobError) -> None:
        heading = "The bot failed" if job.function == book.BOTS else f"The job {job.function} failed"
        report = self.edition.report_job(heading, error.trace or error.message)
        if gid in self.histories:
            self.histories[gid].job_failures[job.key] = report

    async def _client_file(self, scope: Scope, receive: Receive, send: Send) -> None:
        await WebFiles(self.edition.rules.spec.web)(scope, receive, send)

    async def _seats(self, request: Request) -> Response:
        spec = self.edition.rules.spec
        people = [
            Player(uid, uid.title())
            for uid in (*uids(min(spec.seats.max, _MOST_SEATS) + spec.hosted), "spectator")
        ]
        return JSONResponse(
            [{"uid": each.uid, "name": each.name, "token": self.gateway.tokens.sign(each)} for each in people]
        )

    async def _look(self, request: Request) -> Response:
        problem = self.edition.problem or self.edition.translation_problem
        found: dict[str, Any] = {"problem": problem, "client": self.edition.client_number}
        if unmade := self.histories.pop("", None):
            found["unmade"] = unmade.failure
        if (gid := request.query_params.get("gid", "")) in self.histories:
            found["room"] = self._inside(gid).as_json()
        return Response(to_json(found, inf_nan_mode="null"), media_type="application/json")

    def _inside(self, gid: str) -> Inside:
        self._insides = {each: inside for each, inside in self._insides.items() if each in self.histories}
        if gid not in self._insides or not self._insides[gid].is_current(self.edition):
            self._insides[gid] = Inside(
                self.histories[gid], self.edition, room_settings(self.gateway.settings)
            )
        return self._insides[gid]

    async def _test(self, request: Request) -> Response:
        gid = request.query_params.get("gid", "")
        if not gid or gid not in self.histories:
            return Response("There is no such table.", 404, media_type="text/plain")
        if (inside := self._inside(gid)).failure:
            return Response("Mend the error on the page first.", 409, media_type="text/plain")
        test = write_test(self.histories[gid], inside.room, inside.views["spectator"])
        return Response(test, media_type="text/plain")

    async def _order(self, request: Request) -> Response:
        try:
            asked = await request.json()
            order = msgspec.convert(
                [Order.__struct_config__.tag, asked["gid"], asked["action"], asked.get("moment", 0)],
                Order,
            )
            done = await self._send(order)
        except (ValueError, KeyError, TypeError, TimeoutError) as error:
            return JSONResponse({"done": False, "message": str(error)}, 400)
        return JSONResponse({"done": done})

    async def _send(self, order: Order) -> bool:
        bus = self.gateway.bus
        lane = bus.lane(self.edition.rules.spec.name, order.gid)
        return (await self.gateway.mailer.send(lane, order)).accepted
