"""In Arabic the page runs from right to left, and the boards stay as they are."""

import re

import pytest
from playwright.async_api import expect

from tests.browser.minefield import Minefield
from tests.browser.tictactoe_page import board, cell
from tests.browser.translated_theme import theme_with

pytestmark = pytest.mark.asyncio(loop_scope="session")

ARABIC = {
    "ar.po": {"Cancel": "إلغاء"},
    "tictactoe/ar.po": {"Your turn": "دورك", "top left": "أعلى اليسار", "{cell}, empty": "{cell}، فارغة"},
    "minesweeper/ar.po": {
        "Minefield": "حقل الألغام",
        "{content}, row {row}, column {column}": "{content}، صف {row}، عمود {column}",
    },
}


@pytest.fixture
def site(make_stack, tmp_path):
    theme = theme_with(tmp_path / "theme", ARABIC)
    return make_stack(workers=["tictactoe", "minesweeper"], theme=theme)


async def press(visitor, key, code):
    """A key of another layout, which Playwright's keyboard lacks."""
    await visitor.page.locator(":focus").dispatch_event("keydown", {"key": key, "code": code})


async def test_clicks_and_keys_reach_the_same_cells_as_in_english(visit):
    ann = await visit("Ann")
    ali = await visit("Ali", f"/r/{await ann.new_game('tictactoe')}", locale="ar")
    await expect(ali.page.locator(".ttt")).to_have_css("direction", "rtl")
    await expect(cell(ali, 0)).to_have_accessible_name(re.compile("أعلى اليسار.*فارغة"))

    async def answer(index, then, reply):
        await expect(ann.heading("Your turn")).to_be_visible()
        await cell(ann, index).click()
        await expect(ali.heading("دورك")).to_be_visible()
        await then()
        for visitor in ann, ali:
            await expect(cell(visitor, reply)).to_have_class(re.compile(r"\blast\b"))
            await expect(cell(visitor, reply)).to_have_attribute("data-symbol", "O")

    async def click_top_left():
        grid = ali.page.locator(".board")
        side = (await grid.bounding_box())["width"] / 3
        await grid.click(position={"x": side / 2, "y": side / 2})

    await answer(4, click_top_left, reply=0)
    await ali.page.keyboard.press("ArrowRight")
    await answer(8, lambda: ali.page.keyboard.press("Enter"), reply=1)
    await answer(3, lambda: press(ali, "٧", "Digit7"), reply=6)
    assert await board(ann) == "OO./XX./O.X"

    # A board too wide for the phone, so that it scrolls.
    ali = await visit("Ali", locale="ar", phone=True)
    await ali.open_options("minesweeper")
    await ali.dialog.locator("[name=xCount]").select_text()
    for digit in "٣٠":
        await ali.page.keyboard.insert_text(digit)
    await expect(ali.dialog.locator("[name=xCount]")).to_have_value("30")
    await ali.page.keyboard.press("Enter")
    ann = Minefield(await visit("Ann", f"/r/{await ali.in_room()}"))
    ali = Minefield(ali)
    ali.scroller = ali.page.get_by_role("application", name="حقل الألغام")
    await expect(ali.page.locator(".mines")).to_have_css("direction", "rtl")
    await expect(ann.slot("minesLeft")).to_have_text("10")

    await ali.scroller.scroll_into_view_if_needed()
    frame, side = await ali.scroller.bounding_box(), await ali.side()
    await ali.page.mouse.click(frame["x"] + side * 1.5, frame["y"] + side / 2, button="right")
    await ali.aim_by_keys((28, 2))
    await expect(ali.visitor.announced).to_contain_text(re.compile("صف [3٣]، عمود (29|٢٩)"))
    await press(ali.visitor, "ب", "KeyF")
    await expect(ann.slot("minesLeft")).to_have_text("8")
    for x, y in (1, 0), (28, 2):
        await ann.aim_by_keys((x, y))
        await expect(ann.visitor.announced).to_contain_text(f"Flagged by Ali, row {y + 1}, column {x + 1}")
    assert await ali.picture((28, 2)) != await ali.picture((27, 2))
