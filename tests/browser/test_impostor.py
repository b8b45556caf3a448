"""A party in real browsers: a master on a big screen, four phones, and a player with two devices."""

import asyncio
import os
import re
from contextlib import AsyncExitStack

import pytest
from playwright.async_api import expect

from rumpus.client import Client
from rumpus_games.impostor.deck import pairs_of
from tests.browser.visitor import HOME_NETWORK_HOST, LAY_OUT, SETTLE

pytestmark = pytest.mark.asyncio(loop_scope="session")

BIG_SCREEN = {"width": 1920, "height": 1080}
OWN_WORDS = " Teapot ;Samovar\r\n\r\n"
SPILLS = """(screen) => [...screen.querySelectorAll(":scope > * > *, .people li > *, .tile > *")]
  .filter((part) => {
    const [inner, outer] = [part, part.parentElement].map((each) => each.getBoundingClientRect());
    return inner.height && (inner.top < outer.top - 12 || inner.bottom > outer.bottom + 12);
  }).map((part) => part.className || part.tagName)"""
# Notes each thing that a page shows, however briefly: the call of a vote, or else the screen, and the badges.
RECORD = """window.seen = [];
new MutationObserver(() => {
  const screen = document.querySelector(".impostor .screen:not([hidden])");
  const shown = screen?.querySelector(".call")?.textContent ?? screen?.dataset.screen;
  const scored = /[1-9] pt/.test(document.querySelector(".players")?.textContent);
  if (shown && String(seen.at(-1)) !== String([shown, scored])) seen.push([shown, scored]);
}).observe(document, {subtree: true, childList: true, attributes: true});"""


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


async def confirm(visitor, button, answer):
    await visitor.button(button).click()
    await visitor.dialog.get_by_role("button", name=answer).click()


async def places(buttons):
    """Where each is on the page, however that is scrolled."""
    return await buttons.evaluate_all("all => all.map((each) => [each.offsetLeft, each.offsetTop])")


async def check_tv(tv, name):
    """The screen fills the TV at both sizes, and nothing spills out of it or out of its panels."""
    for width, height in (1280, 720), (1920, 1080):
        await tv.page.set_viewport_size({"width": width, "height": height})
        await tv.page.evaluate(SETTLE)
        if folder := os.environ.get("TEST_SCREENSHOTS"):
            await tv.page.screenshot(path=f"{folder}/tv-{name}-{width}.png")
        box = await tv.page.locator(".impostor").bounding_box()
        assert box["width"] > 0.9 * width and box["height"] > 0.75 * height, f"{name} at {width}"
        assert await tv.page.evaluate("document.documentElement.scrollHeight") <= height, f"{name} at {width}"
        assert await screen(tv).evaluate(SPILLS) == [], f"{name} at {width}"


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
    await confirm(host, "Reveal now", "End the vote")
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


async def guests(cleanup, site, names):
    return [await cleanup.enter_async_context(Client(site.url, name=name)) for name in names]


async def test_an_evening_from_own_words_to_its_winners(visit, site):
    async with AsyncExitStack() as cleanup:
        host = await visit("Mia", phone=True, viewport={"width": 360, "height": 740})
        gid = await host.new_game("impostor")
        tv = await visit(path=f"/r/{gid}?tv", reduced_motion="no-preference")
        moves = host.page.locator(".moves button")
        await expect(moves).to_have_count(2)
        first_places = await places(moves)
        ann, bob, cy = await guests(cleanup, site, ["Ann", "Bob", "Cy"])
        for each in ann, bob, cy:
            await each.join(gid)
        await host.button("I’m playing too").click()
        await expect(screen(tv).locator(".chip")).to_have_count(4)
        await check_tv(tv, "waiting")

        # A title and a heading are struck out. A reload loses neither the draft nor the list.
        await host.button("Own words").click()
        await host.dialog.get_by_role("textbox").fill("tea, coffee\n" * 6 + "kettle\nspoon")
        await expect(host.dialog.get_by_role("status")).to_have_text("1 pair. 2 lines need fixing.")
        await host.button("Use these words").click()
        error = host.dialog.get_by_role("alert")
        await expect(error).to_contain_text("Line 7")
        assert await error.evaluate("(error) => error.scrollHeight <= error.clientHeight")
        await expect(host.dialog.get_by_role("checkbox", name="kettle")).to_be_in_viewport()
        await host.dialog.get_by_role("textbox").fill("新年\n平民，卧底\n1、猫、狗\n（２）茶，咖啡")
        await host.dialog.get_by_role("checkbox", name="新年").uncheck()
        await host.page.reload()
        await host.button("Own words").click()
        await host.dialog.get_by_role("checkbox", name="平民 卧底").uncheck()
        await expect(host.dialog.get_by_role("status")).to_contain_text("2 pairs")
        await host.page.evaluate(LAY_OUT)
        await host.check_screen("impostor-preview")
        await host.button("Use these words").click()
        await expect(host.dialog).to_be_hidden()
        await host.page.reload()
        await host.button("Own words").click()
        await expect(host.dialog.get_by_role("textbox")).to_have_value("猫, 狗\n茶, 咖啡")
        await host.button("Cancel").click()

        # "Deal again" asks first. No vote button moves when others vote or go.
        await host.button("Deal the words").click()
        await confirm(host, "Deal again", "Cancel")
        await expect(screen(host)).to_contain_text("Round 1")
        [di] = await guests(cleanup, site, ["Wilhelmina Montgomery"])
        await di.join(gid)
        for number in range(2, 30):
            await confirm(host, "Deal again", "Deal new words")
            words = [(await each.next("word", round=number))["word"] for each in (ann, bob, cy, di)]
            if words.count(words[-1]) > 1:  # The one who is to leave is not the impostor.
                break
        await expect(screen(host)).to_contain_text(f"Round {number}")
        buttons = host.page.locator(".order button")
        before = await places(buttons)
        long_name = host.page.locator(".order bdi", has_text="Wilhelmina")
        assert await long_name.evaluate("(name) => name.scrollWidth <= name.clientWidth")
        await di.request("vote", gid=gid, target=ann.uid)
        await expect(screen(host)).to_contain_text("1 of 5 have voted")
        assert await places(buttons) == before
        await expect(screen(tv).locator(".order .place")).to_have_text(list("12345"))
        await check_tv(tv, "play")
        await di.request("leave", gid=gid)
        await expect(screen(host)).to_contain_text("0 of 4 have voted")
        await expect(long_name).to_have_text("Wilhelmina Montgomery")
        leaver = screen(tv).locator(".order .out .who")
        await expect(leaver).to_match_aria_snapshot(r"- text: /^Wilhelmina Montgomery \(left\)$/")
        assert await places(buttons) == before

        # The votes come one by one, and no point shows before the answer.
        for voter, target in (ann, bob), (bob, ann), (cy, bob):
            await voter.request("vote", gid=gid, target=target.uid)
        for visitor in tv, host:
            await visitor.page.evaluate(RECORD)
        await host.button("Vote for Bob").click()
        await everyone_sees("was the impostor", [tv, host])
        calls = ["Bob voted for Ann", "Ann voted for Bob", "Cy voted for Bob", "Mia voted for Bob"]
        for visitor in tv, host:
            *during, answer = await visitor.page.evaluate("seen")
            assert answer == ["reveal", True] and not any(scored for _, scored in during)
            # A busy machine may skip a vote, but cannot change their order.
            seen = [shown for shown, _ in during if shown in calls]
            assert len(seen) > 1 and seen == [call for call in calls if call in seen]
        assert await places(moves) == first_places
        await check_tv(tv, "reveal")
        await tv.page.add_init_script(RECORD)
        await tv.page.reload()
        await expect(screen(tv)).to_contain_text("was the impostor")
        assert {shown for shown, _ in await tv.page.evaluate("seen")} == {"reveal"}

        totals = await scores(tv)
        await confirm(host, "Final scores", "Show the winner")
        await everyone_sees("Final scores", [tv, host])
        assert await scores(tv) == totals
        headline = await screen(tv).get_by_role("heading", level=2).text_content()
        assert {name for name in totals if name in headline} == {
            name for name, score in totals.items() if score == max(totals.values())
        }
        await check_tv(tv, "final")
        await host.check_screen("impostor-final-phone")


async def test_a_full_table_fits_the_tv_and_names_hold_through_a_round(visit, site):
    async with AsyncExitStack() as cleanup:
        names = ["Mia", "Sam", "Sam", *(f"Wilhelmina Montgomery {n}" for n in range(10, 32))]
        mia, first, second, *_ = party = await guests(cleanup, site, names)
        gid = (await mia.request("newgame", game="impostor", properties={"impostorCount": 5}))["gid"]
        for each in party:
            await each.join(gid)
        tv = await visit(path=f"/r/{gid}?tv", viewport=BIG_SCREEN)
        await tv.in_room()
        await mia.request("setname", name="Maya")
        await expect(screen(tv)).to_contain_text("Maya will deal the words.")
        await check_tv(tv, "full-waiting")

        await mia.request("newround", gid=gid, words={"secret": "W" * 40, "impostor": "M" * 40})
        voters = party[3:]
        words = [(await voter.join(gid))["word"] for voter in voters]
        impostors = [voter for voter, word in zip(voters, words, strict=True) if word == "M" * 40]
        some, most, *_ = (voter for voter in voters if voter not in impostors)
        # Two impostors also vote right, so two long names share the win.
        targets = {some: most, most: some, impostors[0]: impostors[2], impostors[1]: impostors[2]}
        for number, voter in enumerate(voters):
            await voter.request("vote", gid=gid, target=targets.get(voter, most if number % 4 else some).uid)
        await expect(screen(tv)).to_contain_text("22 of 24 have voted")
        await check_tv(tv, "full-play")
        await mia.request("reveal", gid=gid)
        await expect(screen(tv).locator(".voters > *").nth(5)).to_be_attached()
        await check_tv(tv, "full-count")
        await expect(screen(tv)).to_contain_text("were the impostors")
        await tv.check_screen("impostor-full-table")
        await check_tv(tv, "full-reveal")
        await mia.request("finish", gid=gid)
        await expect(screen(tv)).to_contain_text(re.compile(r"\d and Wilhelmina .* share the win"))
        await check_tv(tv, "full-final")

        colour = await tv.player("Sam 2").get_attribute("data-color")
        await first.request("leave", gid=gid)
        await expect(tv.player("Sam")).to_have_count(0)
        await expect(tv.player("Sam 2")).to_have_attribute("data-color", colour)
        await mia.request("newround", gid=gid)
        await expect(tv.player("Sam 2")).to_have_attribute("data-uid", second.uid)


async def test_a_party_returns_to_its_things_while_a_phone_sleeps_and_closes_on_its_winner(visit, site):
    async with AsyncExitStack() as cleanup:
        host = await visit("Mia")
        gid = await host.new_game("impostor")
        ann, bob = await guests(cleanup, site, ["Ann", "Bob"])
        for each in ann, bob:
            await each.join(gid)
        sleeper = await visit("Sam", f"/r/{gid}", phone=True)
        await expect(host.player("Sam")).to_be_visible()

        async def follow():
            for each in ann, bob:
                await each.join((await each.next("room.switched"))["to"])

        await host.button("I’m playing too").click()
        await host.button("Own words").click()
        await host.dialog.get_by_role("textbox").fill(OWN_WORDS)
        await host.button("Use these words").click()
        await host.button("Deal the words").click()
        await confirm(host, "Reveal now", "End the vote")
        await expect(screen(host)).to_contain_text("was the impostor")
        await host.choose("Change the game")
        await host.dialog.get_by_text("Tic-tac-toe").click()
        await expect(host.dialog).to_contain_text("The scores will be lost.")
        await host.button("Change the game").click()
        await follow()
        await expect(sleeper.heading("Tic-tac-toe")).to_be_visible()
        await expect(host.heading("Your turn")).to_be_visible()

        async with sleeper.frozen():
            await host.choose("Change the game")
            await host.dialog.get_by_text("Word impostor").click()
            await host.button("End it and go on").click()
            await host.button("Take everyone there").click()
            await follow()
            await expect(host.page.get_by_text("1 pair of your own")).to_be_visible()
            await host.button("Deal the words").click()
            await expect(screen(host)).to_contain_text("0 of 3 have voted")
            assert await peek(host) in ("Teapot", "Samovar")
        await expect(screen(sleeper)).to_contain_text("You will get a word in the next round.")

        tv = await visit(path=f"/r/{host.gid}?tv")
        await tv.in_room()
        await ann.request("vote", gid=ann.gid, target=bob.uid)
        await bob.request("vote", gid=bob.gid, target=ann.uid)
        await host.button("Vote for Bob").click()
        await everyone_sees("was the impostor", [tv])
        totals = await scores(tv)
        await confirm(host, "Leave", "End the party")
        await everyone_sees("Final scores", [tv, sleeper])
        assert await scores(tv) == totals
        await check_tv(tv, "farewell")


async def test_words_are_dealt_in_the_language_that_the_host_picks(visit, site):
    async with AsyncExitStack() as cleanup:
        host = await visit("Mia", phone=True, viewport={"width": 320, "height": 640})
        await host.open_options("impostor")
        language = host.dialog.get_by_label("Language of the words")
        await expect(language).to_have_value("en")
        await language.select_option(label="日本語")
        await host.dialog.get_by_text("More options").click()
        await host.dialog.get_by_label("No word").check()
        await host.dialog.get_by_label("Animals").check()
        await host.check_screen("impostor-new-game")
        gid = await host.submit_options()
        note = host.page.get_by_text("Language of the words: Japanese")
        await expect(note).to_be_visible()
        await expect(host.button("Deal the words")).to_be_visible()
        await host.check_notice()
        ann, bob = await guests(cleanup, site, ["Ann", "Bob"])
        for each in ann, bob:
            await each.join(gid)
        await host.button("I’m playing too").click()
        await expect(screen(host).locator(".chip")).to_have_count(3)
        token = await host.page.evaluate("JSON.parse(localStorage['rumpus.identity']).token")
        mia = await cleanup.enter_async_context(Client(site.url, token=token))
        await mia.join(gid)
        # Until the host is the impostor.
        for number in range(1, 60):
            await mia.request("newround", gid=gid)
            if (await mia.next("word", round=number))["word"] is None:
                break
        secret = (await ann.next("word", round=number))["word"]
        assert any(secret in pair for pair in pairs_of("animals", "ja"))
        await expect(screen(host)).to_contain_text(f"Round {number}")

        await host.button("Options").click()
        await language.select_option(label="Deutsch")
        await host.button("Save").click()
        await expect(host.page.get_by_text("1 pack · Deutsch")).to_be_visible()
        await expect(note).to_be_visible()
        for voter, target in (ann, mia), (bob, mia), (mia, ann):
            await voter.request("vote", gid=gid, target=target.uid)

        # The Enter that accepts an input method's offer does not spend the guess.
        guess = host.page.get_by_label("Name the secret word")
        await guess.click()
        keyboard = await host.page.context.new_cdp_session(host.page)
        await keyboard.send("Input.imeSetComposition", {"text": "ん", "selectionStart": 1, "selectionEnd": 1})
        await host.page.keyboard.press("Enter")
        await guess.fill(secret)
        await guess.press("Enter")
        await expect(screen(host)).to_contain_text("Saved by a guess")
        await expect(screen(host).locator("dd:lang(ja)")).to_have_text([secret])

        await host.choose("Change the game")
        await host.dialog.get_by_text("Word impostor").click()
        await host.button("Change the game").click()
        await host.button("Choose new options").click()
        await expect(language).to_have_value("de")
