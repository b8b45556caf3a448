"""Signing in and out, and a sign-in that expires: in a tab of its own, and in another site's frame."""

import json
import re
import sys
import time
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
import pytest
from playwright.async_api import expect

from rumpus.client import Client
from tests.browser.stored_replay import stored_replay
from tests.browser.visitor import Visitor
from tests.studio.signing import OUR_SECRET, SECRET, once_expired
from tests.support.ports import free_port, listens
from tests.support.waiting import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")

SESSION = "(await import('/static/js/net/session.js')).session"
STORE = "all => Object.entries(all).forEach(([key, it]) => sessionStorage.setItem(key, JSON.stringify(it)))"
AWAIT_BLUR = """() => ({
  done: new Promise((done) => (document.hasFocus() ? addEventListener("blur", () => done()) : done())),
})"""
EXPIRED = -60


@pytest.fixture(scope="module")
def site(make_module_stack):
    """`url` has guests and a login page, and `members_url` has neither. `page` is the studio's own."""
    port = free_port()
    studio = f"http://studio.localhost:{port}"
    stack = make_module_stack(
        gateways=0, matchmakers=0, jwt_secret=SECRET, secret=OUR_SECRET, frame_ancestors=studio, rate_limit=0
    )
    stack.page = f"{studio}/framing-site.html"
    server = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", str(port)]
    stack.processes.start("studio", server, lambda _: listens(port), cwd=Path(__file__).parent)
    stack.add_gateway(wait=False, login_url=stack.page)
    stack.members_url = stack.add_gateway(wait=False, guests=False).url
    stack.add_scorekeeper(wait=False)
    return stack.populate(gateways=0, matchmakers=0, workers=("minesweeper",))


def jwt_for(name, seconds=3600):
    return jwt.encode({"sub": name, "name": name, "exp": time.time() + seconds}, SECRET)


async def expire_token(game):
    """Leaves the tab with what it would hold after its JWT's time, so that no test races a short one."""
    token = once_expired(await game.page.evaluate(f"async () => {SESSION}.identity.token"))
    await game.page.evaluate(f"async (token) => {SESSION}.identity.update({{token}})", token)


async def reconnect(game):
    await game.page.evaluate(f"async () => {SESSION}.reconnect()")


async def plays_as(game, name):
    await expect(game.page.locator("#me bdi")).to_have_text(name)
    await expect(game.page.locator("#me")).to_be_visible()


async def sign_out(game):
    await game.page.locator("#me").click()
    await game.button("Sign out").click()
    await expect(game.heading("You are signed out")).to_be_visible()


async def move(game, opponent, cell, answer=None):
    await expect(game.heading("Your turn")).to_be_visible()
    await game.page.locator(".cell").nth(cell).click()
    await opponent.next("moved", lastMove=cell)
    if answer is not None:
        assert (await opponent.request("move", gid=opponent.gid, cell=answer))["result"]


class Framing:
    """A tab at the studio's page."""

    def __init__(self, visitor, site):
        self.visitor, self.page, self._address = visitor, visitor.page, site.page

    async def answer_with(self, token):
        await self.page.evaluate("(jwt) => sessionStorage.setItem('jwt', jwt)", json.dumps(token))

    async def fall_silent(self):
        await self.page.evaluate("sessionStorage.removeItem('jwt')")

    async def tell(self, token):
        """Unasked, and as its answer from now on."""
        await self.answer_with(token)
        await self.page.evaluate("(jwt) => tell(jwt)", token)

    async def show(self, url):
        """Loads the page anew, and gives the game in its frame."""
        await self.page.goto(f"{self._address}?{urlencode({'game': url})}")
        return Visitor(self.page.main_frame.child_frames[0], url, "light")


async def click_on_site(studio):
    frame = studio.page.main_frame.child_frames[0]
    blur = await frame.evaluate_handle(AWAIT_BLUR)
    await studio.page.get_by_label("Search").click()
    # The frame is another process, so it could hear of the next step before it hears of this one.
    await blur.evaluate("(blur) => blur.done")


async def come_back(studio):
    """The player clicks on the site, and then in the frame."""
    await click_on_site(studio)
    await studio.page.locator("iframe").click(position={"x": 5, "y": 300})


@pytest.fixture
def framing(visit, site):
    async def framing(**options):
        return Framing(await visit(path="?", url=site.page, **options), site)

    return framing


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


async def test_a_frame_follows_its_sites_user(framing, site):
    studio = await framing()
    await studio.answer_with(jwt_for("Dee"))
    game = await studio.show(site.url)
    await plays_as(game, "Dee")
    await studio.tell(jwt_for("Eve"))
    await plays_as(game, "Eve")
    await studio.tell(None)
    await expect(game.heading("You are signed out")).to_be_visible()
    await studio.answer_with(jwt_for("Dee"))
    await game.button("Sign in").click()
    await plays_as(game, "Dee")
    await sign_out(game)
    await studio.page.wait_for_function("heard.at(-1).type === 'rumpus.signout'")
    await studio.tell(jwt_for("Eve"))
    await plays_as(game, "Eve")

    # A site that tells of no sign-out is asked when the player comes back from it.
    await studio.answer_with(None)
    await come_back(studio)
    await expect(game.heading("You are signed out")).to_be_visible()

    # These sites know only how to answer: with nothing, and with a JWT that has expired.
    for answer, heading in ("", "You are signed out"), (jwt_for("Dee", EXPIRED), "Signing in did not work"):
        await studio.tell(jwt_for("Eve"))
        await plays_as(game, "Eve")
        await studio.answer_with(answer)
        game = await studio.show(site.url)
        await expect(game.heading(heading)).to_be_visible()
        await expect(game.page.locator("#me")).to_be_hidden()


async def test_a_frame_leaves_the_keyboard_with_its_site_until_the_player_goes_in(framing, site):
    studio = await framing()
    game = await studio.show(f"{site.url}/#jwt={jwt_for('Flo')}")
    await expect(game.card("tictactoe")).to_be_visible()
    assert not await game.page.evaluate("document.hasFocus()")

    # A dialog that closes gives the focus back to its opener, so one is left open.
    await game.page.locator("#me").click()
    await expect(game.dialog).to_be_visible()
    await click_on_site(studio)
    await studio.tell(None)
    await expect(game.heading("You are signed out")).to_be_visible()
    await studio.page.keyboard.type("still mine")
    await expect(studio.page.get_by_label("Search")).to_have_value("still mine")

    await studio.page.locator("iframe").evaluate("(frame) => frame.focus()")
    await eventually(lambda: game.page.evaluate("document.hasFocus()"), "the frame to get the focus")
    await game.button("Play as a guest").press("Enter")
    await expect(game.page.locator("#main h1")).to_be_focused()


async def test_a_frame_waits_for_a_slow_site_and_its_late_answer_counts(framing, site):
    studio = await framing()
    game = await studio.show(site.url)
    await expect(game.card("tictactoe")).to_be_visible()
    await expect(game.button("Sign in")).to_be_visible()
    await studio.tell(jwt_for("Fay"))
    await plays_as(game, "Fay")

    for url in site.url, site.members_url:
        await studio.fall_silent()
        game = await studio.show(url)
        await expect(game.page.get_by_text("The site has not yet said who you are.")).to_be_visible()
        await expect(game.page.locator("#me")).to_be_hidden()
        await studio.visitor.check_screen("unanswered")
        await studio.tell(jwt_for("Gus"))
        await plays_as(game, "Gus")
        await expect(game.card("tictactoe")).to_be_visible()


async def test_a_frame_whose_site_has_only_an_expired_jwt_finishes_its_round(framing, site, console_errors):
    studio = await framing()
    await studio.answer_with(jwt_for("Hal"))
    game = await studio.show(site.members_url)
    await game.page.get_by_role("link", name="Leaderboards").wait_for()
    await expire_token(game)
    await game.page.get_by_role("link", name="Leaderboards").click()
    await expect(game.page.get_by_text("Nobody is here yet.")).to_be_visible()

    game = await studio.show(site.members_url)
    gid = await game.new_game("tictactoe")
    async with Client(site.url) as opponent:
        await opponent.join(gid)
        await move(game, opponent, 0, 3)
        await expire_token(game)
        await studio.answer_with(jwt_for("Hal", EXPIRED))
        game = await studio.show(site.members_url)
        await expect(game.page.get_by_text("Back to your game")).to_be_visible()
        await studio.visitor.check_screen("expired-with-a-seat")
        await game.page.get_by_text("Back to your game").click()
        await move(game, opponent, 1, 4)
        await studio.answer_with(jwt_for("Hal"))
        await game.button("Sign in again").click()
        await expect(game.button("Sign in again")).to_be_hidden()
        await move(game, opponent, 2)
        await expect(game.heading("You win, Hal!")).to_be_visible()
    # The leaderboard refused the expired token. That can be reported again after a later load of the frame.
    assert console_errors and all("401" in error for error in console_errors)
    console_errors.clear()


async def test_a_site_that_never_answers_signs_its_frame_in_by_a_link_or_its_login_page(framing, site):
    studio = await framing()
    game = await studio.show(f"{site.url}/#jwt={jwt_for('Ivy')}")
    await plays_as(game, "Ivy")
    await reconnect(game)
    await game.new_game("tictactoe")
    await plays_as(game, "Ivy")
    # As a change of language does.
    async with game.page.expect_navigation():
        await game.page.evaluate(f"async () => {{ setTimeout((it) => it.reloadPage(), 0, {SESSION}) }}")
    await game.in_room()
    await plays_as(game, "Ivy")

    game = await studio.show(site.url)
    await expect(game.heading("Sign in to play")).to_be_visible()
    await game.page.wait_for_url(re.compile("return_to"))


async def test_a_site_that_falls_silent_has_its_frame_wait_when_the_player_comes_back(framing, site):
    studio = await framing()
    await studio.answer_with(jwt_for("Jan"))
    game = await studio.show(site.url)
    await plays_as(game, "Jan")
    await studio.fall_silent()
    await come_back(studio)
    await expect(game.page.get_by_text("The site has not yet said who you are.")).to_be_visible()
    await expect(game.page.locator("#me")).to_be_hidden()
    await studio.tell(jwt_for("Jan"))
    await plays_as(game, "Jan")


async def test_a_frame_that_a_link_signed_in_follows_its_site_too(framing, site):
    studio = await framing()
    game = await studio.show(f"{site.url}/#jwt={jwt_for('Kim')}")
    await plays_as(game, "Kim")
    await studio.answer_with(None)
    await come_back(studio)
    await expect(game.heading("You are signed out")).to_be_visible()


async def test_an_answer_from_before_a_sign_out_does_not_undo_it_but_the_next_user_counts(framing, site):
    studio = await framing()
    game = await studio.show(f"{site.url}/#jwt={jwt_for('Lea')}")
    await plays_as(game, "Lea")
    for asked in 1, 2:
        await reconnect(game)
        await studio.page.wait_for_function(f"heard.length >= {asked}")
    await game.page.evaluate(f"async () => {SESSION}.ready()")
    await sign_out(game)
    await studio.tell(jwt_for("Lea"))
    await studio.visitor.check_screen("signed-out-in-a-frame")
    await expect(game.heading("You are signed out")).to_be_visible()
    await studio.tell(jwt_for("Max"))
    await plays_as(game, "Max")


async def test_a_providers_anonymous_user_is_a_guest_until_they_sign_up(framing, site):
    anonymous = jwt.encode({"sub": "Ned", "is_anonymous": True, "exp": time.time() + 3600}, SECRET)
    studio = await framing()
    await studio.answer_with(anonymous)
    game = await studio.show(site.url)
    await game.page.locator("#me").click()
    await expect(game.dialog).to_contain_text("You are playing as a guest.")
    await studio.visitor.check_screen("anonymous")
    await game.page.get_by_label("Your name").fill("Nameless Ned")
    await game.button("Save").click()
    await plays_as(game, "Nameless Ned")
    uid = await game.page.evaluate(f"async () => {SESSION}.uid")
    await studio.tell(jwt_for("Ned"))
    await plays_as(game, "Ned")
    await expect(game.button("Sign in")).to_be_hidden()
    assert await game.page.evaluate(f"async () => {SESSION}.uid") == uid

    await studio.answer_with(anonymous)
    game = await studio.show(site.members_url)
    await expect(game.page.get_by_text("Sign in to play here.")).to_be_visible()
    await expect(game.button("Play as a guest")).to_be_hidden()
    await studio.visitor.check_screen("anonymous-refused")
    await studio.tell(jwt_for("Ned"))
    await plays_as(game, "Ned")


async def test_the_next_round_puts_an_expired_player_out_and_signing_in_seats_them_again(framing, site):
    async with Client(site.url) as owner:
        await owner.join((await owner.request("newgame", game="minesweeper"))["gid"])
        studio = await framing()
        await studio.answer_with(jwt_for("Oda"))
        game = await studio.show(f"{site.members_url}/r/{owner.gid}")
        await game.in_room()
        await expire_token(game)
        await studio.answer_with(jwt_for("Oda", EXPIRED))
        game = await studio.show(f"{site.members_url}/r/{owner.gid}")
        await game.in_room()
        await expect(game.button("Sign in again")).to_be_visible()

        assert (await owner.request("restart", gid=owner.gid, abandon=True))["result"]
        await expect(game.heading("Your sign-in has expired")).to_be_visible()
        await studio.visitor.check_screen("expired-by-the-next-round")
        await studio.answer_with(jwt_for("Oda"))
        await game.button("Sign in again").click()
        await game.in_room()
        await expect(game.player("Oda")).to_be_visible()
        await expect(game.button("Sign in again")).to_be_hidden()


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
