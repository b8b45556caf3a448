"""The HTTP routes: the web client, records, and the probes."""

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from rumpus_bus import keys
from rumpus_frontend import STATIC
from rumpus_gateway.gateway import Gateway
from rumpus_gateway.http.metrics import Metrics
from rumpus_gateway.http.records import RecordRoutes

HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "no-referrer"),
    # The modules' names hold no version, so a browser must check that its copy is current.
    ("Cache-Control", "no-cache"),
]
"""On every response."""


def make_app(gateway: Gateway) -> Starlette:
    figures = Metrics(gateway)

    async def page(request: Request) -> Response:
        return FileResponse(STATIC / "index.html")

    async def missing(request: Request, error: Exception) -> Response:
        if "text/html" in request.headers.get("accept", ""):
            return FileResponse(STATIC / "index.html", 404)
        return PlainTextResponse("Not Found", 404)

    async def alive(request: Request) -> Response:
        return PlainTextResponse("ok\n")

    async def ready(request: Request) -> Response:
        absent = sorted({"matchmaker" if each in keys.LOBBY else each for each in gateway.health.unserved})
        return JSONResponse({"ready": gateway.ready, "absent": absent}, 200 if gateway.ready else 503)

    async def metrics(request: Request) -> Response:
        return Response(await figures.render(), media_type=CONTENT_TYPE_LATEST)

    clients = [
        Mount(f"/games/{name}", StaticFiles(directory=rules.spec.web, check_dir=False))
        for name, rules in gateway.games.items()
        if rules.spec.web
    ]
    return Starlette(
        routes=[
            Route("/", page),
            Route("/r/{gid}", page),
            Route("/leaderboards", page),
            Route("/leaderboards/{game}", page),
            Route("/players/{uid}", page),
            *RecordRoutes(gateway).routes,
            Route("/healthz", alive),
            Route("/readyz", ready),
            Route("/metrics", metrics),
            Mount("/static", StaticFiles(directory=STATIC)),
            *clients,
        ],
        exception_handlers={404: missing},
    )
