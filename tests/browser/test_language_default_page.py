"""The default page and its forms look up exactly the texts that `declared_texts` finds."""

import json
import re
import shutil
from pathlib import Path

import pytest
from babel.messages import Catalog
from babel.messages.pofile import write_po
from playwright.async_api import expect

from rumpus_ops.translating.declared import declared_texts
from tests.browser.market import Market

pytestmark = pytest.mark.asyncio(loop_scope="session")

DECLARED = [*declared_texts(Market)]
REFUSAL = "Ask {most} at most."


def marked(*texts):
    return [f"«{text}»" for text in texts]


@pytest.fixture(scope="module")
def site(make_module_stack, tmp_path_factory):
    folder = tmp_path_factory.mktemp("market")
    catalog = Catalog("de")
    for text, context, _ in [*DECLARED, (REFUSAL, None, "")]:
        catalog.add(text, *marked(text), context=context)
    (folder / "locales").mkdir()
    with (folder / "locales/de.po").open("wb") as file:
        write_po(file, catalog)
    game = shutil.copy(Path(__file__).with_name("market.py"), folder)
    return make_module_stack(workers=["market"], game_files=json.dumps([str(game)]))


async def test_a_games_words_are_translated_and_a_players_are_not(visit):
    ann = await visit("Ann", locale="de")
    page = ann.page
    await ann.open_options("market")
    await expect(ann.dialog.locator(".fields [lang=de], .fields option")).to_have_text(
        marked("Town", "york", "bath", "Dearest price", "No offer may be higher than this.")
    )
    shown = await page.locator("body").text_content()
    await ann.dialog.locator("form .primary").click()

    form = page.get_by_role("form", name="«Offer»")
    await expect(form.locator("[lang=de], option")).to_have_text(
        marked("Name a price.", "Ware", "apple", "Price", "Remark", "Terms", "In cash", "Offer")
    )
    await form.get_by_label("«Price»").fill("60000")
    await form.get_by_label("«Remark»").fill("Price")
    await form.get_by_role("button").click()
    await expect(form.get_by_role("alert")).to_have_text(re.compile(r"^«Ask 50[.,]000 at most\.»$"))

    await form.get_by_label("«Price»").fill("7")
    await form.get_by_role("button").click()
    await expect(page.locator(".plain-game h2")).to_have_text("«Trading»")
    # The remark is a text of the game's too. It stands here as a value, and as a dict's key.
    await expect(page.locator(".view :is(dt, dd):not(:has(dl))")).to_have_text(
        [
            *("«Last remark»", "Price"),
            *("«Stalls»", "Price", "«Best price»", "7", "«Ripeness»", "«ripe»"),
            *("«Cry»", "«Loudness»", "«loud»"),
        ]
    )
    shown += await page.locator("body").text_content()
    assert set(re.findall("«(.*?)»", shown)) == {found.text for found in DECLARED}
