import re

import pytest
from playwright.async_api import expect

from rumpus.client import Client

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.fixture(scope="module")
def site(make_module_stack):
    """Its own, so that the counts are of these tests' players alone."""
    return make_module_stack(grace_seconds=0, move_seconds=99)


async def test_a_seeker_is_listed_and_can_cancel_or_be_challenged(visit):
    ann, bob = await visit("Ann", phone=True), await visit("Bob")
    stats, listed = bob.page.locator(".stats"), bob.button("Play Ann Tic-tac-toe")
    await expect(stats).to_have_text("2 players online · 0 games under way")
    await ann.search("tictactoe")
    await expect(listed).to_be_visible()
    await ann.button("Cancel").click()
    await expect(listed).to_be_hidden()

    await ann.search("tictactoe")
    await expect(listed).to_be_visible()
    await expect(bob.card("tictactoe")).to_contain_text("1 waiting")
    await bob.check_screen("home")
    await expect(ann.page.locator(".search").get_by_role("button", name="Easy bot")).to_be_visible()
    await ann.check_screen("searching")
    await listed.click()
    assert await ann.in_room() == await bob.in_room()

    clock = ann.page.locator(".to-move .clock")
    await expect(clock).to_have_text(re.compile(r"\d"))
    await expect(clock).not_to_have_text(await clock.inner_text())
    await ann.button("Invite").click()
    await expect(ann.dialog).to_contain_text("--lan", use_inner_text=True)
    await ann.check_screen("invite")


async def test_two_tabs_of_one_browser_play_each_other(visit):
    first = await visit("Ann")
    await first.search("tictactoe")
    second = await visit(beside=first)
    await second.search("tictactoe")
    await second.button("Play as a second player").click()
    assert await first.in_room() == await second.in_room()
    await expect(first.page.locator(".player")).to_have_count(2)

    name = await second.page.locator("#me bdi").inner_text()
    for tab, own_name in (first, "Ann"), (second, name):
        await tab.open("/")
        await expect(tab.page.locator("#me bdi")).to_have_text(own_name)
    assert name != "Ann"


async def test_your_own_invitation_offers_a_second_player(visit):
    first = await visit()
    second = await visit(path=f"/r/{await first.new_game('tictactoe')}", beside=first, phone=True)
    await expect(second.button("Play as a second player")).to_be_visible()
    await second.check_screen("elsewhere")
    await second.button("Play as a second player").click()
    await second.give_name("Bob")
    await expect(first.heading("Your turn")).to_be_visible()
    await expect(first.player("Bob")).to_be_visible()


async def test_the_search_goes_on_when_a_match_does_not_turn_up(visit, site):
    ann = await visit("Ann")
    await ann.search("tictactoe")
    async with Client(site.url) as absent:
        await absent.request("search", game="tictactoe")
        await expect(ann.heading("Found a game")).to_be_visible()
        await expect(ann.notice).to_have_text("The other player did not turn up.")
    async with Client(site.url) as present:
        await present.request("search", game="tictactoe")
        await present.join((await present.next("matched"))["gid"])
        await expect(ann.player(present.name)).to_be_visible()
