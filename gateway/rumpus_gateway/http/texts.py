"""The translations that a page loads."""

import asyncio
import hashlib

from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from rumpus_gateway.gateway import Gateway
from rumpus_gateway.http.compression import GZIP
from rumpus_gateway.languages.tags import wanted_in


def texts_route(gateway: Gateway) -> Route:
    def body_for(wanted: list[str]) -> bytes:
        languages = gateway.languages
        shell = languages.shell(wanted)._asdict()
        games = {name: languages.game(name, wanted)._asdict() for name in gateway.games}
        best = languages.best_offered(wanted)
        return to_json({"languages": languages.offered, "best": best, "shell": shell, "games": games})

    async def texts(request: Request) -> Response:
        # The first request for a language reads its files.
        body = await asyncio.to_thread(body_for, wanted_in(request.query_params.get("languages", "")))
        headers = {"ETag": f'"{hashlib.sha256(body).hexdigest()[:32]}"'}
        if headers["ETag"] in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        return Response(body, media_type="application/json", headers=headers)

    return Route("/static/texts.json", texts, middleware=[GZIP])
