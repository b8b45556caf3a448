"""Which language the page is in: the browser's, the player's choice, or for a preview the sender's."""

import json

import pytest
from playwright.async_api import expect

from tests.browser.translated_theme import theme_with

pytestmark = pytest.mark.asyncio(loop_scope="session")

TEXTS = {
    "de.po": {
        "Language": "Sprache",
        "Reconnecting…": "Neu verbinden…",
        "{site} needs JavaScript.": "{site} braucht JavaScript.",
    },
    "ar.po": {"Language": "اللغة"},
    "tictactoe/de.po": {"Tic-tac-toe": "Drei gewinnt"},
    "tictactoe/ar.po": {"Tic-tac-toe": "إكس أو"},
}
FILL_STORAGE = "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }"


@pytest.fixture(scope="module")
def site(make_module_stack, tmp_path_factory):
    theme = theme_with(tmp_path_factory.mktemp("theme"), TEXTS)
    return make_module_stack(theme=theme, languages="en,de,ar", workers=("tictactoe",))


async def test_a_choice_keeps_the_seat_and_the_typed_name(visit):
    ann = await visit("Ann", locale="de-DE", phone=True)
    page, html = ann.page, ann.page.locator("html")
    await expect(ann.card("tictactoe").get_by_role("heading")).to_have_text("Drei gewinnt")
    gid, uid = await ann.new_game("tictactoe"), await ann.uid()

    await page.locator("#me").click()
    await page.locator("[name=name]").fill("Zoë")
    choice = page.get_by_label("Sprache")
    await expect(choice.locator("option[lang]")).to_have_text(["English", "Deutsch", "العربية"])
    for _ in range(3):
        await choice.press("ArrowDown")
    await expect(choice).to_have_value("ar")
    await page.locator("[name=name]").press("Enter")
    await expect(html).to_have_attribute("dir", "rtl")
    assert (await ann.in_room(), await ann.uid()) == (gid, uid)
    await expect(ann.player("Zoë")).to_be_visible()

    # Closing the dialog is enough, as it is for the theme.
    await page.locator("#me").click()
    await ann.check_screen("options-arabic")
    await page.get_by_label("اللغة").select_option("")
    await page.keyboard.press("Escape")
    await expect(html).to_have_attribute("lang", "de")
    await ann.in_room()
    await page.evaluate("""async () => {
      window.WebSocket.prototype.send = () => {};
      (await import('/static/js/net/session.js')).session.reconnect();
    }""")
    await expect(page.locator("#outage")).to_have_text("Neu verbinden…")


async def test_a_choice_that_is_withdrawn_or_cannot_be_stored(visit):
    ann = await visit(path=None, locale="de-DE")
    stored = json.dumps({"version": 1, "language": "fr"})
    await ann.page.add_init_script(f"localStorage['rumpus.preferences'] = '{stored}'; {FILL_STORAGE}")
    await ann.open("/")
    await ann.page.locator("#me").click()
    choice = ann.page.get_by_label("Sprache")
    await expect(choice).to_have_value("")
    await choice.select_option("ar")
    await expect(ann.dialog.get_by_role("alert")).not_to_be_empty()
    await expect(choice).to_have_value("")


async def test_a_preview_is_in_the_senders_language_and_the_page_is_not(site, visit):
    ann = await visit("Ann")
    gid = await ann.new_game("tictactoe")
    answer = await ann.page.request.get(f"{site.url}/r/{gid}", headers={"Accept-Language": "it, de;q=0.8"})
    assert "Accept-Language" in answer.headers["vary"]
    for part in '<html lang="de" dir="ltr"', "<title>Drei gewinnt · Rumpus<", "Rumpus braucht JavaScript.":
        assert part in await answer.text()

    bob = await visit("Bob", None, locale="de-DE")
    preview = await (await bob.page.goto(f"{site.url}/r/{gid}?preview=ar")).text()
    assert '<html lang="ar" dir="rtl"' in preview
    assert '"og:title" content="إكس أو · Rumpus"' in preview
    await bob.in_room()
    await expect(bob.page.locator("html[lang=de][dir=ltr] .masthead")).to_be_visible()


async def test_a_code_may_be_typed_in_wide_letters_and_arabic_digits(visit):
    ann = await visit()
    await ann.page.locator("[name=code]").fill("\uff4b\uff31\u0667\u06f4\uff58\uff4d")
    await ann.page.keyboard.press("Enter")
    await expect(ann.page).to_have_url(f"{ann.url}/r/KQ74XM")
