import pytest
from playwright.async_api import expect

from rumpus.client import Client
from tests.browser.tictactoe_page import cell, private_game
from tests.browser.visitor import HOME_NETWORK_HOST

pytestmark = pytest.mark.asyncio(loop_scope="session")

MARKUP = "<img src=x><b>hi</b>"


async def test_names_and_chat_stay_text_and_a_speaker_can_be_muted(visit, site):
    ann = await visit(MARKUP, phone=True)
    gid = await ann.new_game("tictactoe")
    log = ann.page.get_by_role("log")
    async with Client(site.url, name=MARKUP) as twin:
        await twin.join(gid)
        await twin.request("chat", gid=gid, text=MARKUP)
        await expect(log).to_have_text(f"{MARKUP} 2 {MARKUP}")
        await expect(ann.page.locator("main img, .player b, .line b")).to_have_count(0)

        await ann.say("W" * 301)
        await expect(ann.notice).to_contain_text("300 characters")
        await expect(ann.page.get_by_label("Message")).to_have_value("W" * 301)

        await twin.request("setname", name="Bob")
        await ann.choose_for("Bob", "Mute their chat")
        await twin.request("chat", gid=gid, text="muted")
        await ann.say("W" * 300)
        await expect(log).to_have_text(f"{MARKUP} {'W' * 300}", use_inner_text=True)
        await ann.check_screen("chat")

        await ann.button("Unmute Bob").click()
        await twin.request("chat", gid=gid, text="heard")
        await expect(log).to_contain_text("Bob heard")

        # The shorter phone has no masthead.
        for height in 640, 568:
            await ann.page.set_viewport_size({"width": 320, "height": height})
            await ann.check_notice()


async def test_the_host_locks_the_room_and_removes_a_player(visit):
    ann, bob = await private_game(visit, phone=True)
    await ann.choose("Lock the room")
    await expect(bob.page.get_by_text("Locked", exact=True)).to_be_visible()
    cyd = await visit("Cyd", f"/r/{ann.gid}")
    await expect(cyd.page.get_by_text("This room is locked.")).to_be_visible()

    await bob.button("Room menu").click()
    await expect(bob.dialog.get_by_text("Lock the room")).to_be_hidden()
    await bob.check_screen("room-menu")
    await ann.player("Bob").get_by_role("button").click()
    await ann.check_screen("player-menu")
    await ann.dialog.get_by_text("Ban from the room").click()
    await ann.button("Ban them").click()
    await expect(bob.heading("You were banned")).to_be_visible()
    await expect(bob.dialog).to_be_hidden()
    await expect(ann.player("Bob")).to_be_hidden()
    await bob.page.reload()
    await expect(bob.heading("You were banned")).to_be_visible()


async def test_another_device_takes_the_same_seat_once_and_a_tv_watches(visit, site):
    ann = await visit("Ann")
    gid = await ann.new_game("tictactoe")
    link = await ann.device_link()
    await ann.check_screen("link-device")
    phone = await visit(path=link, phone=True)
    await expect(phone.player("Ann")).to_contain_text("you")
    assert phone.page.url == f"{site.url}/r/{gid}"

    tv = await visit(path=link, viewport={"width": 1920, "height": 1080})
    await expect(tv.heading("That link has expired")).to_be_visible()
    await tv.open(f"/r/{gid}?tv")
    await expect(tv.heading("Waiting for a friend")).to_be_visible()
    async with Client(site.url, name="Bob") as bob:
        await bob.join(gid)
        await cell(phone, 4).click()
        for visitor in ann, tv:
            await expect(cell(visitor, 4)).to_have_attribute("data-symbol", "X")
        await expect(tv.page.get_by_label("Message")).to_have_count(0)
        await tv.check_screen("tv")


async def test_the_invitation_is_copied_over_plain_http(visit, site):
    url = site.url.replace("127.0.0.1", HOME_NETWORK_HOST)
    ann = await visit("Ann", url=url, phone=True)
    gid = await ann.new_game("tictactoe")
    assert await ann.page.evaluate("navigator.clipboard") is None
    await expect(ann.page.get_by_label("Link", exact=True)).to_have_value(f"{url}/r/{gid}")
    await expect(ann.page.get_by_text("--lan")).to_be_hidden()
    await ann.check_screen("waiting")

    await ann.button("Copy").click()
    await ann.page.get_by_label("Message").press("ControlOrMeta+V")
    await expect(ann.page.get_by_label("Message")).to_have_value(f"{url}/r/{gid}")


async def test_a_code_works_however_it_is_typed(visit, site):
    async with Client(site.url) as host:
        gid = (await host.request("newgame", game="tictactoe"))["gid"]
    ann = await visit("Ann", phone=True)
    code = ann.page.get_by_label("Got a room code?")

    async def enter(text):
        await code.fill(text)
        await code.press("Enter")

    await enter(" - ")
    await expect(ann.page.get_by_role("alert")).to_contain_text("Type the letters and digits")
    await enter("NOSUCH")
    await expect(ann.heading("There is no such room")).to_be_visible()
    await ann.check_screen("no-such-room")

    full_width = "".join(chr(ord(letter) + 0xFEE0) for letter in gid)
    for typed in (
        f" {gid[:3].lower()}–{gid[3:]} ",
        f'\ufeff"{gid}".',
        full_width,
        f"Come and play: {site.url}/r/{gid}?from=chat",
    ):
        await enter(typed)
        assert await ann.in_room() == gid
        await ann.button("Leave").click()
        await expect(ann.card("tictactoe")).to_be_visible()


async def test_a_newcomer_watches_first_and_takes_a_seat_later(visit, site):
    async with Client(site.url, name="Ann") as ann:
        gid = (await ann.request("newgame", game="tictactoe"))["gid"]
        await ann.join(gid)
        bob = await visit(path=f"/r/{gid}", phone=True)
        await bob.button("Just watch").click()
        await bob.in_room()
        await bob.page.reload()
        await expect(bob.page.get_by_text("Watching", exact=True)).to_be_visible()
        await bob.check_screen("watching")
        await bob.button("Take a seat").click()
        await expect(bob.heading("Ann's turn")).to_be_visible()
        await expect(bob.button("Resign")).to_be_visible()
