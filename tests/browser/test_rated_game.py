"""A rated game on a phone that is locked, loses its network and is put away."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from tests.browser.network import Network
from tests.browser.tictactoe_page import cell, play, resign
from tests.support.waiting import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")

MOVE_SECONDS = 99
ASLEEP_SECONDS = 4


@pytest.fixture(scope="module")
def site(make_module_stack):
    return make_module_stack(workers=["tictactoe"], move_seconds=MOVE_SECONDS, grace_seconds=120)


async def seconds_left(visitor):
    return int(await visitor.page.locator(".to-move .clock").inner_text())


async def test_a_rated_game_through_a_freeze_an_outage_and_a_reload(visit, site, console_errors):
    site.add_scorekeeper()
    ann, bob = [await visit(name, path=None, phone=True) for name in ("Ann", "Bob")]
    networks = {ann: Network(), bob: Network()}
    for visitor, network in networks.items():
        await visitor.page.route_web_socket("**/ws", network.relay)
        await visitor.open("/")
        await visitor.search("tictactoe")
    for visitor in ann, bob:
        await expect(visitor.page.locator(".seat .rating")).to_have_text(["1500?", "1500?"])
        await expect(visitor.page.locator(".players")).not_to_contain_text("1500")
    first, second = (ann, bob) if await ann.heading("Your turn").is_visible() else (bob, ann)
    place = await first.page.locator(".board").bounding_box()

    # A mark shows before the server has the move, and a refusal takes it back.
    networks[first].holding = True
    await cell(first, 0).click()
    await expect(cell(first, 0)).to_have_attribute("data-symbol", "X")
    await networks[first].refuse_move()
    await expect(cell(first, 0)).to_have_attribute("data-symbol", "")
    networks[first].holding = False

    # The push that starts this clock is read late, and must not give the sleeper that time back.
    async with second.frozen():
        await cell(first, 4).click()
        await expect(first.heading("Your turn")).to_be_hidden()
        await asyncio.sleep(ASLEEP_SECONDS)
    await expect(second.heading("Your turn")).to_be_visible()

    async def clocks_agree():
        return abs(await seconds_left(second) - await seconds_left(first)) <= 1

    await eventually(clocks_agree, "the woken clock to be right")
    await play(second, first, [0])

    await networks[second].cut()
    await expect(first.page.locator(".absence")).to_have_text(re.compile(r"\w+ has 1\d\d s to come back\."))
    await expect(first.page.locator(".verdict")).to_contain_text("Your clock is running.")
    assert await first.page.locator(".board").bounding_box() == place
    await first.check_screen("opponent-away")
    await expect(second.page.locator("#clock-runs")).to_be_visible()
    warning = await second.page.locator("#clock-runs").bounding_box()
    assert warning["y"] + warning["height"] <= (await second.button("Leave").bounding_box())["y"]
    clock = second.page.locator(".to-move .clock")
    await expect(clock).not_to_have_text(await clock.inner_text())
    await second.check_screen("offline")
    networks[second].down = False
    await second.page.reload()
    await expect(first.page.locator(".absence")).to_be_empty()

    await resign(second)
    link = first.page.get_by_role("link", name="Leaderboard")
    await expect(link).to_have_attribute("href", "/leaderboards/tictactoe?board=rating")
    await expect(first.page.get_by_role("link", name="Watch again")).to_be_visible()
    assert await first.page.locator(".board").bounding_box() == place
    change = await first.page.locator(".rating-change").inner_text()
    await first.page.reload()
    await expect(first.page.locator(".verdict")).to_contain_text("resigned.")
    await expect(first.page.locator(".rating-change")).to_have_text(change)
    await expect(first.page.locator(".seat .rating").first).to_have_text(change.split()[1] + "?")
    await expect(first.page.locator(".players")).to_contain_text(f"{change.split()[1]}? · 1 win")
    await expect(first.page.locator(".score")).to_have_text("1 \N{EN DASH} 0")
    await expect(second.page.locator(".score")).to_have_text("0 \N{EN DASH} 1")
    await first.check_sizes("rated-win", link, first.button("Rematch"))

    # An offer lapses with its player's connection, and the reason outlasts their absence and their leaving.
    await second.button("Rematch").click()
    await expect(first.button("Accept rematch")).to_be_visible()
    await networks[second].cut()
    await expect(first.button("Rematch")).to_be_visible()
    await expect(first.page.locator(".verdict")).to_contain_text("resigned.")
    networks[second].down = False
    await second.page.reload()
    await second.button("Find another opponent").click()
    await expect(first.heading("Your opponent has left")).to_be_visible()
    await expect(first.page.locator(".verdict")).to_contain_text(re.compile(r"You won\. \w+ resigned\."))
    await expect(first.page.locator(".score")).to_be_visible()
    # The page asks afresh about the loser too, who no longer has a seat.
    await first.page.reload()
    await expect(first.page.locator(".seat .rating").last).to_have_text(re.compile(r"1[34]\d\d\?"))
    await first.check_screen("opponent-left")
    await first.page.add_init_script("Object.defineProperty(navigator, 'languages', { value: ['ar'] })")
    await first.page.reload()
    await expect(first.page.locator(".players")).to_contain_text(f"\u2066{change.split()[1]}?\u2069")
    # A newcomer has no history until the scorekeeper has their first result.
    console_errors[:] = [error for error in console_errors if "404" not in error]
