"""A party in real browsers: a master on a big screen, four phones, and a player with two devices."""

import asyncio
import re
from contextlib import AsyncExitStack

import pytest
from playwright.async_api import expect

from rumpus.client import Client
from tests.browser.visitor import HOME_NETWORK_HOST

pytestmark = pytest.mark.asyncio(loop_scope="session")

BIG_SCREEN = {"width": 1920, "height": 1080}
OWN_WORDS = " Teapot ;Samovar\r\n\r\n"


def screen(visitor):
    return visitor.page.locator(".impostor .screen:visible")


async def everyone_sees(text, visitors):
    await asyncio.gather(*(expect(screen(visitor)).to_contain_text(text) for visitor in visitors))


async def peek(visitor, picture=None):
    """Hold the card, read the word, and let go."""
    page = visitor.page
    card = page.get_by_role("button", name="Hold to see your word")
    await card.hover()
    await page.mouse.down()
    await expect(card.locator(".word")).to_be_visible()
    word = await card.locator(".word").text_content()
    if picture:
        await visitor.check_screen(picture)
    await page.mouse.up()
    await expect(card.locator(".word")).to_be_empty()
    return word


async def odd_one_first(players):
    """The players' names, starting with the one whose word differs, and then the two words."""
    words = {name: await peek(visitor) for name, visitor in players.items()}
    names = sorted(words, key=lambda name: list(words.values()).count(words[name]))
    assert len({words[name] for name in names[1:]}) == 1 and words[names[0]] != words[names[1]]
    return names, words[names[1]], words[names[0]]


async def vote(players, votes):
    for voter, target in votes.items():
        await players[voter].button(f"Vote for {target}").click()


async def scores(visitor):
    rows = await screen(visitor).locator(".ranking li").all()
    return {
        await row.locator("bdi").text_content(): int(await row.locator("[data-slot=score]").text_content())
        for row in rows
    }


@pytest.mark.timeout(480)
@pytest.mark.quick
async def test_five_browsers_play_three_rounds(visit, site):
    # Guests are on plain http under a name, as phones on a home network are.
    lan = site.url.replace("127.0.0.1", HOME_NETWORK_HOST)
    host = await visit("Mia", viewport=BIG_SCREEN)
    gid = await host.new_game("impostor")
    await expect(screen(host).get_by_text("--lan")).to_be_visible()
    await expect(host.button("Deal the words")).to_be_disabled()
    players = {}
    for shown, typed in {"Ann": "Ann", "Sam": "Sam", "Sam 2": "Sam", "<b>Zoë</b>": "<b>Zoë</b>"}.items():
        players[shown] = await visit(path=f"/r/{gid}", phone=True, url=lan)
        await players[shown].give_name(typed)
        await expect(screen(host).get_by_text(shown, exact=True)).to_be_visible()
    ann = players["Ann"]
    assert await ann.page.evaluate("[isSecureContext, 'clipboard' in navigator]") == [False, False]
    tv = await visit(path=f"/r/{gid}?tv", beside=host)
    await expect(screen(tv).locator(".qr")).to_be_visible()
    everyone = [host, tv, *players.values()]
    for visitor, name in (host, "host"), (tv, "tv"), (ann, "player"):
        await visitor.check_screen(f"impostor-waiting-{name}")

    # Round 1, from the packs: Ann adds a tablet, a phone reloads, and the impostor is caught.
    await host.button("Deal the words").click()
    await everyone_sees("Round 1", everyone)
    (odd, one, two, three), secret, other = await odd_one_first(players)
    tablet = await visit(path=await ann.device_link(), url=lan)
    await ann.page.keyboard.press("Escape")
    assert await peek(tablet) == await peek(ann, "impostor-word")
    await players[odd].page.reload()
    assert await peek(players[odd]) == other
    await expect(screen(tv).locator(".word-card, button").locator("visible=true")).to_have_count(0)
    await vote(players | {"Ann": tablet}, {"Ann": "Sam"})
    await expect(ann.button("Vote for Sam")).to_have_attribute("aria-pressed", "true")
    await everyone_sees("1 of 4 have voted", everyone)
    for visitor, name in (host, "host"), (ann, "player"):
        await visitor.check_screen(f"impostor-play-{name}")
    await tablet.page.close()
    votes = {one: odd, two: odd, three: odd, odd: one}
    await vote(players, {"Ann": votes["Ann"]} | votes)
    await everyone_sees(f"{odd} was the impostor", everyone)
    await expect(screen(tv).locator("dd")).to_have_text([secret, other])
    totals = {odd: 0, one: 1, two: 1, three: 1}
    assert await scores(ann) == totals
    for visitor, name in (tv, "tv"), (ann, "player"):
        await visitor.check_screen(f"impostor-caught-{name}")

    # Round 2, from the master's list with a timer: they reveal early, and the impostor gets away.
    await host.button("Own words").click()
    await host.dialog.get_by_role("textbox").fill(OWN_WORDS + "kettle")
    await host.button("Use these words").click()
    await expect(host.dialog.get_by_role("alert")).to_contain_text("Line 3")
    await host.check_screen("impostor-own-words")
    await host.page.keyboard.press("Backspace")  # The bad line has been selected.
    await host.button("Use these words").click()
    await host.button("Options").click()
    await host.dialog.get_by_role("group", name="Timer").get_by_label("5").check()
    await host.button("Save").click()
    await expect(host.dialog).to_be_hidden()
    await host.button("Next round").click()
    await everyone_sees("Round 2 · 1 impostor", everyone)
    (odd, one, two, _), *words = await odd_one_first(players)
    assert sorted(words) == ["Samovar", "Teapot"]
    await expect(screen(tv).get_by_role("timer")).to_have_text(re.compile(r"^[234]:\d\d$"))
    await vote(players, {one: two})
    await everyone_sees("1 of 4 have voted", [tv])
    await tv.check_screen("impostor-play-tv")
    assert not re.search("Teapot|Samovar", await tv.page.content() + await ann.page.content())
    await host.button("Reveal now").click()
    await everyone_sees(f"{two} took the blame", everyone)
    totals[odd] += 2
    assert await scores(tv) == totals

    # Round 3, in blank mode, hosted from Ann's phone after Mia has handed over and gone.
    await host.button("Hand over").click()
    await host.check_screen("impostor-hand-over")
    await host.dialog.get_by_role("button", name="Ann").click()
    await expect(ann.button("Next round")).to_be_visible()
    await host.page.close()
    await expect(ann.button("Free seat of Mia")).to_be_visible()
    await ann.check_screen("impostor-away")
    await ann.button("Free seat of Mia").click()
    await ann.button("Options").click()
    await ann.dialog.get_by_label("No word").check()
    await ann.check_screen("impostor-options")
    await ann.button("Save").click()
    await ann.button("Next round").click()
    await everyone_sees("0 of 4 have voted", players.values())
    (odd, one, two, three), secret, other = await odd_one_first(players)
    assert other == "No word"
    await vote(players, {one: odd, two: odd, three: one, odd: two})
    await players[odd].page.get_by_label("Name the secret word").fill(f" {secret.upper()}")
    await players[odd].check_screen("impostor-guess")
    await players[odd].button("Make my one guess").click()
    await everyone_sees("Saved by a guess", players.values())
    for name, points in {odd: 2, one: 1, two: 1}.items():
        totals[name] += points
    assert await scores(players[one]) == totals

    await ann.page.close()
    await expect(players["Sam"].page.get_by_text(re.compile(r"closes in (10:00|9:\d\d)"))).to_be_visible()
    await players["Sam"].check_screen("impostor-host-away")


async def test_a_full_table_fits_the_tv_and_names_hold_through_a_round(visit, site):
    async with AsyncExitStack() as cleanup:
        names = ["Mia", "Sam", "Sam", *(f"Wilhelmina Montgomery {n}" for n in range(10, 32))]
        mia, first, second, *_ = party = [
            await cleanup.enter_async_context(Client(site.url, name=name)) for name in names
        ]
        gid = (await mia.request("newgame", game="impostor", properties={"impostorCount": 5}))["gid"]
        for each in party:
            await each.join(gid)
        tv = await visit(path=f"/r/{gid}?tv", viewport=BIG_SCREEN)
        await tv.in_room()
        await mia.request("setname", name="Maya")
        await expect(screen(tv)).to_contain_text("Maya will deal the words.")

        await mia.request("newround", gid=gid, words={"secret": "W" * 40, "impostor": "M" * 40})
        await mia.request("reveal", gid=gid)
        await expect(screen(tv)).to_contain_text("were the impostors")
        await tv.check_screen("impostor-full-table")
        assert await tv.page.evaluate("document.documentElement.scrollHeight") <= BIG_SCREEN["height"]

        colour = await tv.player("Sam 2").get_attribute("data-color")
        await first.request("leave", gid=gid)
        await expect(tv.player("Sam")).to_be_hidden()
        await expect(tv.player("Sam 2")).to_have_attribute("data-color", colour)
        await mia.request("newround", gid=gid)
        await expect(tv.player("Sam 2")).to_have_attribute("data-uid", second.uid)
