"""Liar's dice, installed beside Rumpus and served by `rumpus up`."""

import asyncio
import json
import subprocess
import sys
import time
from contextlib import AsyncExitStack, closing

import pytest
import pytest_asyncio
from playwright.async_api import expect

from rumpus.client import Client, Refused
from rumpus_matchmaker.queues import SETTLE_SECONDS
from tests.support.processes import Processes
from tests.support.programs import ROOT, environment
from tests.support.retrying import persist
from tests.support.up import child, start_up
from tests.support.waiting import eventually

STATE_FIELDS = {
    *("gid", "game", "round", "screen", "actions", "players", "owner", "locked", "matched", "watching"),
    *("dice", "counts", "turn", "clock", "bids", "showdown", "winner", "$room"),
}


@pytest.fixture(scope="module")
def site(with_example, tmp_path_factory):
    with closing(Processes(tmp_path_factory.mktemp("up"))) as processes:
        nim = str(ROOT / "examples" / "nim.py")
        yield start_up(processes, "--game", nim, env=environment(rate_limit=0) | with_example)


@pytest_asyncio.fixture(loop_scope="session")
async def connect(site):
    async with AsyncExitStack() as cleanup:
        yield lambda name, **options: cleanup.enter_async_context(Client(site.url, name=name, **options))


def test_its_own_tests_pass(example_copy, with_example):
    command = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload"]
    subprocess.run(command, cwd=example_copy, env=environment() | with_example, check=True)


@pytest.mark.asyncio(loop_scope="session")
async def test_search_fills_a_table_and_settles_for_fewer_after_a_wait(connect):
    async def play(seeker):
        asked = time.monotonic()
        await seeker.request("search", game="liarsdice")
        gid = (await seeker.next("matched"))["gid"]
        waited = time.monotonic() - asked
        await seeker.join(gid)
        return len((await seeker.next("state", screen="bidding"))["counts"]), waited

    seekers = [await connect(f"Seeker {number}") for number in range(8)]
    tables = await asyncio.gather(*map(play, seekers))
    assert sorted(size for size, _ in tables) == [2] * 2 + [6] * 6
    assert all(waited > SETTLE_SECONDS - 1 for size, waited in tables if size == 2)


@pytest.mark.asyncio(loop_scope="session")
async def test_the_creator_starts_a_partly_full_table(connect):
    ann, bob, late = [await connect(name) for name in ("Ann", "Bob", "Late")]
    gid = (await ann.request("newgame", game="liarsdice"))["gid"]
    await ann.join(gid)
    with pytest.raises(Refused, match="at least 2 players"):
        await ann.request("start", gid=gid)
    await bob.join(gid)
    with pytest.raises(Refused, match="forbidden"):
        await bob.request("start", gid=gid)
    await ann.request("start", gid=gid)
    assert len((await bob.next("state", screen="bidding"))["dice"]) == 5
    with pytest.raises(Refused, match="full"):
        await late.join(gid)
    assert (await late.join(gid, watch=True))["dice"] == []


class Player:
    """A browser at the table, with every frame that its sockets were sent."""

    def __init__(self, visitor):
        self.visitor, self.page, self.frames = visitor, visitor.page, []
        self.page.on("websocket", lambda socket: socket.on("framereceived", self._hear))

    def _hear(self, payload):
        self.frames.append(json.loads(payload))

    @property
    def uid(self):
        return next(frame["data"]["uid"] for frame in self.frames if frame["type"] == "login")

    async def sees(self, text):
        await expect(self.page.locator(".felt")).to_contain_text(text)

    async def bids(self, count, faces):
        await self.sees("Your turn")
        await self.page.get_by_label(faces.title()).check()
        while int(await self.page.locator("output").text_content()) < count:
            await self.visitor.button("More").click()
        await self.page.locator(".moves [type=submit]").click()


@pytest.mark.asyncio(loop_scope="session")
async def test_a_change_of_language_ticks_no_face_that_the_bid_does_not_have(visit, connect):
    bob = await connect("Bob")
    gid = (await bob.request("newgame", game="liarsdice"))["gid"]
    await bob.join(gid)
    ann = await visit("Ann", f"/r/{gid}")
    await ann.in_room()
    await bob.request("start", gid=gid)
    await ann.page.get_by_label("Fives").check()
    await ann.choose_language("de")
    await expect(ann.page.locator(".moves [type=submit]")).to_contain_text("two")
    await expect(ann.page.get_by_label("Twos")).to_be_checked()


def lists_of_numbers(value):
    """All that could be someone's dice, anywhere in a frame."""
    if isinstance(value, list) and value and all(isinstance(item, int) for item in value):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from lists_of_numbers(item)


def check_secrecy(frames, own_dice):
    """No frame held any dice but the viewer's, which were the same before and after the kill."""
    bidding = [frame for frame in frames if frame["data"].get("screen") == "bidding"]
    assert len(bidding) >= 3
    assert all(set(frame["data"]) == STATE_FIELDS for frame in bidding)
    for frame in frames:
        if frame["type"] != "games":
            assert [*lists_of_numbers(frame)] == ([own_dice] if own_dice and frame in bidding else [])


@pytest.mark.asyncio(loop_scope="session")
async def test_it_is_played_in_browsers_through_a_killed_worker_and_keeps_its_secrets(site, visit, connect):
    ann = Player(await visit("Ann", path=None))
    bob = Player(await visit("Bob", path=None, phone=True, theme="dark"))
    await ann.visitor.open("/")
    await expect(ann.visitor.card("liarsdice")).to_contain_text("Liar's dice")
    await ann.visitor.open_options("liarsdice")
    await ann.visitor.dialog.get_by_label("Dice").fill("1")
    gid = await ann.visitor.submit_options()
    await bob.visitor.open(f"/r/{gid}")
    await bob.visitor.in_room()
    cy, watched = await connect("Cy"), []
    await cy.join(gid)
    television = await connect("TV", token=cy.token, on_frame=watched.append)
    await television.join(gid, watch=True)
    await ann.visitor.button("Start the game").click()

    # The opener is drawn by lot. Bids go round until it is Ann's turn, with one to beat.
    turn = (await cy.next("state", screen="bidding"))["turn"]
    if turn == ann.uid:
        await ann.bids(1, "twos")
    if turn != cy.uid:
        await bob.bids(1, "threes")
        await cy.next("state", turn=cy.uid)
    await cy.request("bid", gid=gid, count=2, face=4)
    await ann.sees("Cy bids 2 fours.")
    await ann.visitor.check_screen("liars-dice-bidding")

    async def both_hear_cy():
        # Said until heard: chat is not stored, so a browser that is reconnecting misses it.
        await persist(lambda: cy.request("chat", gid=gid, text="Still here?"))
        return all([await each.page.get_by_text("Still here?").count() for each in (ann, bob)])

    child(site, "worker liarsdice").kill()
    await eventually(both_hear_cy, "the room to be served again")
    await ann.bids(3, "fives")
    await bob.sees("Ann bids 3 fives.")
    await bob.page.reload()
    await bob.sees("Ann bids 3 fives.")
    await bob.visitor.check_screen("liars-dice-bidding")

    await television.request("chat", gid=gid, text="Call it!")
    overheard = {ann.uid: [*ann.frames], bob.uid: [*bob.frames], None: [*watched]}
    on_screen = await bob.page.locator(".cup .dice").get_attribute("aria-label")
    await bob.visitor.button("Liar!").click()
    showdown = (await cy.next("state", screen="showdown"))["showdown"]
    assert [int(on_screen)] == showdown["cups"][bob.uid]
    for viewer, frames in overheard.items():
        check_secrecy(frames, showdown["cups"].get(viewer))
    await ann.visitor.check_screen("liars-dice-showdown")

    survivor = bob if showdown["loser"] == ann.uid else ann
    await survivor.sees("2 dice on the table")
    if (await cy.next("state", showdown=None, counts=cy.state["counts"]))["turn"] == cy.uid:
        await cy.request("bid", gid=gid, count=1, face=2)
    await survivor.bids(2, "sixes")
    await eventually(lambda: any(bid["face"] == 6 for bid in cy.state["bids"]), "the bid to reach Cy")
    await cy.request("call", gid=gid)
    won = (await cy.next("state", screen="winner"))["counts"][survivor.uid]
    await survivor.sees("You win!" if won else "Cy wins!")
    await expect(bob.page.locator(".seats .die:not([data-face='0'])")).to_have_count(2)
    await bob.visitor.check_screen("liars-dice-winner")
    await bob.visitor.button("Play again").click()
    await ann.sees("3 dice on the table")


@pytest.mark.asyncio(loop_scope="session")
async def test_a_single_file_is_played_on_the_default_page(site, visit, connect):
    ann = await visit("Ann")
    gid = await ann.new_game("nim")
    bob = await connect("Bob")
    await bob.join(gid)
    await ann.button("Start the game").click()
    for stones in (15, 9):
        await expect(ann.page.locator(".view").first).to_contain_text(str(stones))
        await ann.page.get_by_label("Count").fill("3")
        await ann.button("Take").click()
        await bob.next("state", stones=stones - 3)
        await bob.request("take", gid=gid, count=3)
    await expect(ann.page.locator(".view dd").first).to_have_text("3")
    await ann.page.get_by_label("Count").fill("3")
    await ann.check_screen("default-page")
    await ann.button("Take").click()
    await bob.next("state", screen="over", winner=bob.state["owner"])
    await expect(ann.button("Play again")).to_be_visible()
