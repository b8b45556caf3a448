"""The shell on a server with someone else's game, chat turned off and a worker missing."""

import asyncio
import json
from pathlib import Path

import pytest
from playwright.async_api import expect

from rumpus.client import Client
from tests.support.programs import RUMPUS
from tests.support.retrying import refusal_to_start
from tests.support.waiting import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.fixture(scope="module")
def site(make_module_stack):
    files = json.dumps([str(Path(__file__).with_name("auction.py"))])
    return make_module_stack(workers=["auction"], chat=False, game_files=files)


async def test_a_game_with_no_client_is_played_through_forms(visit, site):
    ann = await visit("Ann")
    page = ann.page
    titles = ["Tic-tac-toe", "Minesweeper", "Word impostor", "Auction"]
    await expect(page.locator(".game-card h2")).to_have_text(titles)
    await ann.open_options("auction")
    await page.get_by_label("Lot").select_option("clock")
    await page.get_by_label("Reserve").fill("10")
    await ann.check_screen("new-game")
    gid = await ann.submit_options()
    await expect(page.get_by_text("Chat is turned off on this server.")).to_be_visible()
    await expect(page.get_by_label("Message")).to_be_hidden()
    await expect(ann.button("Start the game")).to_be_hidden()

    async with Client(site.url, name="Bob") as bob:
        await bob.join(gid)
        await expect(page.get_by_text("2 of 4 seats taken.")).to_be_visible()
        await ann.button("Start the game").click()
        await page.get_by_label("Amount").fill("9")
        await ann.button("Bid").click()
        await expect(page.get_by_text("Bid at least 10.")).to_be_visible()

        await page.get_by_label("Amount").fill("12")
        await page.get_by_label("Cash").check()
        await page.get_by_label("Remark").fill("final")
        await page.get_by_label("Instalments").fill("[5, 7]")
        await bob.request("bid", gid=gid, amount=11, terms={})
        await expect(page.locator(".view dt", has_text="Bob")).to_be_visible()
        await ann.button("Bid").click()
        await expect(page.locator(".view").first).to_contain_text("final")
        uid = bob.state["owner"]
        bid = (await bob.join(gid))["bids"][uid]
        assert bid == {"amount": 12, "cash": True, "remark": "final", "instalments": [5, 7]}
        await ann.check_screen("plain-game")

        await page.get_by_label("Target").select_option(label="Bob")
        await ann.button("Sell").click()
        await bob.next("state", buyer=bob.uid)
        await ann.button("Play again").click()
        await bob.next("state", round=2)


async def test_a_game_with_no_worker_and_a_ban_are_explained(visit, site):
    # For its first seconds, a gateway still queues requests for a worker that may be starting.
    async with Client(site.url) as seeker:
        error, _ = await eventually(lambda: refusal_to_start(seeker, "search", game="tictactoe"), "a refusal")
    assert error == "unavailable"
    ann = await visit("Ann")
    await ann.open_options("tictactoe")
    await expect(ann.notice).to_contain_text("This game is not being served")
    await expect(ann.card("tictactoe")).to_be_visible()

    uid = await ann.page.evaluate("JSON.parse(localStorage['rumpus.identity']).uid")
    ban = await asyncio.create_subprocess_exec(RUMPUS, "ban", "--", uid, env=site.environment())
    assert await ban.wait() == 0
    await expect(ann.heading("You can't play here")).to_be_visible()
    await expect(ann.page.locator("main")).to_contain_text("banned")
    await expect(ann.page.locator("#outage")).to_be_empty()
