"""On a 320 px phone, no screen of the main journeys has a text that is untranslated or cut off.

TEST_LANGUAGE=ja makes the same journeys in a real language, and looks only for what is cut off.
"""

import asyncio
import json
import os
from contextlib import AsyncExitStack

import jwt
import pytest
import pytest_asyncio
from playwright.async_api import expect

from examples.nim import Nim
from rumpus.client import Client
from rumpus_ops.translating.declared import declared_texts
from rumpus_scorekeeper.ratings import SETTLED_AFTER
from tests.browser.first_result import first_result
from tests.browser.made_up_language import MADE_UP, made_up, made_up_theme
from tests.browser.reader import Reader
from tests.browser.stored_replay import stored_replay
from tests.scorekeeper.scenes import deliver, result
from tests.studio.signing import OUR_SECRET, SECRET
from tests.support.programs import ROOT

pytestmark = pytest.mark.asyncio(loop_scope="session")

LANGUAGE = os.environ.get("TEST_LANGUAGE", MADE_UP)
NIM = ROOT / "examples" / "nim.py"
PHONE = {"phone": True, "viewport": {"width": 320, "height": 640}}
TV = {"viewport": {"width": 1280, "height": 720}}
# What players type is in Cyrillic, by which the proofreader knows it.
ANNA, IVAN, ZOYA, LONG_NAME = "Анна", "Иван", "Зоя", "Александра Филипповна"
WORDS = "чайник, котёл"
REFUSED = ".error:not(:empty)"
SUBMIT = "dialog form .primary"
TOKEN = "JSON.parse(localStorage['rumpus.identity']).token"
TOP = "(element) => element.getBoundingClientRect().top + scrollY"
ELLIPSIS = "width: 3rem; overflow: hidden; text-overflow: ellipsis; white-space: nowrap"
SHOW = """(main, [markup, style]) => {
  main.innerHTML = markup;
  main.firstChild.style.cssText = style;
}"""
ANNOUNCE_AND_FORGET = """async () => {
  (await import("/static/js/messages.js")).announce("Hello");
  await new Promise(setTimeout);
  document.querySelector("#announcer").replaceChildren();
}"""


@pytest.fixture(scope="module")
def site(make_module_stack, tmp_path_factory):
    nim = [(each.text, each.context) for each in declared_texts(Nim)]
    stack = make_module_stack(
        gateways=0,
        matchmakers=0,
        workers=(),
        theme=made_up_theme(tmp_path_factory.mktemp("theme"), {"nim": nim}),
        game_files=json.dumps([str(NIM)]),
        jwt_secret=SECRET,
        secret=OUR_SECRET,
        login_url="http://studio.localhost/login",
        rate_limit=0,
        move_seconds=600,
    )
    stack.add_scorekeeper(wait=False)
    return stack.populate(workers=["tictactoe", "minesweeper", "impostor", "nim"])


@pytest.fixture
def faults():
    """Each with the first screen that had it. A journey goes on to its end, so one run lists them all."""
    found = {}
    yield found
    assert not found, "\n".join(f"{screen}: {fault}" for fault, screen in found.items())


@pytest.fixture
def reader(visit, faults):
    async def reader(name=None, path="/", *, device=PHONE, language=LANGUAGE):
        visitor = await visit(name, None, locale="en-US", **device)
        return await Reader(visitor, language, faults).start(path)

    return reader


@pytest_asyncio.fixture(loop_scope="session")
async def guest(site):
    """A player who has no page."""
    async with AsyncExitStack() as cleanup:

        async def guest(name, gid=None):
            client = await cleanup.enter_async_context(Client(site.url, name=name))
            if gid:
                await client.join(gid)
            return client

        yield guest


async def mark(player, index, *others):
    await player.press(f".cell:nth-of-type({index + 1})")
    for each in player, *others:
        await expect(each.page.locator(".cell").nth(index)).not_to_have_attribute("data-symbol", "")
        await expect(each.page.locator(".cell.pending")).to_have_count(0)


async def test_home_quick_play_and_records(reader, site):
    anna = await reader()
    await anna.read("home", "[data-card=tictactoe]")
    await anna.press("#me")
    await anna.read("home-options", "dialog [name=language]")
    await anna.dismiss()
    await anna.enter("[name=code]", "?")
    await anna.read("home-bad-code", REFUSED)
    await anna.press("[data-card=tictactoe] [data-do=search]")
    await anna.read("home-introduction", "dialog [name=name]")
    await anna.enter("dialog [name=name]", ANNA)
    await anna.read("home-search", ".search")
    other = await reader(LONG_NAME)
    await other.read("home-seeker", ".seeker")
    await other.press(".seeker")
    await anna.read("rated-play", ".to-move .clock:not(:empty)")
    board = anna.find(".board")
    top = await board.evaluate(TOP)
    await other.do("resign")
    await other.read("rated-resign", "dialog")
    async with first_result(anna, other):
        await other.do("confirm")
    await anna.sees(".round-links .to-replay")
    await anna.read("rated-won", ".rating-change")
    assert await board.evaluate(TOP) == top
    await other.read("rated-lost", ".rating-change")

    replay = await stored_replay(anna)
    rounds = [result({IVAN: 1, ZOYA: 2}, game="tictactoe") for _ in range(SETTLED_AFTER)]
    await asyncio.to_thread(deliver, site, *rounds)
    await anna.open("/leaderboards/tictactoe")
    await anna.read("records-leaderboards", ".records td")
    # Japanese has no spaces, so a narrow column could break its head anywhere.
    japanese = await reader(path="/leaderboards/tictactoe", language="ja")
    await japanese.read("records-column-heads", ".records td")
    await anna.press(".records .mine")
    await anna.read("records-record", ".recent li")
    await anna.do("recovery")
    await anna.read("records-recovery", "dialog input")
    await anna.open(replay)
    await anna.read("replay", ".replay .board")
    await anna.do("share")
    await anna.read("replay-share", "dialog .url")
    await other.open("/r/222222")
    await other.read("wrong-code", ".solitary:has(.toppled)")


async def test_a_friend_plays_tictactoe_and_the_party_changes_game(reader):
    anna = await reader(ANNA)
    await anna.press("[data-card=tictactoe] [data-do=new]")
    await anna.read("friend-invitation", ".room-code")
    friend = await reader(path=f"/r/{anna.gid}")
    await friend.read("friend-name", ".solitary [name=name]")
    await friend.enter("[name=name]", LONG_NAME)
    await friend.read("friend-their-turn", ".to-move")
    await anna.read("friend-your-turn", ".to-move")
    for turn, index in enumerate([0, 3, 1, 4, 2]):
        await mark(*((friend, index, anna) if turn % 2 else (anna, index, friend)))
    await anna.read("friend-won", "[data-do=rematch]")
    await friend.enter(".chat input", "Ещё партию? Теперь моя очередь начинать!")
    await anna.read("friend-chat", ".chat .line")
    await friend.do("rematch")
    await friend.read("friend-rematch-asked", "[data-do=rematch]:not(.primary)")
    await anna.read("friend-rematch-offered", "[data-do=rematch].primary")
    await anna.do("rematch")
    await anna.sees("[data-do=resign]")

    await anna.do("invite")
    await anna.read("room-invite", "dialog .room-code")
    await anna.dismiss()
    await anna.press(".player button")
    await anna.read("room-player-menu", "dialog [data-do=mute]")
    await anna.dismiss()
    await anna.do("menu", "deviceLink")
    await anna.read("room-other-device", "dialog .qr")
    await anna.dismiss()
    watcher = await reader(ZOYA, f"/r/{anna.gid}")
    await watcher.read("room-watching", ".board")
    await anna.do("menu")
    await anna.read("room-menu", "dialog [data-do=lock]")
    await anna.do("lock")
    await watcher.read("room-locked", "[data-slot=locked]")
    await (await reader(IVAN, f"/r/{anna.gid}")).read("room-refusal", ".solitary:has(.toppled)")

    await anna.do("menu", "switch")
    await anna.read("change-game", "dialog [aria-current=true]")
    await anna.press("dialog [aria-current=true]")
    await anna.read("change-game-question", "dialog [data-do=confirm]")
    before = friend.page.url
    await anna.do("confirm")
    await expect(friend.page).not_to_have_url(before)
    await friend.read("change-game-arrived", "[data-do=resign]")
    await friend.do("leave")
    await friend.read("room-leave", "dialog [data-do=confirm]")
    await friend.do("confirm")
    await friend.sees(".home")


async def test_a_bot_and_the_default_page(reader):
    anna = await reader(ANNA)
    await anna.press("[data-card=tictactoe] .solo button")
    await anna.read("bot-play", ".to-move")
    await anna.open("/")
    await anna.read("home-held-seat", ".held-seat")

    ivan = await reader(IVAN)
    await ivan.press("[data-card=nim] [data-do=new]")
    await ivan.read("default-waiting", ".waiting")
    await ivan.do("addBot", "start")
    await ivan.read("default-play", ".plain-game .actions form")


async def test_minesweeper(reader):
    anna = await reader(ANNA)

    async def choose_board(mines):
        for name, value in {"xCount": 16, "yCount": 16, "mineCount": mines}.items():
            await anna.find(f"dialog [name={name}]").fill(str(value))
        await anna.find("dialog [name=noGuess]").uncheck()
        await anna.press(SUBMIT)
        await expect(anna.dialog).to_have_count(0)

    async def open_cell():
        await anna.find(".mines-scroller").press("Space")

    await anna.press("[data-card=minesweeper] [data-do=new]")
    await anna.read("mines-form", ".mines-options")
    # The first cell is safe, so it clears a board that has no other.
    await choose_board(255)
    await anna.press(".mines-help summary")
    await anna.read("mines-board", ".mines-help[open]")
    await anna.find(".mines-scroller").press("ArrowRight")
    await open_cell()
    await anna.read("mines-won", ".mines-summary")
    await anna.do("newBoard")
    await anna.read("mines-new-board", ".mines-options")
    await choose_board(200)
    summary = anna.page.locator(".mines-summary")
    await expect(summary).to_be_hidden()
    # Few of this board's cells are safe, so a walk across it ends on a mine.
    for step in ["ArrowRight"] * 12 + ["ArrowDown"] * 12:
        await open_cell()
        await anna.find(".mines-scroller").press(step)
        if await summary.is_visible():
            break
    await anna.read("mines-lost", ".mines-summary")


async def test_word_impostor(reader, guest):
    host = await reader(ANNA)
    await host.press("[data-card=impostor] [data-do=new]", "dialog summary")
    await host.read("impostor-form", "dialog .packs")
    await host.press(SUBMIT)
    gid = await host.in_room()
    tv = await reader(path=f"/r/{gid}?tv", device=TV)
    player = await reader(LONG_NAME, f"/r/{gid}")
    ivan, zoya = await guest(IVAN, gid), await guest(ZOYA, gid)

    async def all_read(screen, name=None, part=""):
        for role, each in {"host": host, "player": player, "tv": tv}.items():
            await each.read(f"impostor-{name or screen}-{role}", f"[data-screen={screen}] {part}")

    await all_read("waiting", part=".chip:nth-child(3)")
    await host.press(".host [data-do=options]", "dialog [name=blank][value=true]")
    await host.press("dialog [name=talkSeconds][value='300']")
    await host.read("impostor-settings", "dialog .packs")
    await host.press(SUBMIT)
    await expect(host.dialog).to_have_count(0)
    await host.do("words")
    await host.find("dialog textarea").fill(f"{WORDS}\nложка")
    await host.press(SUBMIT)
    await host.read("impostor-own-words", f"dialog {REFUSED}")
    await host.find("dialog textarea").fill(WORDS)
    await host.press(SUBMIT)
    await expect(host.dialog).to_have_count(0)

    # Until the player who has a page is the impostor, and so gets to guess.
    async with Client(host.url, token=await host.page.evaluate(TOKEN)) as dealer:
        await dealer.join(gid)
        for number in range(1, 100):
            await dealer.request("newround", gid=gid)
            if all([(await each.next("word", round=number))["word"] for each in (ivan, zoya)]):
                break
    impostor = await player.uid()
    await ivan.request("vote", gid=gid, target=impostor)
    await all_read("play", part=".done")
    async with player.holding(".word-card"):
        await player.read("impostor-word", ".word-card .word:not(:empty)")
    await zoya.request("vote", gid=gid, target=impostor)
    await player.do("vote")
    await all_read("guess")
    await player.enter("[data-screen=guess] input", "ложка")
    await all_read("reveal")
    await host.do("handover")
    await host.read("impostor-hand-over", "dialog .heirs")
    await host.dismiss()
    await host.do("finish")
    await host.read("impostor-finish", "dialog [data-do=confirm]")
    await host.do("confirm")
    await all_read("final")
    await host.do("leave")
    await host.read("impostor-leave", "dialog [data-do=end]")


async def test_a_slow_game_and_open_tables(reader):
    anna = await reader(LONG_NAME)
    await anna.press("[data-card=tictactoe] [data-do=slow]")
    await anna.read("slow-modes", "dialog .stack > button")
    await anna.press("dialog .stack > button", "[role=switch]")
    await anna.read("slow-waiting", ".listing-switch .status:not(:empty)")
    ivan = await reader(IVAN)
    await ivan.read("slow-open-tables", ".open-table")
    await ivan.press(".open-table button")
    await ivan.read("slow-play", ".to-move")
    await anna.open("/")
    await anna.read("slow-your-games", ".your-game .badge")
    await ivan.do("menu", "giveUp")
    await ivan.read("slow-give-up", "dialog [data-do=confirm]")


async def test_signing_in_and_out(reader):
    token = jwt.encode({"sub": "anna", "name": LONG_NAME, "exp": 2**32}, SECRET)
    anna = await reader(path=f"/#jwt={token}")
    await anna.press("#me")
    await anna.read("account-options", "[data-do=signOut]")
    await anna.do("signOut")
    await anna.read("account-signed-out", "[data-do=guest]")


@pytest.mark.parametrize("language", ["es", "fr"])
async def test_a_long_sign_in_button_shares_its_row_with_the_options(reader, language):
    anna = await reader(language=language)
    await anna.sees("[data-card=tictactoe]")
    await anna.page.evaluate("document.fonts.ready.then(() => {})")
    sign_in, options = [await anna.find(each).bounding_box() for each in ("#sign-in", "#me")]
    assert options["y"] < sign_in["y"] + sign_in["height"]


async def test_the_proofreader_finds_each_kind_of_fault(reader, faults):
    anna = await reader(ANNA, language=MADE_UP)
    await anna.sees("[data-card=tictactoe]")
    long = made_up("Incomprehensibilities")
    for markup, style, fault in [
        ("<p>Hello</p>", "", 'unmarked: "Hello"'),
        ("<select><option>é<option>Hello</select>", "", 'unmarked: "Hello"'),
        ("<button aria-label=Hello></button>", "", 'unmarked: "Hello"'),
        (f"<p>{long}</p>", "position: fixed; left: 300px; width: 20rem", "outside the window"),
        (f"<p>{long}</p>", ELLIPSIS, "clipped by"),
        (f"<button>{long}</button>", "width: 3rem; white-space: nowrap", "spills out of"),
        (f"<p>{long}</p><p>{long}</p>", "height: 0", "overlaps"),
        (f"<dt>{long}</dt>", "width: 5rem; overflow-wrap: anywhere", "breaks inside a word"),
        (f"<input placeholder={long}>", "width: 5rem", "wider than its field"),
        (f"<select><option>{long}</select>", "width: 5rem", "wider than its field"),
        (f"<p>{LONG_NAME}</p>", ELLIPSIS, None),
    ]:
        await anna.page.locator("main").evaluate(SHOW, [markup, style])
        await anna.read("fault", "#me")
        assert [each.startswith(fault) for each in faults] == ([True] if fault else []), (markup, faults)
        faults.clear()

    await anna.page.evaluate(ANNOUNCE_AND_FORGET)
    await anna.read("fault", "#me")
    assert faults.pop('unmarked: "Hello" (announced)')
