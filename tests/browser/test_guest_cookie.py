"""A guest outlasts the clearing of what scripts have stored, whoever else has used the browser."""

import json
import sys
from pathlib import Path

import pytest
from playwright.async_api import expect

from rumpus.client import Client
from tests.browser.guest_cookie import cookie_is_written
from tests.browser.signing_in import SESSION, Framing, jwt_for, plays_as, sign_out
from tests.browser.visitor import HOME_NETWORK_HOST
from tests.studio.signing import SECRET
from tests.support.ports import free_port, listens

pytestmark = pytest.mark.asyncio(loop_scope="session")

MADE_IN_FRAME = json.loads(Path(__file__).with_name("made-in-frame-v1.json").read_text())


@pytest.fixture(scope="module")
def site(make_module_stack):
    """The studio's `page` is on the game's own site, so its frame shares the game's storage and cookies."""
    port = free_port()
    studio = f"http://{HOME_NETWORK_HOST}:{port}"
    stack = make_module_stack(
        matchmakers=0, workers=[], jwt_secret=SECRET, frame_ancestors=studio, rate_limit=0
    )
    stack.page = f"{studio}/framing-site.html"
    server = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", str(port)]
    stack.processes.start("studio", server, lambda _: listens(port), cwd=Path(__file__).parent)
    return stack


async def clear_storage(visitor):
    await visitor.page.evaluate("localStorage.clear(), sessionStorage.clear()")


async def come_back(visitor, path="/"):
    """After Safari's seven days."""
    await clear_storage(visitor)
    await visitor.page.goto("about:blank")
    await visitor.open(path)


async def test_a_guest_outlasts_storage_a_second_player_an_account_and_a_link(visit, site, console_errors):
    ann = await visit("Ann", url=site.url.replace("127.0.0.1", HOME_NETWORK_HOST))
    uid = await ann.uid()
    await cookie_is_written(ann)
    # The last release left a token in localStorage, and no cookie.
    await ann.page.context.clear_cookies()
    await ann.page.reload()
    await cookie_is_written(ann)

    await ann.page.evaluate(f"async () => {SESSION}.becomeSecondPlayer()")
    await expect(ann.page.locator("#me bdi")).not_to_have_text("Ann")
    await ann.rename("Second")
    await ann.page.evaluate("localStorage.clear()")
    await ann.page.reload()
    await plays_as(ann, "Second")

    # A failed reading makes no new guest.
    await ann.page.route("**/guest/read", lambda route: route.fulfill(status=502), times=1)
    await come_back(ann, f"/#jwt={jwt_for('Account')}")
    await plays_as(ann, "Account")
    console_errors.remove(next(error for error in console_errors if "502" in error))
    await sign_out(ann)
    await ann.button("Play as a guest").click()
    await plays_as(ann, "Ann")
    assert await ann.uid() == uid

    async with Client(site.url, name="Bob") as bob:
        await come_back(ann, f"/#recover={bob.token}")
    await expect(ann.dialog).to_contain_text("This browser plays as Ann")
    await ann.dialog.get_by_text("In this whole browser").click()
    await cookie_is_written(ann)
    await come_back(ann)
    assert await ann.uid() == bob.uid


async def test_a_frame_neither_takes_nor_replaces_the_guest(visit, site):
    url = site.url.replace("127.0.0.1", HOME_NETWORK_HOST)
    ann = await visit("Ann", url=url)
    cookie = await cookie_is_written(ann)
    await clear_storage(ann)

    studio = Framing(ann, site)
    await ann.page.goto(site.page)
    await studio.answer_with(None)
    framed = await studio.show(url)
    framed_uid = await framed.uid()
    await expect(framed.page.locator("#me bdi")).not_to_have_text("Ann")
    note = json.loads(await framed.page.evaluate("localStorage['rumpus.madeInFrame']"))
    assert note == MADE_IN_FRAME["rumpus.madeInFrame"] | {"uid": framed_uid}

    await ann.open("/")
    await plays_as(ann, "Ann")
    assert framed_uid in await ann.page.evaluate("localStorage['rumpus.identity']")
    assert [each["value"] for each in await ann.page.context.cookies()] == [cookie["value"]]
