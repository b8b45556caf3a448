"""Each main screen at four sizes, and taps that come in pairs."""

import asyncio
from contextlib import AsyncExitStack

import pytest
from playwright.async_api import expect

from rumpus.client import Client
from tests.browser.minefield import Minefield
from tests.browser.tictactoe_page import play

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_tictactoe_and_a_double_tap_on_rematch(visit):
    ann = await visit("Ann")
    await ann.check_sizes("home", ann.page.get_by_label("Got a room code?"))
    gid = await ann.new_game("tictactoe")
    await ann.check_sizes("invitation", ann.button("Copy"))
    bob = await visit(path=f"/r/{gid}")
    await bob.check_sizes("name", bob.button("Join the game"))
    await bob.give_name("Bob")
    await play(ann, bob, [0, 3, 1, 4])
    await ann.check_sizes("tictactoe-play", ann.page.locator(".board"), ann.heading("Your turn"))
    await play(ann, bob, [2])
    await ann.check_sizes("tictactoe-over", ann.page.locator(".board"), ann.button("Rematch"))

    await bob.button("Rematch").click()
    # This waits until the button, which has just changed, takes taps.
    await ann.button("Accept rematch").hover()
    box = await ann.button("Accept rematch").bounding_box()
    await ann.page.mouse.move(box["x"] + box["width"] - 8, box["y"] + box["height"] / 2)
    for count in 1, 2:
        await ann.page.mouse.down(click_count=count)
        await ann.page.mouse.up(click_count=count)
        await expect(ann.button("Resign")).to_be_visible()
        await ann.button("Resign").hover()
    await play(bob, ann, [4])


async def test_minesweeper(visit, stack):
    async with Client(stack.url) as host:
        board = {"xCount": 16, "yCount": 16, "mineCount": 255}
        gid = (await host.request("newgame", game="minesweeper", properties=board))["gid"]
        ann, tv = await visit("Ann", f"/r/{gid}"), await visit(path=f"/r/{gid}?tv")
        field = Minefield(ann)
        await ann.check_sizes("minesweeper-play", ann.page.locator(".mines-bar"))
        await field.page.mouse.move(**await field.centre((3, 3)))
        await field.page.mouse.move(1, 1)
        await field.scroller.focus()
        await ann.page.keyboard.press("Space")
        await expect(ann.page.locator(".mines-ring")).to_be_visible()
        assert (await host.join(gid, watch=True))["screen"] == "play"
        await ann.page.keyboard.press("Space")
        await ann.check_sizes("minesweeper-won", ann.heading("Board cleared!"), ann.button("Play again"))
        await tv.check_sizes("minesweeper-tv", tv.heading("Board cleared!"))


async def test_impostor(visit, stack):
    host = await visit()
    await host.open_options("impostor")
    await host.button("Create the room").click()
    await host.give_name("Hope")
    gid = await host.in_room()
    bob = await visit("Bob", f"/r/{gid}")
    async with AsyncExitStack() as cleanup:
        others = [await cleanup.enter_async_context(Client(stack.url, name=f"Guest {n}")) for n in range(4)]
        await asyncio.gather(bob.in_room(), *(other.join(gid) for other in others))
        await host.check_sizes(
            "impostor-host", host.button("Deal the words"), host.page.locator(".room-code")
        )
        await host.button("Deal the words").click()
        await bob.check_sizes("impostor-play", bob.page.locator(".word-card"))
        await host.button("Reveal now").click()
        await host.button("End the vote").click()
        await host.check_sizes(
            "impostor-reveal", host.button("Next round"), host.page.locator(".verdict h2:visible")
        )


async def test_an_unknown_address_and_a_link_with_a_bracket(visit, console_errors):
    ann = await visit("Ann", "/nothing/here")
    await ann.check_sizes("unknown", ann.heading("There is no such page"), ann.button("Join"))
    console_errors[:] = [error for error in console_errors if "404" not in error]
    await ann.open("/")
    gid = await ann.new_game("tictactoe")
    assert await (await visit("Bob", f"/r/{gid}).")).in_room() == gid


async def test_the_move_clock_stops_with_the_worker(visit, make_module_stack):
    stack = make_module_stack(move_seconds=8)
    ann, bob = [await visit(name, url=stack.url) for name in ("Ann", "Bob")]
    for visitor in ann, bob:
        await visitor.search("tictactoe")
    clock = ann.page.locator(".to-move .clock")
    await expect(clock).not_to_be_empty()
    stack.workers["tictactoe"][0].freeze()
    # The outage outlasts the whole clock.
    await asyncio.sleep(8.5)
    assert int(await clock.inner_text()) > 0
    stack.workers["tictactoe"][0].thaw()
    await ann.button("Find another opponent").click()
    await expect(ann.page.locator(".search")).to_be_visible()


async def test_a_tap_made_while_reconnecting_is_kept(visit, make_module_stack, console_errors):
    stack = make_module_stack(matchmakers=0)
    ann = await visit("Ann", url=stack.url)
    bob = await visit("Bob", f"/r/{await ann.new_game('tictactoe')}", url=stack.url)
    await expect(ann.heading("Your turn")).to_be_visible()
    await bob.in_room()
    stack.gateways[0].kill()
    await expect(ann.page.locator("#outage")).to_have_text("Reconnecting…")
    await ann.page.locator(".cell").nth(4).click()
    await asyncio.to_thread(stack.gateways[0].start)
    await expect(bob.page.locator(".cell").nth(4)).to_have_attribute("data-symbol", "X")
    console_errors[:] = [
        error for error in console_errors if not error.startswith(("WebSocket", "Failed to load"))
    ]
