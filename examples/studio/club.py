"""A studio's site: it signs its users in, seats two of them, frames their game, and hears who won.

Anyone may be anyone here, since signing in is what your own site already does. See docs/studio.md.
"""

import os
import secrets
import time
from html import escape
from urllib.parse import parse_qs, urlencode

import httpx
import jwt
from standardwebhooks import Webhook, WebhookVerificationError
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

RUMPUS = os.environ["RUMPUS_PUBLIC_URL"].rstrip("/")

waiting: list[str] = []
rooms: dict[str, dict[str, str]] = {}
verdicts: dict[str, str] = {}

FRAMING = """
<iframe title="The game" src="{url}" width="100%" height="720" allow="clipboard-write"></iframe>
<p id="verdict" role="status"></p>
<script>
  const game = document.querySelector("iframe").contentWindow;
  addEventListener("message", async ({{ source, data }}) => {{
    if (source !== game || data.type !== "rumpus.signin") return;
    game.postMessage({{ type: "rumpus.jwt", jwt: await (await fetch("/jwt")).text() }}, "{rumpus}");
  }});
  setInterval(async () => (verdict.textContent = await (await fetch("/verdict")).text()), 1000);
</script>
"""


def page(body: str) -> HTMLResponse:
    return HTMLResponse(
        f'<!doctype html><html lang="en"><title>Puffin Club</title><h1>Puffin Club</h1>{body}'
    )


def sign(user: str) -> str:
    claims = {"sub": user, "name": user, "exp": time.time() + 3600}
    return jwt.encode(claims, os.environ["RUMPUS_JWT_SECRET"], "HS256")


async def login(request: Request) -> Response:
    if request.method == "POST":
        request.session["user"] = parse_qs((await request.body()).decode()).get("user", [""])[0].strip()
    if not request.session.get("user"):
        return page(
            '<form method="post"><label>Name <input name="user"></label> <button>Sign in</button></form>'
        )
    back = request.query_params.get("return_to", "")
    # Anywhere else would be handed the user's JWT.
    if back.startswith(f"{RUMPUS}/"):
        return RedirectResponse(f"{back}#{urlencode({'jwt': sign(request.session['user'])})}", 303)
    return RedirectResponse("/", 303)


async def home(request: Request) -> Response:
    if not (user := request.session.get("user")):
        return RedirectResponse("/login")
    if user not in rooms and user not in waiting:
        waiting.append(user)
    if len(waiting) >= 2:
        await seat([waiting.pop(0), waiting.pop(0)])
    if user in rooms:
        return page(FRAMING.format(url=escape(rooms[user]["url"]), rumpus=RUMPUS))
    return page('<meta http-equiv="refresh" content="1"><p>Waiting for another member…</p>')


async def seat(users: list[str]) -> None:
    wanted = {
        "game": "tictactoe",
        "rated": True,
        "players": [{"account": user, "name": user} for user in users],
    }
    headers = {
        "Authorization": f"Bearer {os.environ['RUMPUS_API_KEY']}",
        "Idempotency-Key": secrets.token_hex(),
    }
    async with httpx.AsyncClient(timeout=15) as web:
        made = await web.post(f"{RUMPUS}/api/rooms", json=wanted, headers=headers)
    rooms.update(dict.fromkeys(users, made.raise_for_status().json()))


async def token(request: Request) -> Response:
    user = request.session.get("user")
    return PlainTextResponse(sign(user)) if user else Response(status_code=401)


async def verdict(request: Request) -> Response:
    room = rooms.get(request.session.get("user", ""))
    return PlainTextResponse(verdicts.get(room["gid"], "") if room else "")


async def receive_webhook(request: Request) -> Response:
    try:
        event = Webhook(os.environ["RUMPUS_WEBHOOK_SECRET"]).verify(
            await request.body(), dict(request.headers)
        )
    except WebhookVerificationError:
        return Response(status_code=401)
    # A result may come twice. Storing it again does no harm here; otherwise, remember its id.
    result = event["data"]
    winners = [player["account"] for player in result["players"] if player["outcome"] == "won"]
    verdicts[result["gid"]] = f"The club has noted that {winners[0] if winners else 'nobody'} won."
    return Response(status_code=204)


app = Starlette(
    routes=[
        Route("/", home),
        Route("/login", login, methods=["GET", "POST"]),
        Route("/jwt", token),
        Route("/verdict", verdict),
        Route("/webhook", receive_webhook, methods=["POST"]),
    ],
    middleware=[Middleware(SessionMiddleware, secret_key=secrets.token_hex())],
)
