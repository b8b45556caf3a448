"""Games that last days: coming and going, the list on the home page, and the way to the next game."""

import json

import pytest
from playwright.async_api import expect

from rumpus.client import Client
from tests.browser.network import Network
from tests.browser.tictactoe_page import cell
from tests.support.programs import ROOT

pytestmark = pytest.mark.asyncio(loop_scope="session")

CLOCK_TO_NAME = """(seat) => seat.querySelector("bdi").getBoundingClientRect().top
  - seat.querySelector(".clock").getBoundingClientRect().bottom"""
HOUR = 3600


@pytest.fixture(scope="module")
def site(make_module_stack):
    files = json.dumps([str(ROOT / "tests" / "support" / "baton.py")])
    return make_module_stack(workers=["tictactoe", "baton"], game_files=files, grace_seconds=600)


def link(visitor, name):
    return visitor.page.get_by_role("link", name=name, exact=True)


def record_requests(visitor):
    """Returns a list that gains the type of each request that the page sends."""
    sent = []
    visitor.page.on(
        "websocket",
        lambda socket: socket.on("framesent", lambda frame: sent.append(json.loads(frame)["type"])),
    )
    return sent


async def test_a_player_comes_and_goes_between_two_slow_games(visit, site):
    ann = await visit("Ann", path=None, phone=True, viewport={"width": 320, "height": 640})
    sent = record_requests(ann)
    your_games = ann.page.locator(".your-game")
    await ann.open("/")
    await ann.card("tictactoe").get_by_role("button", name="Play over days").click()
    await ann.check_screen("slow-modes")
    await ann.button("3 days a move").click()
    noughts = await ann.in_room()
    await expect(ann.page.get_by_text("You can close this page.")).to_be_visible()
    await ann.check_screen("slow-waiting")
    await ann.page.go_back()
    await expect(your_games).to_contain_text(["Nobody else yet"])

    # Options that turn out to be slow bring the form back, and no seat stands in the way of another game.
    await expect(ann.card("baton").get_by_role("button", name="Quick play")).to_be_hidden()
    await ann.open_options("baton")
    await ann.button("Find a stranger who wants the same").click()
    await expect(ann.dialog).to_contain_text("A slow game cannot be searched for.")
    baton = await ann.submit_options()
    await link(ann, "Home").click()
    await expect(your_games).to_have_count(2)

    async with Client(site.url, name="Bob") as bob:
        await bob.join(baton)
        await expect(your_games.first).to_have_text("Baton With Bob Your turn", use_inner_text=True)
        await bob.join(noughts)
        await expect(your_games).to_contain_text(["Your turn", "Your turn"], use_inner_text=True)
        await expect(ann.page.locator(".held-seat")).to_have_count(0)
        await ann.check_screen("your-games")

        await your_games.filter(has_text="Tic-tac-toe").click()
        await expect(link(ann, "Your turn in another game")).to_be_visible()
        await expect(link(ann, "Next game")).to_be_hidden()
        await cell(ann, 4).click()
        # The offer has its words while it is still hidden.
        await expect(link(ann, "Next game")).to_be_visible()
        await expect(ann.page.locator(".next-turn")).to_contain_text("It is your turn in Baton with Bob.")
        await ann.check_screen("next-game")
        game, offer = [await ann.page.locator(part).bounding_box() for part in (".stage", ".next-turn")]
        assert offer["y"] >= game["y"] + game["height"]
        await link(ann, "Next game").click()
        await expect(ann.page.get_by_text("players who are away will not see them")).to_be_visible()
        await ann.button("Pass").click()
        await bob.next("player.turn", gid=baton)
        await expect(link(ann, "Your turn in another game")).to_be_hidden()

        await bob.request("move", gid=noughts, cell=0)
        await expect(link(ann, "Your turn in another game")).to_have_attribute("href", f"/r/{noughts}")
        assert "leave" not in sent
        await ann.choose("Give up your seat")
        await ann.button("Give up my seat").click()
        await expect(your_games).to_have_text(["Tic-tac-toe With Bob Your turn"], use_inner_text=True)
        await bob.request("resign", gid=noughts)
        await expect(ann.heading("Your games")).to_be_hidden()


async def test_a_live_round_is_left_with_a_warning_and_a_long_clock_outlasts_sleep(visit, site):
    ann = await visit("Ann", path=None)
    network = Network()
    await ann.page.route_web_socket("**/ws", network.relay)
    await ann.page.clock.install()
    await ann.open("/")
    await ann.pick_slow_mode("tictactoe", "3 days a move")
    slow = await ann.in_room()
    await link(ann, "Home").click()
    live = await ann.new_game("tictactoe")
    async with Client(site.url, name="Bob") as bob, Client(site.url, name="Cyd") as cyd:
        await bob.join(live)
        await expect(ann.heading("Your turn")).to_be_visible()
        await cyd.join(slow)
        await link(ann, "Your turn in another game").click()
        await expect(ann.dialog).to_contain_text("If you stay away, you may lose it.")
        await ann.button("Stay here").click()
        await ann.check_screen("turn-elsewhere")
        await link(ann, "Your turn in another game").click()
        await ann.button("Go to the other game").click()
        clock = ann.page.locator(".to-move .clock")
        await expect(clock).to_have_text("2d 23h")
        wide = ann.page.viewport_size
        await ann.page.set_viewport_size({"width": 320, "height": 640})
        assert await ann.page.locator(".to-move").evaluate(CLOCK_TO_NAME) >= 2
        await ann.page.set_viewport_size(wide)

        await link(ann, "Home").click()
        await ann.check_screen("your-games")
        await ann.page.locator(".your-game").click()
        await expect(ann.dialog).to_contain_text("You are already in a game")
        await ann.button("Start another game").click()
        await expect(clock).to_have_text("2d 23h")

    # A page that is offline has only its own clock to go by, and no reason for alarm.
    await network.cut()
    await expect(ann.page.locator("#outage")).to_have_text("Reconnecting…")
    await ann.page.clock.set_system_time(await ann.page.evaluate("Date.now() / 1000") + 30 * HOUR)
    await ann.page.clock.fast_forward(60_000)
    await expect(clock).to_have_text("1d 17h")
    await expect(ann.page.locator("#clock-runs")).to_have_count(0)
