"""A studio's site that signs its users in, and what they do there."""

import json
import sys
import time
from pathlib import Path
from urllib.parse import urlencode

import jwt
from playwright.async_api import expect

from tests.browser.visitor import Visitor
from tests.studio.signing import OUR_SECRET, SECRET, once_expired
from tests.support.ports import free_port, listens

SESSION = "(await import('/static/js/net/session.js')).session"


def start_studio(make_module_stack):
    """`url` has guests and a login page, and `members_url` has neither. `page` is the studio's own."""
    port = free_port()
    studio = f"http://studio.localhost:{port}"
    stack = make_module_stack(
        gateways=0, matchmakers=0, jwt_secret=SECRET, secret=OUR_SECRET, frame_ancestors=studio, rate_limit=0
    )
    stack.page = f"{studio}/framing-site.html"
    server = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", str(port)]
    stack.processes.start("studio", server, lambda _: listens(port), cwd=Path(__file__).parent)
    stack.add_gateway(wait=False, login_url=stack.page)
    stack.members_url = stack.add_gateway(wait=False, guests=False).url
    stack.add_scorekeeper(wait=False)
    return stack.populate(gateways=0, matchmakers=0, workers=("minesweeper",))


def jwt_for(name, seconds=3600):
    return jwt.encode({"sub": name, "name": name, "exp": time.time() + seconds}, SECRET)


async def expire_token(game):
    """Leaves the tab with what it would hold after its JWT's time, so that no test races a short one."""
    token = once_expired(await game.page.evaluate(f"async () => {SESSION}.identity.token"))
    await game.page.evaluate(f"async (token) => {SESSION}.identity.update({{token}})", token)


async def reconnect(game):
    await game.page.evaluate(f"async () => {SESSION}.reconnect()")


async def plays_as(game, name):
    await expect(game.page.locator("#me bdi")).to_have_text(name)
    await expect(game.page.locator("#me")).to_be_visible()


async def sign_out(game):
    await game.page.locator("#me").click()
    await game.button("Sign out").click()
    await expect(game.heading("You are signed out")).to_be_visible()


async def move(game, opponent, cell, answer=None):
    await expect(game.heading("Your turn")).to_be_visible()
    await game.page.locator(".cell").nth(cell).click()
    await opponent.next("moved", lastMove=cell)
    if answer is not None:
        assert (await opponent.request("move", gid=opponent.gid, cell=answer))["result"]


class Framing:
    """A tab at the studio's page."""

    def __init__(self, visitor, site):
        self.visitor, self.page, self._address = visitor, visitor.page, site.page

    async def answer_with(self, token):
        await self.page.evaluate("(jwt) => sessionStorage.setItem('jwt', jwt)", json.dumps(token))

    async def fall_silent(self):
        await self.page.evaluate("sessionStorage.removeItem('jwt')")

    async def tell(self, token):
        """Unasked, and as its answer from now on."""
        await self.answer_with(token)
        await self.page.evaluate("(jwt) => tell(jwt)", token)

    async def show(self, url):
        """Loads the page anew, and gives the game in its frame."""
        await self.page.goto(f"{self._address}?{urlencode({'game': url})}")
        return Visitor(self.page.main_frame.child_frames[0], url, "light")
