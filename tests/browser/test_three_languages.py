"""A round of word impostor in German, Japanese and Arabic at one table, with our own translations."""

import pytest
from playwright.async_api import expect

from rumpus.catalog import installed_games
from rumpus_frontend import LOCALES
from rumpus_games.impostor.deck import PACKS, pairs_of
from rumpus_gateway.languages.po_files import texts_in
from tests.browser.reader import Reader

pytestmark = pytest.mark.asyncio(loop_scope="session")

TABLE = [("Jörg", "de-DE", "ltr"), ("さくら", "ja-JP", "ltr"), ("ليلى", "ar-EG", "rtl")]
GAME_LOCALES = installed_games()["impostor"].spec.locales


def shipped(folder, reader, text):
    """It is looked up, so that correcting a translation breaks no test."""
    translation = texts_in(folder / f"{reader.language}.po")[0][text]
    assert translation != text
    return translation


async def peek(reader):
    async with reader.holding(".word-card"):
        return await reader.find(".word-card .word:not(:empty)").text_content()


async def test_each_reads_their_own_language_and_the_words_are_in_the_rooms(visit):
    host, sakura, layla = table = [
        Reader(await visit(name, None, locale=locale, phone=True), locale[:2]) for name, locale, _ in TABLE
    ]

    async def all_see(folder, text, selector):
        for each in table:
            await expect(each.find(selector)).to_contain_text(shipped(folder, each, text))

    await host.open("/")
    await host.press("[data-card=impostor] [data-do=new]")
    await expect(host.find("dialog [name=language]")).to_have_value("de")
    await host.find("dialog [name=language]").select_option("ja")
    await host.press("dialog form .primary")
    gid = await host.in_room()
    await host.do("playing")

    await host.do("menu", "lock")
    await host.sees("[data-slot=locked]")
    await layla.open(f"/r/{gid}")
    await expect(layla.find(".solitary")).to_contain_text(shipped(LOCALES, layla, "This room is locked."))
    await host.do("menu", "lock")
    await expect(host.page.locator("[data-slot=locked]")).to_be_hidden()
    for each in sakura, layla:
        await each.open(f"/r/{gid}")
    await all_see(LOCALES, "Players", "#players-title")
    for each, (_, _, direction) in zip(table, TABLE, strict=True):
        await expect(each.page.locator("html")).to_have_attribute("lang", each.language)
        await expect(each.page.locator("html")).to_have_attribute("dir", direction)
        await expect(each.find(".impostor")).to_have_css("direction", direction)

    await host.do("deal")
    await all_see(GAME_LOCALES, "Hold to see your word", ".word-card")
    words = [await peek(each) for each in table]
    assert any(set(words) == set(pair) for pack in PACKS for pair in pairs_of(pack, "ja"))
    impostor, *others = sorted(table, key=lambda each: words.count(words[table.index(each)]))
    name = TABLE[table.index(impostor)][0]
    for each in others:
        await each.press(f".order li:has-text('{name}') [data-do=vote]")
    await impostor.do("vote")

    await all_see(GAME_LOCALES, "The impostor’s word", "[data-screen=reveal] .words")
    for each in table:
        await expect(each.find("[data-screen=reveal] h2")).to_contain_text(name)
        assert set(await each.page.locator(".words dd:lang(ja)").all_text_contents()) == set(words)
