import json
import re

import pytest
import pytest_asyncio
from playwright.async_api import expect

from rumpus.client import Client
from tests.browser.minefield import Minefield
from tests.games.minesweeper.boards import Seen, at
from tests.games.minesweeper.logician import Logician
from tests.games.minesweeper.oracle import neighbours
from tests.support.waiting import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")

BESTS = "rumpus.minesweeper.bests"
BESTS_VERSION_1 = '{"version":1,"seconds":{"9x9/10/1/noguess/solo":7.25,"9x9/20/2/noguess/team":9000}}'
SHOWS_THE_BOARD = "({x, y}) => document.elementFromPoint(x, y)?.matches('.mines-sheet')"


@pytest_asyncio.fixture(loop_scope="session")
async def onlooker(site):
    """A spectator, from whose frames a test reasons about the board."""
    seen = Seen()
    async with Client(site.url, on_frame=seen.follow) as client:

        async def watch(gid):
            await client.join(gid, watch=True)
            return seen

        yield watch


async def choose_custom(visitor, width, height, mines, lives=1, no_guess=False):
    dialog = visitor.dialog
    await dialog.get_by_label("Custom").check()
    for label, value in {"Width": width, "Height": height, "Mines": mines, "Lives": lives}.items():
        await dialog.get_by_role("spinbutton", name=label).fill(str(value))
    await dialog.get_by_label("No guessing").set_checked(no_guess)


@pytest.mark.timeout(480)
@pytest.mark.quick
async def test_three_browsers_lose_restart_and_win_together(visit, onlooker):
    ann = Minefield(await visit("Ann"))
    await ann.page.evaluate("([key, value]) => localStorage.setItem(key, value)", [BESTS, BESTS_VERSION_1])
    await ann.visitor.open_options("minesweeper")
    await expect(ann.visitor.dialog.get_by_label("No guessing")).to_be_checked()
    await expect(ann.visitor.dialog).to_contain_text("Your best: 7.25 sec alone")
    await choose_custom(ann.visitor, 9, 9, 21, no_guess=True)
    await ann.visitor.button("Create the room").click()
    await expect(ann.visitor.dialog).to_contain_text("too dense for no guessing")
    await ann.visitor.check_screen("minesweeper-options")
    await choose_custom(ann.visitor, 9, 9, 20, lives=2, no_guess=True)
    gid = await ann.visitor.submit_options()
    seen = await onlooker(gid)
    bob = Minefield(await visit("<b>Bob", f"/r/{gid}"))
    cy = Minefield(await visit("Cy", f"/r/{gid}", phone=True))
    team = ann, bob, cy

    async def everyone_sees(slot, text):
        for each in team:
            await expect(each.slot(slot)).to_have_text(text)

    async def open_by(each, cell):
        if each is bob:
            await bob.aim_by_keys(cell)
            await bob.page.keyboard.press("Space")
        else:
            await (cy.tap if each is cy else ann.click)(cell)

    async def clear_until(enough):
        """Each in turn opens a cell that logic shows to be safe."""
        logician, turn, safe = Logician(9, 9), 0, {(4, 4)}
        while not enough(logician):
            cell = min(safe)
            await open_by(team[turn % 3], cell)
            await eventually(lambda cell=cell: cell in seen.opened, "the cell to open")
            turn, safe = turn + 1, logician.safe_cells(seen.opened)
        return logician

    await everyone_sees("about", "9 × 9, 20 mines · no guessing · 3 players")
    logician = await clear_until(lambda logician: len(logician.mines) >= 5)
    mines = sorted(logician.mines)

    # A flag by each means: a right click, a key, a long press.
    await ann.click(mines[0], "right")
    await bob.aim_by_keys(mines[1])
    await bob.page.keyboard.press("f")
    await expect(bob.visitor.announced).to_contain_text("Flagged by <b>Bob")
    await cy.fingers("Start", await cy.centre(mines[2]))
    await everyone_sees("minesLeft", "17")
    await cy.fingers("End")
    assert len({await ann.picture(cell) for cell in mines[:4]}) == 4

    async def cursor_shows():
        """It goes away when at rest, so keep moving."""
        await ann.page.mouse.move(**await ann.centre((4, 4)))
        await ann.page.mouse.move(**await ann.centre(mines[2]))
        return await cy.sheet.get_by_text("Ann").is_visible()

    await eventually(cursor_shows, "a teammate's cursor")
    await expect(ann.sheet).to_have_attribute("title", "Flagged by Cy")

    await cy.tap(mines[3])
    await everyone_sees("lives", "1")
    await expect(ann.visitor.notice).to_contain_text("Cy hit a mine. 1 life left.")
    await expect(bob.clock).not_to_have_text("0:00")
    before = [await bob.picture(cell) for cell in (*mines[:5], (4, 4), (3, 3))]
    await bob.page.reload()
    await expect(bob.slot("minesLeft")).to_have_text("16")
    assert [await bob.picture(cell) for cell in (*mines[:5], (4, 4), (3, 3))] == before
    await cy.visitor.check_screen("minesweeper-play")

    await ann.click(min(logician.safe_cells(seen.opened)), "right")
    await everyone_sees("minesLeft", "15")
    await open_by(bob, mines[4])
    await everyone_sees("wrongFlags", "1")
    await expect(ann.visitor.heading("<b>Bob hit a mine")).to_be_visible()
    await expect(bob.visitor.heading("You hit a mine")).to_be_visible()
    # A notice that has only timed out keeps its text.
    await expect(ann.visitor.notice).not_to_contain_text("life left")
    await cy.visitor.check_screen("minesweeper-lost")

    await cy.visitor.button("Play again").tap()
    await everyone_sees("progress", "0% clear")
    await eventually(lambda: not seen.opened, "the new board")
    await clear_until(lambda _: len(seen.opened) == 61)
    await everyone_sees("headline", "Board cleared!")
    shares = await ann.summary.locator("[data-slot=opened]").all_text_contents()
    assert (len(shares), sum(map(int, shares))) == (3, 61)
    await expect(ann.slot("record")).to_be_visible()
    await expect(ann.summary).to_contain_text("A custom board has no leaderboard.")
    stored = json.loads(await ann.page.evaluate("(key) => localStorage.getItem(key)", BESTS))["seconds"]
    assert stored["9x9/20/2/noguess/team"] < 9000
    assert stored["9x9/10/1/noguess/solo"] == 7.25
    await ann.visitor.check_screen("minesweeper-won")
    await bob.scroller.press("r")
    await expect(ann.summary).to_be_hidden()


async def test_moves_show_before_the_reply_and_a_number_chords_by_any_button(visit, onlooker):
    ann = Minefield(await visit("Ann", path=None))
    held = None

    def relay(socket):
        server = socket.connect_to_server()

        def forward(text):
            if held is None or json.loads(text)["type"] == "ping":
                server.send(text)
            else:
                held.append((server, text))

        socket.on_message(forward)

    await ann.page.route_web_socket(re.compile("/ws"), relay)
    await ann.visitor.open("/")
    await ann.visitor.open_options("minesweeper")
    await ann.visitor.dialog.get_by_label("Expert").check()
    seen = await onlooker(await ann.visitor.submit_options())
    await expect(ann.slot("minesLeft")).to_have_text("99")
    covered = await ann.picture((0, 0))

    held = []
    await ann.click((0, 0), "right")
    await ann.click((1, 0), "middle")
    await ann.click((15, 8))
    await expect(ann.slot("minesLeft")).to_have_text("98")
    assert len({covered, await ann.picture((0, 0)), await ann.picture((15, 8))}) == 3
    await ann.click((0, 0), "right")
    assert not seen.opened and not seen.flags
    # The page sends each once the last is answered.
    for sent, kind in enumerate(["check", "click", "check"]):
        await eventually(lambda sent=sent: len(held) > sent, "the next request")
        server, text = held[sent]
        assert json.loads(text)["type"] == kind
        server.send(text)
    held = None

    logician, flagged = Logician(30, 16), set()

    async def chord_by(*buttons):
        while True:
            safe = logician.safe_cells(seen.opened)
            near = {cell: neighbours(cell, 30, 16) for cell in seen.opened}
            ready = [cell for cell, tip in seen.opened.items() if len(near[cell] & logician.mines) == tip]
            if number := next((cell for cell in ready if near[cell] & safe), None):
                break
            await ann.click(cell := min(safe))
            await eventually(lambda cell=cell: cell in seen.opened, "the cell to open")
        await expect(ann.slot("progress")).to_have_text(f"{100 * len(seen.opened) // 381}% clear")
        for mine in (near[number] & logician.mines) - flagged:
            await ann.click(mine, "right")
            flagged.add(mine)
        await ann.press_together(number, buttons)
        await eventually(lambda: near[number] - logician.mines <= seen.opened.keys(), f"a chord by {buttons}")

    await eventually(lambda: seen.opened, "the opening")
    await chord_by("left")
    await chord_by("middle")
    await chord_by("right", "left")
    await ann.visitor.check_screen("minesweeper-expert")

    side = await ann.side()
    await ann.page.keyboard.down("Control")
    await ann.page.mouse.wheel(0, -100)

    async def zoomed_in():
        return await ann.side() > side

    await eventually(zoomed_in, "the wheel to zoom")


async def test_the_creator_changes_to_the_biggest_board_and_pans_and_zooms_it_by_touch(visit, onlooker):
    cy = Minefield(await visit("Cy", phone=True))
    seen = await onlooker(await cy.visitor.new_game("minesweeper"))
    await cy.visitor.button("New board").tap()
    await choose_custom(cy.visitor, 100, 100, 1200)
    await cy.visitor.check_screen("minesweeper-new-board")
    await cy.visitor.button("Start new board").tap()
    await expect(cy.slot("minesLeft")).to_have_text("1200")

    start = await cy.centre((8, 8))
    await cy.fingers("Start", start)
    for step in range(1, 6):
        await cy.fingers("Move", {"x": start["x"] - 40 * step, "y": start["y"] - 40 * step})
    await cy.fingers("Cancel")
    panned = "(box) => box.scrollLeft > 100 && box.scrollTop > 100"
    await eventually(lambda: cy.scroller.evaluate(panned), "the board to pan")

    side, middle = await cy.side(), await cy.centre((10, 10))
    for phase, gap in [("Start", 80), ("Move", 60), ("Move", 40)]:
        await cy.fingers(phase, *({"x": middle["x"] + dx, "y": middle["y"]} for dx in (-gap, gap)))
    await cy.fingers("End")
    assert await cy.side() == pytest.approx(side / 2, abs=1)
    assert not seen.opened

    await cy.scroller.evaluate("(box) => box.scrollTo(1e4, 1e4)")
    await cy.visitor.button("Flag mode").tap()
    covered = await cy.picture((90, 90))
    await cy.tap((99, 99))
    await eventually(lambda: (99, 99) in seen.flags, "the flag")
    assert await cy.picture((99, 99)) != covered
    await cy.fingers("Start", await cy.centre((90, 90)))
    await eventually(lambda: (90, 90) in seen.opened, "the long press to open")
    await cy.fingers("End")
    await expect(cy.clock).not_to_have_text("0:00")
    assert await cy.picture((90, 90)) != covered
    assert await cy.page.locator(".mines canvas").evaluate("(canvas) => canvas.clientWidth") < 2 * 360
    await cy.visitor.check_screen("minesweeper-biggest")

    await cy.visitor.choose_language("de")
    await expect(cy.page.locator("[data-do=flagMode]")).to_have_attribute("aria-pressed", "true")


@pytest.mark.parametrize("phone", [False, True], ids=["desktop", "phone"])
async def test_nothing_moves_under_a_finger(visit, site, phone):
    seen = Seen()
    async with Client(site.url, on_frame=seen.follow) as bob:
        expert = {"xCount": 30, "yCount": 16, "mineCount": 99, "noGuess": True}
        gid = (await bob.request("newgame", game="minesweeper", properties=expert))["gid"]
        await bob.join(gid)
        ann = Minefield(await visit("Ann", f"/r/{gid}", phone=phone))
        await expect(ann.slot("minesLeft")).to_have_text("99")
        tools = (await ann.layout())[:-1]
        for button in ["Zoom out", "Zoom out", "Zoom in", "Zoom in"]:
            await ann.visitor.button(button).click()
            assert (await ann.layout())[:-1] == tools

        async def bob_opens(cell):
            await bob.request("click", gid=gid, **at(*cell))
            await eventually(lambda: cell in seen.opened or seen.end, "the cell to open")

        logician = Logician(30, 16)
        await bob_opens((4, 4))
        while not any(x > 20 for x, _ in logician.mines):
            safe = logician.safe_cells(seen.opened)
            await bob_opens(max(safe))
        playing = await ann.layout()
        await bob_opens(fatal := max(logician.mines))
        await expect(ann.visitor.button("Play again")).to_be_visible()
        assert await ann.layout() == playing
        assert await ann.page.evaluate(SHOWS_THE_BOARD, await ann.centre(fatal))
        await ann.visitor.check_screen("minesweeper-expert-lost")
        await ann.play_again()
        await expect(ann.summary).to_be_hidden()
        assert await ann.layout() == playing


async def test_a_key_or_a_press_acts_on_the_cell_that_the_player_saw(visit, site):
    ann, seen = Minefield(await visit("Ann")), Seen()
    await ann.visitor.open_options("minesweeper")
    create = ann.visitor.button("Create the room")
    before = await create.evaluate("(button) => button.offsetTop")
    await choose_custom(ann.visitor, 60, 60, 700)
    assert await create.evaluate("(button) => button.offsetTop") == before
    gid = await ann.visitor.submit_options()

    async def wheel(rows):
        top = await ann.scroller.evaluate("(box) => box.scrollTop") + rows * await ann.side()
        await ann.page.mouse.wheel(0, rows * await ann.side())
        await eventually(
            lambda: ann.scroller.evaluate("(box, top) => box.scrollTop === top", top), "a scroll"
        )

    async def flags_are(*cells):
        await eventually(lambda: seen.flags.keys() == set(cells), f"flags at {cells}")

    async with Client(site.url, on_frame=seen.follow) as bob:
        await bob.join(gid)
        await ann.click((5, 5), "right")
        await wheel(10)
        await ann.page.keyboard.press("f")
        await flags_are((5, 5), (5, 15))

        # The ring has scrolled out of sight, so the first key only brings it back.
        await ann.page.keyboard.press("ArrowRight")
        await wheel(20)
        await ann.page.keyboard.press("Space")
        await ann.page.keyboard.press("f")
        await flags_are((5, 5), (5, 15), (6, 15))

        # The second half of a double click on Cancel lands on the board.
        await ann.visitor.button("New board").click()
        await ann.visitor.button("Cancel").dblclick()

        # Bob flags the cell that Ann is about to flag.
        await ann.visitor.button("Flag mode").click()
        await ann.page.mouse.move(**await ann.centre((8, 16)))
        await ann.page.mouse.down()
        await bob.request("check", gid=gid, **at(8, 16), checkState=True)
        await expect(ann.slot("minesLeft")).to_have_text("696")
        await ann.page.mouse.up()
        await ann.click((9, 16))
        await flags_are((5, 5), (5, 15), (6, 15), (8, 16), (9, 16))
        assert not seen.opened
