"""The home page: modes, a newcomer's name, the way back to a seat, and controls that stay where they are."""

import json
import time
from pathlib import Path

import jwt
import pytest
from playwright.async_api import expect

from rumpus.client import Client
from tests.studio.signing import OUR_SECRET, SECRET
from tests.support import timed_duel

pytestmark = pytest.mark.asyncio(loop_scope="session")

SEATS = Path(__file__).with_name("seats-v1.json").read_text()
INTRODUCED = Path(__file__).with_name("introduced-v1.json").read_text()


@pytest.fixture(scope="module")
def site(make_module_stack):
    return make_module_stack(
        workers=["duel", "tictactoe"],
        game_files=timed_duel.__file__,
        grace_seconds=300,
        move_seconds=300,
        jwt_secret=SECRET,
        secret=OUR_SECRET,
    )


def way_back(visitor):
    return visitor.page.get_by_role("link", name="Back to the room")


async def identity_of(visitor):
    await expect(visitor.page.locator("#me")).to_be_visible()
    return json.loads(await visitor.page.evaluate("localStorage['rumpus.identity']"))


async def place_of(control):
    """Where it is on the screen. A button that the pointer is over is drawn a pixel higher."""
    await control.page.mouse.move(0, 0)
    return await control.bounding_box()


async def test_newcomers_are_asked_their_names_once_and_meet_in_a_mode(visit):
    ann, bob = await visit(phone=True), await visit()
    # A game against a bot asks no name, and must not count as having asked.
    await bob.button("Easy bot").click()
    await bob.in_room()
    await bob.open("/")
    await expect(ann.card("duel").get_by_role("button")).to_have_text(
        ["Play a friend", "Bullet", "Rapid", "Three days"]
    )
    await ann.button("Rapid").dblclick()
    play = await place_of(ann.button("Play"))
    await ann.give_name("x" * 25)
    await expect(ann.dialog.get_by_role("alert")).to_contain_text("1 to 24 characters")
    assert await place_of(ann.button("Play")) == play
    await ann.check_screen("introduction")
    await ann.give_name("Ann")
    await expect(bob.button("Play Ann Duel (Rapid)")).to_be_visible()
    await ann.page.reload()
    await ann.button("Bullet").click()
    await expect(ann.heading("Finding someone for Duel (Bullet)…")).to_be_visible()

    await bob.button("Play Ann Duel (Bullet)").click()
    await bob.button("Start another game").click()
    await bob.give_name("Bob")
    assert await ann.in_room() == await bob.in_room()
    await expect(ann.player("Bob")).to_be_visible()
    await expect(ann.heading("Duel Bullet")).to_be_visible()
    await ann.check_screen("room-with-mode")


async def test_an_account_is_asked_only_if_its_site_gives_no_name(visit):
    def link(**claims):
        return "/#jwt=" + jwt.encode(claims | {"exp": time.time() + 3600}, SECRET)

    named = await visit(path=link(sub="dee", name="Dee"))
    await named.button("Bullet").click()
    await named.button("Cancel").click()

    first = await visit(path=link(sub="eve"))
    await first.button("Three days").click()
    await first.give_name("")
    await first.button("Cancel").click()
    (uid,) = json.loads(await first.page.evaluate("localStorage['rumpus.introduced']"))["uids"]
    sample = INTRODUCED.replace("UID", uid)
    await first.page.evaluate("(uids) => localStorage.setItem('rumpus.introduced', uids)", sample)
    second = await visit(path=link(sub="eve"), beside=first)
    await second.button("Three days").click()
    await second.button("Cancel").click()


async def test_a_new_tab_leads_back_to_every_seat_and_asks_before_another_game(visit, site):
    closed = await visit("Ann", phone=True)
    await closed.search("tictactoe")
    async with Client(site.url, name="Bob") as bob, Client(site.url, name="Cat") as cat:
        await bob.request("search", game="tictactoe")
        await bob.join((await bob.next("matched"))["gid"])
        matched = await closed.in_room()
        ann = await visit(beside=closed, path=None)
        await closed.page.close()
        await cat.request("search", game="duel")
        await ann.open("/")
        await expect(way_back(ann)).to_be_visible()

        for name in "Bullet", "Easy bot", "Play Cat Duel (Rapid)":
            await ann.button(name).click()
            await expect(ann.heading("You are already in a game")).to_be_visible()
            await ann.page.keyboard.press("Escape")
        await ann.page.locator(".ticket input").fill("ABCDEF")
        await ann.page.keyboard.press("Enter")
        await expect(ann.heading("You are already in a game")).to_be_visible()
        await ann.page.keyboard.press("Escape")
        await ann.open_options("duel")
        await ann.check_screen("another-game")
        await ann.button("Start another game").click()
        private = await ann.submit_options()

        await ann.open("/")
        await expect(way_back(ann)).to_have_count(2)
        await ann.check_screen("held-seats")
        bullet = await place_of(ann.button("Bullet"))
        identity = await identity_of(ann)
        async with Client(site.url, token=identity["token"]) as elsewhere:
            await elsewhere.join(private)
            await elsewhere.request("leave", gid=private)
        await expect(way_back(ann)).to_have_count(1)
        assert await place_of(ann.button("Bullet")) == bullet

        sample = SEATS.replace("UID", identity["uid"]).replace("GID", matched)
        await ann.page.evaluate("(seats) => localStorage.setItem('rumpus.seats', seats)", sample)
        await ann.page.reload()
        await ann.search("tictactoe")
        await ann.dialog.get_by_role("link", name="Back to your game").click()
        assert await ann.in_room() == matched
        stored = await ann.page.evaluate("localStorage['rumpus.seats']")
        assert json.loads(stored) == json.loads(sample)

        # An earlier release noted one seat, for the tab.
        await ann.page.evaluate("localStorage.removeItem('rumpus.seats')")
        earlier = json.dumps({"version": 1, "gid": matched})
        await ann.page.evaluate("(seat) => sessionStorage.setItem('rumpus.seat', seat)", earlier)
        await ann.open("/")
        await expect(way_back(ann)).to_have_attribute("href", f"/r/{matched}")

        await bob.request("resign", gid=matched)
        await ann.button("Easy bot").click()
        assert await ann.in_room() != matched


async def test_seekers_and_cancel_stay_where_they_are(visit, site):
    ann = await visit("Ann", phone=True)
    async with Client(site.url, name="Bob") as bob, Client(site.url, name="Cat") as cat:
        for minutes, seeker in enumerate([bob, cat], 2):
            await seeker.request("search", game="duel", properties={"minutes": minutes})
            await expect(ann.button(f"Play {seeker.name} Duel, with their own options")).to_be_visible()
        await ann.search("tictactoe")
        await ann.page.evaluate("scrollTo(0, document.body.scrollHeight)")
        controls = [ann.button("Cancel"), ann.page.get_by_role("button", name="Play Cat")]
        before = [await place_of(each) for each in controls]

        await bob.request("cancelsearch")
        await expect(ann.page.get_by_role("button", name="Play Bob")).to_be_hidden()
        await expect(ann.page.get_by_text("Rather not wait?")).to_be_visible()
        assert [await place_of(each) for each in controls] == before
        await ann.check_screen("vacant-place")
        await ann.button("Cancel").click()
        assert await place_of(controls[1]) == before[1]


async def test_a_recovery_links_main_button_signs_the_whole_browser_in(visit, site):
    async with Client(site.url, name="Ann") as ann:
        link = f"/#recover={ann.token}"
    bob = await visit("Bob")
    await identity_of(bob)
    # The question comes again for a tab that the link has already signed in.
    for _ in range(2):
        # Between two addresses that differ only after the #, a browser would not load the page again.
        await bob.open("/?elsewhere")
        await bob.open(link)
        await expect(bob.dialog).to_contain_text("This browser plays as Bob")
    await bob.check_screen("recovery")
    await bob.dialog.locator(".primary").click()
    await expect((await visit(beside=bob)).page.locator("#me bdi")).to_have_text("Ann")
