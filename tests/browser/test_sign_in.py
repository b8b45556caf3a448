"""Signing in and out in a tab of its own, and a sign-in that expires."""

import json
import re
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from playwright.async_api import expect

from rumpus.client import Client
from tests.browser.signing_in import (
    SESSION,
    expire_token,
    jwt_for,
    move,
    plays_as,
    reconnect,
    sign_out,
    start_studio,
)
from tests.browser.stored_replay import stored_replay

pytestmark = pytest.mark.asyncio(loop_scope="session")


STORE = "all => Object.entries(all).forEach(([key, it]) => sessionStorage.setItem(key, JSON.stringify(it)))"


@pytest.fixture(scope="module")
def site(make_module_stack):
    return start_studio(make_module_stack)


async def test_a_guest_signs_in_and_out_and_is_the_same_guest_again(visit, site):
    ann = await visit("Visiting Penguin", phone=True)
    await expect(ann.card("tictactoe")).to_be_visible()
    await ann.check_sizes("guest", ann.button("Sign in"))
    await ann.button("Sign in").click()
    await expect(ann.page).to_have_url(f"{site.page}?{urlencode({'return_to': site.url + '/'})}")
    await ann.open(f"/#jwt={jwt_for('Ann')}")
    await plays_as(ann, "Ann")
    await expect(ann.button("Sign in")).to_be_hidden()
    await ann.page.locator("#me").click()
    await expect(ann.dialog).to_contain_text("Signed in as Ann")
    await expect(ann.page.get_by_label("Your name")).to_be_hidden()
    await ann.check_screen("options-account")
    await ann.button("Save").click()

    other_tab = await visit(beside=ann, path=f"/#jwt={jwt_for('Ann')}")
    await plays_as(other_tab, "Ann")
    await sign_out(ann)
    await expect(other_tab.heading("You are signed out")).to_be_visible()
    assert '"Ann"' not in str(await ann.page.evaluate("Object.values({...localStorage, ...sessionStorage})"))
    await ann.page.reload()
    await expect(ann.heading("You are signed out")).to_be_visible()
    await ann.check_screen("signed-out")
    await ann.button("Play as a guest").click()
    await plays_as(ann, "Visiting Penguin")
    await expect(ann.card("tictactoe")).to_be_visible()
    await other_tab.button("Sign in").click()
    await expect(other_tab.page).to_have_url(re.compile("prompt=login"))


async def test_an_expired_sign_in_finishes_its_round_and_then_signs_in_again(visit, site):
    bea = await visit(path=f"/#jwt={jwt_for('Bea')}")
    gid = await bea.new_game("tictactoe")
    async with Client(site.url) as opponent:
        await opponent.join(gid)
        await move(bea, opponent, 0, 3)
        await expire_token(bea)
        await reconnect(bea)
        await expect(bea.button("Sign in again")).to_be_visible()
        await move(bea, opponent, 1, 4)
        await bea.page.reload()
        await expect(bea.heading("Your turn")).to_be_visible()
        await bea.check_sizes("expired-in-a-round", bea.button("Sign in again"))
        await move(bea, opponent, 2)
        await expect(bea.heading("You win, Bea!")).to_be_visible()
        # The page that she comes back to asks for the replay, and a 404 would be an error in the console.
        await stored_replay(bea, await bea.page.evaluate(f"async () => {SESSION}.uid"))

        await bea.button("Sign in again").click()
        await expect(bea.page).to_have_url(re.compile("return_to"))
        back = dict(parse_qsl(urlsplit(bea.page.url).query))["return_to"]
        await bea.page.goto(f"{back}#jwt={jwt_for('Bea')}")
        await expect(bea.heading("You win, Bea!")).to_be_visible()
        await expect(bea.button("Sign in again")).to_be_hidden()
        # The page must ask for the replay before the token expires again, or it would get a 401.
        await expect(bea.page.get_by_role("link", name="Watch again")).to_be_visible()

    await expire_token(bea)
    await bea.page.goto(site.url, wait_until="commit")
    await expect(bea.page).to_have_url(re.compile("return_to"))


async def test_with_no_login_page_signing_in_is_going_back_to_the_linking_site(visit, site, console_errors):
    cyd = await visit(url=site.members_url, phone=True)
    await expect(cyd.page.get_by_text("open the game from the site or app")).to_be_visible()
    await expect(cyd.page.get_by_role("button")).to_have_count(0)
    await cyd.check_screen("no-way-to-sign-in")

    await cyd.page.goto(site.page)
    await cyd.page.evaluate("(url) => location.assign(url)", f"{site.members_url}/#jwt={jwt_for('Cyd')}")
    await cyd.page.get_by_role("link", name="Leaderboards").click()
    await expect(cyd.page.get_by_text("Nobody is here yet.")).to_be_visible()
    await cyd.page.locator(".mine").click()
    await expect(cyd.heading("Cyd")).to_be_visible()
    await cyd.page.reload()
    await expect(cyd.heading("Cyd")).to_be_visible()

    await expire_token(cyd)
    await cyd.page.reload()
    await expect(cyd.heading("Your sign-in has expired")).to_be_visible()
    await cyd.check_sizes("expired", cyd.button("Sign in again"))
    await cyd.button("Sign in again").click()
    await expect(cyd.page).to_have_url(site.page)
    # Cyd had no record, and then no right to one.
    console_errors[:] = [error for error in console_errors if not re.search("status of 40[14]", error)]


async def test_a_tabs_version_1_records_are_read(visit, site):
    tab = await visit(url=site.members_url, path="/")
    await expect(tab.heading("Sign in to play")).to_be_visible()
    records = json.loads(Path(__file__).with_name("tab-storage-v1.json").read_text())
    await tab.page.evaluate(STORE, records)
    await tab.page.route("https://studio.example/games", lambda route: route.fulfill(body="The site"))
    await tab.open("/")
    await expect(tab.heading("You are signed out")).to_be_visible()
    await tab.button("Sign in").click()
    await expect(tab.page).to_have_url("https://studio.example/games")


async def test_a_link_with_a_bad_jwt_does_not_choose_where_players_sign_in(visit, site):
    pat = await visit(url=site.page, path="?")
    await pat.page.evaluate("(url) => location.assign(url)", f"{site.members_url}/#jwt=forged")
    await expect(pat.heading("Signing in did not work")).to_be_visible()
    await expect(pat.button("Sign in")).to_be_hidden()
    back = pat.page.get_by_role("link", name=f"Back to {urlsplit(site.page).netloc}")
    await expect(back).to_have_attribute("href", re.compile(urlsplit(site.page).netloc))
    await pat.check_screen("refused-link")
    await pat.page.reload()
    await expect(pat.page.get_by_text("open the game from the site or app")).to_be_visible()
    await expect(pat.page.get_by_role("button")).to_have_count(0)
