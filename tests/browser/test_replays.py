"""Watching a round again, and catching up with a slow one."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from rumpus.client import Client
from tests.browser.stored_replay import stored_replay
from tests.browser.tictactoe_page import board, cell, play, private_game

pytestmark = pytest.mark.asyncio(loop_scope="session")

# It does all that a replay must not let it, and cannot draw the third move.
CARELESS_CLIENT = """
import { confirmAction } from "/static/kit.js";
export function mount(element, room) {
  element.dataset.can = room.can("move");
  element.onclick = async () => (element.dataset.confirmed = await confirmAction({ heading: "Resign?" }));
  const setClock = room.countdown((seconds) => (element.dataset.clock = seconds));
  room.on("join", () => setClock(1_000_000));
  room.on("moved", ({ lastMove: cell }) => {
    if (cell === 1) throw new Error("careless");
    element.append(`${cell} `);
    localStorage.setItem("best", cell);
    localStorage.best = cell;
    delete localStorage["rumpus.identity"];
    window.keptStorage = localStorage;
    room.request("resign");
    room.signal(cell);
    room.setTurn(true);
    room.announce(`Cell ${cell}.`);
  });
}"""
SHELL_REMEMBERS = """async () => {
  const { remember } = await import("/static/js/storage.js");
  remember("sessionStorage", "note", {});
}"""
DAY = 86_400


@pytest.fixture(scope="module")
def site(make_module_stack):
    stack = make_module_stack(workers=["tictactoe"], rate_limit=0)
    stack.add_scorekeeper()
    return stack


async def at_step(visitor, step, total):
    await expect(visitor.page.locator(".replay-controls .position")).to_contain_text(
        f"Step {step} of {total}"
    )


def take_out(console_errors, words):
    console_errors[:] = [error for error in console_errors if words not in error]


async def test_a_player_watches_a_round_again_shares_a_moment_and_revokes_it(visit, console_errors):
    ann, bob = await private_game(visit)
    await play(ann, bob, [0, 3])
    # A lost connection is no step.
    await bob.page.reload()
    await play(ann, bob, [1, 4, 2])
    path = await stored_replay(ann)
    await ann.open(path)
    await at_step(ann, 1, 6)
    await expect(ann.heading("Your turn")).to_be_visible()
    await expect(ann.page).to_have_title(re.compile("^Replay"))
    await cell(ann, 8).click()
    await expect(ann.page.locator(".cell.pending")).to_have_count(0)
    await ann.button("Step forward").click()
    assert await board(ann) == "X../.../..."
    await ann.page.keyboard.press("End")
    assert await board(ann) == "XXX/OO./..."
    await ann.page.keyboard.press("ArrowLeft")
    assert await board(ann) == "XX./OO./..."
    await ann.page.get_by_label("Position").fill("2")
    assert await board(ann) == "X../O../..."

    seats = ann.page.get_by_label("Watch as")
    await expect(seats.locator("option")).to_have_text(["Spectator", "Ann"])
    # On an Arabic page, it would otherwise lose its first letters.
    await expect(seats.locator("option").last).to_have_attribute("dir", "auto")
    await seats.select_option(label="Spectator")
    await expect(ann.heading("Ann's turn")).to_be_visible()
    await at_step(ann, 3, 6)
    await ann.check_sizes("replay", ann.button("Play"), ann.page.get_by_label("Position"))

    await ann.button("Share").click()
    await ann.button("Make a link for anyone").click()
    link = ann.dialog.get_by_label("Link", exact=True)
    await expect(link).to_have_value(re.compile("#watch="))
    await expect(ann.button("Make a link for anyone")).to_be_hidden()
    await ann.check_screen("replay-sharing")
    cy = await visit("Cy", (await link.input_value()).removeprefix(ann.url), phone=True)
    await at_step(cy, 3, 6)
    assert await board(cy) == "X../O../..."
    await cy.page.get_by_label("Speed").select_option("8")
    await cy.button("Play").click()
    await at_step(cy, 6, 6)
    await expect(cy.button("Play")).to_be_visible()

    await ann.button("Revoke any link that I made").click()
    await expect(ann.dialog).to_contain_text("no longer works")
    await cy.page.reload()
    await expect(cy.page.get_by_text("It may be private")).to_be_visible()
    # The page would go on asking, and each refusal is an error in the console.
    await cy.open("/")
    take_out(console_errors, "Failed to load resource")


async def test_a_replay_is_tried_again_once_a_stopped_scorekeeper_is_back(visit, site, console_errors):
    ann, bob = await private_game(visit)
    await play(ann, bob, [0, 3, 1, 4, 2])
    path = await stored_replay(ann)
    (scorekeeper,) = site.scorekeepers
    scorekeeper.terminate()
    try:
        await ann.open(path)
        await expect(ann.heading("No replay just now")).to_be_visible(timeout=60_000)
    finally:
        await asyncio.to_thread(scorekeeper.start)
    await ann.button("Try again").click()
    await at_step(ann, 1, 6)
    take_out(console_errors, "Failed to load resource")


async def test_a_player_catches_up_with_a_slow_round_and_plays_on(visit, site):
    ann = await visit("Ann", phone=True, viewport={"width": 320, "height": 640})
    await ann.pick_slow_mode("tictactoe", "3 days a move")
    gid = await ann.in_room()
    offer = ann.page.locator(".offers").get_by_role("link", name="While you were away")
    async with Client(site.url, name="Bob") as bob:
        await bob.join(gid)
        await expect(ann.heading("Your turn")).to_be_visible()
        await cell(ann, 0).click()
        await bob.next("moved")
        await ann.open("/")
        await bob.next("playerleft")
        await bob.request("move", gid=gid, cell=4)

        await ann.open(f"/r/{gid}")
        await expect(offer).to_be_visible()
        await ann.check_screen("away-offer")
        await offer.click()
        await at_step(ann, 2, 3)
        assert await board(ann) == "X../.../..."
        await ann.button("Step forward").click()
        assert await board(ann) == "X../.O./..."
        await ann.check_screen("away")

        await ann.button("Back to the game").click()
        await expect(ann.button("Room menu")).to_be_visible()
        await cell(ann, 1).click()
        await bob.next("moved", lastMove=1)
        await expect(offer).to_be_hidden()
        await ann.choose("While you were away")
        await at_step(ann, 2, 4)


async def test_a_client_that_knows_nothing_of_replays_does_no_harm(visit, site, console_errors):
    ann, bob = await private_game(visit)
    await play(ann, bob, [0, 3, 1, 4, 2])
    path = await stored_replay(ann)

    async def a_day_a_move(route):
        response = await route.fetch()
        replay = await response.json()
        frames = replay["frames"]
        times = sorted({frame["at"] for frame in frames})
        for frame in frames:
            frame["at"] = times.index(frame["at"]) * DAY
        await route.fulfill(response=response, json=replay)

    page = ann.page
    await page.route("**/api/replays/*", a_day_a_move)
    # The first answer is that of a round which is still on its way to the database.
    not_yet = {"error": "not_found", "message": "There is no such replay."}
    await page.route("**/api/replays/*", lambda route: route.fulfill(status=404, json=not_yet), times=1)
    await page.route(
        "**/tictactoe/game.js",
        lambda route: route.fulfill(body=CARELESS_CLIENT, content_type="text/javascript"),
    )
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", sent.append))
    await ann.open(f"{path}?t={2 * DAY + 5}")
    stage = page.locator(".stage")
    await expect(stage).to_have_text("0 3")
    await expect(stage).to_have_attribute("data-clock", str(1_000_000 - 2 * DAY - 5))
    await expect(stage).to_have_attribute("data-can", "true")
    await stage.click()
    await expect(stage).to_have_attribute("data-confirmed", "false")
    await ann.button("Step back").click()
    await expect(stage).to_have_text("0")
    await expect(stage).to_have_attribute("data-clock", str(1_000_000 - DAY))
    await expect(ann.announced).to_have_text("Step 2 of 6")
    await ann.button("Step forward").click()
    await expect(ann.announced).to_contain_text("Cell 3.")

    await page.get_by_label("Speed").select_option("8")
    await ann.button("Play").click()
    await at_step(ann, 6, 6)
    await expect(page.get_by_role("alert")).to_contain_text("The game could not draw this moment.")
    assert await page.evaluate("localStorage.getItem('best')") is None
    assert await ann.uid()
    await page.evaluate(SHELL_REMEMBERS)
    assert await page.evaluate("sessionStorage.getItem('rumpus.note')")
    assert sent and not [frame for frame in sent if re.search("resign|signal", frame)]
    await ann.button("Show it as text").click()
    await expect(page.locator(".plain-game")).to_contain_text("Winner")

    # While another seat is on its way, the storage is not frozen, so the game must not be run.
    await page.route("**/api/replays/*", lambda route: None)
    await page.get_by_label("Watch as").select_option(label="Spectator")
    await expect(page.locator(".replay-controls")).to_have_attribute("inert", "")

    await page.get_by_role("link", name="Rumpus home").click()
    assert (
        await page.evaluate("(keptStorage.a = 1, localStorage.b = 2, keptStorage.b + localStorage.a)") == "21"
    )
    assert await page.evaluate("(localStorage.setItem('best', 1), localStorage.getItem('best'))") == "1"
    take_out(console_errors, "careless")
    take_out(console_errors, "Failed to load resource")
