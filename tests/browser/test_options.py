import asyncio
import json
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.browser.guest_cookie import cookie_is_written

pytestmark = pytest.mark.asyncio(loop_scope="session")

STORED = json.loads(Path(__file__).with_name("storage-v1.json").read_text())
STORE = "records => Object.entries(records).forEach(([key, value]) => localStorage.setItem(key, value))"
DARK_PAGE = "rgb(28, 22, 38)"


async def test_the_name_and_theme_are_remembered(visit):
    ann = await visit(path=None, phone=True)
    held_up = asyncio.get_running_loop().create_future()
    await ann.page.route("**/tictactoe/game.js", lambda route: held_up.set_result(route), times=1)
    await ann.open("/")
    await ann.page.locator("#me").click()
    # The home page arrives behind the open dialog.
    await (await held_up).continue_()
    await expect(ann.card("tictactoe")).to_be_visible()
    await ann.give_name("x" * 25)
    await expect(ann.dialog.get_by_role("alert")).to_contain_text("1 to 24 characters")
    await ann.check_screen("options")
    await ann.page.get_by_label("Dark").check()
    await ann.give_name("  Zoë ")
    await expect(ann.dialog).to_be_hidden()

    await ann.page.reload()
    await expect(ann.page.locator("#me bdi")).to_have_text("Zoë")
    await expect(ann.page.locator("body")).to_have_css("background-color", DARK_PAGE)
    stored = await ann.page.evaluate("({...localStorage})")
    added_since = {"signedIn", "subject", "language"}
    assert {key: json.loads(text).keys() - added_since for key, text in stored.items()} == {
        key: record.keys() for key, record in STORED.items()
    }


async def test_version_1_records_are_read_and_damaged_ones_ignored(visit):
    ann = await visit()
    name = ann.page.locator("#me bdi")
    await expect(name).not_to_be_empty()
    await cookie_is_written(ann)
    # The sample's token is another server's, so the name is all that can be kept.
    await ann.page.evaluate(STORE, {key: json.dumps(record) for key, record in STORED.items()})
    await ann.page.reload()
    await expect(name).to_have_text("Ann")
    await expect(ann.page.locator("body")).to_have_css("background-color", DARK_PAGE)

    await cookie_is_written(ann)
    await ann.page.evaluate(STORE, {"rumpus.identity": "{broken", "rumpus.preferences": "null"})
    await ann.page.reload()
    await expect(ann.card("tictactoe")).to_be_visible()
    # The cookie makes up for the damaged record.
    await expect(name).to_have_text("Ann")
