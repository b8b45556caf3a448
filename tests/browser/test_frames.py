"""The game in another site's frame: whom it plays as, and who has the keyboard."""

import re
import time

import jwt
import pytest
from playwright.async_api import expect

from rumpus.client import Client
from tests.browser.signing_in import (
    SESSION,
    Framing,
    expire_token,
    jwt_for,
    move,
    plays_as,
    reconnect,
    sign_out,
    start_studio,
)
from tests.studio.signing import SECRET
from tests.support.waiting import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")


AWAIT_BLUR = """() => ({
  done: new Promise((done) => (document.hasFocus() ? addEventListener("blur", () => done()) : done())),
})"""
EXPIRED = -60


@pytest.fixture(scope="module")
def site(make_module_stack):
    return start_studio(make_module_stack)


@pytest.fixture
def framing(visit, site):
    async def framing(**options):
        return Framing(await visit(path="?", url=site.page, **options), site)

    return framing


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
