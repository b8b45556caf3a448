"""A minesweeper round from its end screen to the records, and on to the next board."""

import pytest
from playwright.async_api import expect

from rumpus.client import Client
from tests.browser.first_result import first_result
from tests.browser.minefield import Minefield
from tests.games.minesweeper.boards import Seen, at
from tests.games.minesweeper.logician import Logician
from tests.support.waiting import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.fixture(scope="module")
def site(make_module_stack):
    stack = make_module_stack(workers=["minesweeper"], rate_limit=0)
    stack.add_scorekeeper()
    return stack


async def test_a_win_is_filed_for_a_teammate_who_left_and_reads_the_same_everywhere(visit, site):
    seen = Seen()
    async with Client(site.url, name="Bob") as bob, Client(site.url, on_frame=seen.follow) as onlooker:
        ann = Minefield(await visit("Ann", phone=True))
        gid = await ann.visitor.new_game("minesweeper")
        cy = Minefield(await visit("Cy", f"/r/{gid}"))
        await cy.visitor.in_room()
        await onlooker.join(gid, watch=True)
        await bob.join(gid)
        while True:
            await bob.request("click", gid=gid, **at(4, 4))
            await eventually(lambda: seen.opened, "the opening")
            if len(seen.opened) < 71:
                break
            # The first click has cleared it, and Ann must have a cell to open.
            await bob.request("restart", gid=gid)
            await eventually(lambda: not seen.opened, "the new board")
        await bob.request("leave", gid=gid)
        await expect(ann.slot("progress")).not_to_have_text("0% clear")
        playing = await ann.layout()
        logician = Logician(9, 9)
        while len(seen.opened) < 71:
            await ann.tap(cell := min(logician.safe_cells(seen.opened)))
            await eventually(lambda cell=cell: cell in seen.opened, "the cell to open")

    await expect(ann.summary).to_contain_text("counts on the team leaderboard")
    await expect(cy.summary).to_contain_text("does not count for you, because you opened no cell")
    await expect(cy.slot("record")).to_be_hidden()
    link = ann.page.locator(".room a[href*='board=beginner-team']")
    await expect(link).to_be_visible()
    assert await ann.layout() == playing
    await ann.visitor.check_screen("minesweeper-filed")
    time, board = await ann.slot("time").text_content(), await link.get_attribute("href")

    async def bob_is_on_the_board():
        response = await cy.page.request.get(f"{site.url}/api/leaderboards/minesweeper?board=beginner-team")
        return response.ok and bob.uid in await response.text()

    await eventually(bob_is_on_the_board, "the result")
    await cy.visitor.open(board)
    for name in "Ann", "Bob":
        await expect(cy.page.get_by_role("row").filter(has_text=name)).to_contain_text(time)
    await cy.visitor.open(f"/players/{bob.uid}")
    await expect(cy.page.locator("li, tr").filter(has_text=time).filter(has_text="Won")).to_be_visible()


async def test_strangers_both_agree_to_the_next_board_and_the_offer_moves_nothing(visit, site):
    seen = Seen()
    ann = Minefield(await visit("Ann", phone=True))
    async with Client(site.url, name="Bob", on_frame=seen.follow) as bob:
        await bob.request("search", game="minesweeper")
        await ann.visitor.search("minesweeper")
        await bob.join(gid := await ann.visitor.in_room())
        await expect(ann.slot("about")).to_contain_text("2 players")
        playing = await ann.layout()
        async with first_result(ann.visitor):
            for y, x in (divmod(cell, 9) for cell in range(81)):
                if not seen.end:
                    await bob.request("click", gid=gid, **at(x, y))
                    await bob.request("signal", gid=gid, value=None)
        await ann.play_again()
        await expect(ann.slot("offered")).to_be_visible()
        assert await ann.layout() == playing
        await ann.visitor.check_screen("minesweeper-offered")
        await bob.request("restart", gid=gid)
        await expect(ann.summary).to_be_hidden()
        assert await ann.layout() == playing
