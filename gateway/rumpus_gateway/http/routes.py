"""The HTTP routes: the web client, records, and the probes."""

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route

from rumpus_bus import keys
from rumpus_bus.settings import Settings
from rumpus_frontend import STATIC
from rumpus_gateway.gateway import Gateway
from rumpus_gateway.http.backend import backend_routes
from rumpus_gateway.http.compression import GZIP
from rumpus_gateway.http.guest_cookie import GuestCookieRoutes
from rumpus_gateway.http.installing import installing_routes
from rumpus_gateway.http.metrics import Metrics
from rumpus_gateway.http.page import Page
from rumpus_gateway.http.problems import problem
from rumpus_gateway.http.records import RecordRoutes
from rumpus_gateway.http.replays import replay_routes
from rumpus_gateway.http.site import SiteMiddleware
from rumpus_gateway.http.texts import texts_route
from rumpus_gateway.http.web_files import WebFiles
from rumpus_gateway.limits.forwarding import is_insider


def headers(settings: Settings) -> list[tuple[str, str]]:
    """The headers that go on every response."""
    framers = " ".join(settings.frame_ancestors) or "'none'"
    policy = (
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; object-src 'none'; base-uri 'none'; "
        f"form-action 'self'; frame-ancestors {framers}"
    )
    return [
        ("Content-Security-Policy", policy),
        ("X-Content-Type-Options", "nosniff"),
        ("Referrer-Policy", "no-referrer"),
        # The modules' names hold no version, so a browser must check that its copy is current.
        ("Cache-Control", "no-cache"),
    ]


def make_app(gateway: Gateway) -> Starlette:
    figures = Metrics(gateway)

    shell = Page(gateway)
    page = shell.render
    theme = gateway.settings.theme

    async def missing(request: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        if request.scope["path"].startswith("/api/"):
            return problem(
                error.status_code, "not_found", "There is no such route.", dict(error.headers or {})
            )
        if error.status_code == 404 and "text/html" in request.headers.get("accept", ""):
            return await page(request, 404)
        return PlainTextResponse(error.detail, error.status_code, error.headers)

    async def alive(request: Request) -> Response:
        return PlainTextResponse("ok\n")

    async def ready(request: Request) -> Response:
        absent = sorted({"matchmaker" if each in keys.LOBBY else each for each in gateway.health.unserved})
        return JSONResponse({"ready": gateway.ready, "absent": absent}, 200 if gateway.ready else 503)

    async def metrics(request: Request) -> Response:
        if not is_insider(request.client.host if request.client else "", request.headers):
            raise HTTPException(404)
        return Response(await figures.render(), media_type=CONTENT_TYPE_LATEST)

    mounts = [
        Mount(f"/games/{name}", WebFiles(rules.spec.web))
        for name, rules in gateway.games.items()
        if rules.spec.web
    ]
    if theme:
        mounts.append(Mount("/theme", WebFiles(theme)))
    return Starlette(
        routes=[
            Route("/", page),
            Route("/r/{gid}", page),
            Route("/leaderboards", page),
            Route("/leaderboards/{game}", page),
            Route("/players/{uid}", page),
            Route("/replays/{id}", page),
            *GuestCookieRoutes(gateway).routes,
            *installing_routes(gateway.settings.title, shell.app_icon),
            *RecordRoutes(gateway).routes,
            *replay_routes(gateway),
            *backend_routes(gateway),
            Route("/healthz", alive),
            Route("/readyz", ready),
            Route("/metrics", metrics),
            texts_route(gateway),
            # Any site may import the client. Its sockets still need RUMPUS_ORIGINS.
            Mount("/static/client", CORSMiddleware(WebFiles(STATIC / "client"), ["*"]), middleware=[GZIP]),
            Mount("/static", WebFiles(STATIC), middleware=[GZIP]),
            *mounts,
        ],
        middleware=[Middleware(SiteMiddleware, gateway)],
        exception_handlers={HTTPException: missing},
    )
