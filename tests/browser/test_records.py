"""A rating from the end screen to the leaderboard, and on to another browser."""

import asyncio

import pytest
from playwright.async_api import expect

from rumpus_scorekeeper.ratings import SETTLED_AFTER
from tests.browser.tictactoe_page import resign
from tests.scorekeeper.scenes import deliver, result
from tests.support import timed_duel

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.fixture(scope="module")
def site(make_module_stack):
    return make_module_stack(
        workers=["tictactoe", "minesweeper"], game_files=timed_duel.__file__, rate_limit=0, move_seconds=600
    )


async def test_ratings_records_and_recovery(visit, site, console_errors):
    ann = await visit("Ann", "/leaderboards")
    await expect(ann.heading("No records just now")).to_be_visible()
    await expect(ann.page.locator("#main")).not_to_contain_text("scorekeeper")
    await ann.check_sizes("no-records", ann.button("Try again"))
    await asyncio.to_thread(site.add_scorekeeper)
    await ann.button("Try again").click()
    await expect(ann.page.get_by_text("Nobody is here yet")).to_be_visible()
    await ann.open("/")
    bob = await visit("<b>Bob")
    for visitor in ann, bob:
        await visitor.search("tictactoe")
    for round_number in range(SETTLED_AFTER):
        if round_number:
            await ann.button("Rematch").press("Enter")
            await bob.button("Accept rematch").press("Enter")
        await resign(ann if round_number == 2 else bob)
    await expect(ann.page.locator(".rating-change")).to_contain_text("(+")
    await expect(bob.page.locator(".rating-change")).to_contain_text("(\N{MINUS SIGN}")
    await ann.check_sizes("rated", ann.page.locator(".rating-change"), ann.button("Rematch"))

    await bob.open("/leaderboards")
    await expect(bob.page.locator("tr.you")).to_contain_text("<b>Bob")
    await bob.check_sizes("leaderboards", bob.page.locator("tr.you"))
    # The slow mode has no board while nobody is on it.
    await expect(bob.page.locator("[name=board] option")).to_have_text(["Rating"])
    await bob.page.get_by_role("link", name="Minesweeper").click()
    await bob.page.get_by_label("Period").select_option("week")
    await expect(bob.page.get_by_text("Nobody is here yet")).to_be_visible()

    await ann.open("/")
    await ann.page.get_by_role("link", name="Your record").click()
    await expect(ann.page.locator(".recent li")).to_have_count(SETTLED_AFTER)
    await ann.check_sizes("record", ann.page.get_by_text("Number 1"))
    await ann.button("Save a recovery link").click()
    await expect(ann.dialog).to_contain_text("Keep this link secret")
    link = await ann.dialog.get_by_label("Recovery link").input_value()
    elsewhere = await visit(path=link.removeprefix(site.url))
    await expect(elsewhere.page.locator("#me")).to_contain_text("Ann")
    assert "recover" not in elsewhere.page.url
    console_errors[:] = [error for error in console_errors if "503" not in error and "404" not in error]


async def test_ratings_show_once_a_stopped_scorekeeper_is_back(visit, site, console_errors):
    scorekeeper = site.scorekeepers[0] if site.scorekeepers else site.add_scorekeeper()
    scorekeeper.terminate()
    try:
        ann, bob = await visit("Ann"), await visit("Bob")
        async with ann.page.expect_response("**/api/ratings/**") as asked:
            for visitor in ann, bob:
                await visitor.search("tictactoe")
        assert (await asked.value).status == 503
    finally:
        await asyncio.to_thread(scorekeeper.start)
    # The longer the scorekeeper takes to start, the longer a page waits before it asks again.
    for visitor in ann, bob:
        await expect(visitor.page.locator(".seat .rating")).to_have_text(["1500?", "1500?"], timeout=120_000)
    console_errors[:] = [error for error in console_errors if "503" not in error]


async def test_a_record_names_modes_units_and_boards(visit, site):
    if not site.scorekeepers:
        site.add_scorekeeper()
    dan = "d" * 16
    bullet = [result({dan: 1, uid: 2}, mode="bullet") for uid in "abcde"]
    daily = result({dan: 2, "a": 1}, mode="daily")
    undecided = result(scores={dan: None})
    cleared = result(
        scores={dan: 11.996}, game="minesweeper", leaderboards={"expert-alone": True}, outcome="won"
    )
    await asyncio.to_thread(deliver, site, *bullet, daily, undecided, cleared)

    ann = await visit("Ann", f"/players/{dan}")
    card = ann.page.locator(".standings > li", has_text="Duel")
    await expect(card.locator("dl div")).to_have_text(["Played7", "Won5", "Drawn0", "Lost1", "No result1"])
    await expect(card.get_by_role("link")).to_have_text(["Bullet", "Three days"])
    await ann.check_sizes("record-modes", ann.heading(dan.title()))
    rating = await card.locator(".display").first.inner_text()
    await card.get_by_role("link", name="Bullet").click()
    await expect(ann.page.get_by_label("Board")).to_have_value("rating.bullet")
    await expect(ann.page.locator("tbody td:last-child")).to_have_text([rating])

    await ann.page.go_back()
    row = ann.page.locator(".recent li", has_text="Minesweeper")
    await expect(row.locator(".badge")).to_have_text("Won")
    await expect(row).to_contain_text("12.00 sec")
    await ann.page.set_viewport_size({"width": 360, "height": 740})
    for words in row.locator("[data-slot=title]"), row.locator("small"):
        assert (await words.bounding_box())["height"] < 30, "it takes more than one line"
    await row.get_by_role("link", name="Expert, alone").click()
    await expect(ann.page.locator("tbody td:last-child")).to_have_text(["12.00 sec"])
