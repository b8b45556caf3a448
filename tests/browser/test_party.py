"""Friends who come, go and change games."""

import pytest
from playwright.async_api import expect

from rumpus.client import Client

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_party_changes_games_and_its_host_hands_over(visit):
    ann = await visit("Ann")
    gid = await ann.new_game("minesweeper")
    bob = await visit("Sam", f"/r/{gid}", phone=True)
    await bob.in_room()
    cat, tv = await visit("Sam", f"/r/{gid}"), await visit(path=f"/r/{gid}?tv")
    await expect(ann.page.locator(".spectators .player")).to_have_count(1)
    await expect(ann.player("Sam 2")).to_have_attribute("data-color", "3")

    await ann.choose("Change the game")
    await expect(ann.dialog).to_contain_text("2 play, and the rest watch.")
    await expect(ann.dialog.locator("[aria-current=true]")).to_contain_text("Minesweeper Playing now")
    await ann.check_screen("change-the-game")
    await ann.dialog.get_by_text("Tic-tac-toe").click()
    await ann.button("End it and go on").click()
    for visitor in bob, cat, tv:
        await expect(visitor.heading("Ann's turn")).to_be_visible()
    await expect(cat.button("Take a seat")).to_be_hidden()
    await expect(cat.page.get_by_text("Next to play")).to_be_visible()
    await cat.check_screen("party-spectator")

    await ann.choose("Change the game")
    await expect(ann.dialog).to_contain_text("2 play, and the rest watch.")
    await expect(ann.dialog).not_to_contain_text("It needs 3 players.")
    await ann.dialog.get_by_text("Word impostor").click()
    await ann.button("End it and go on").click()
    await ann.button("Take everyone there").click()
    await ann.button("I’m playing too").click()
    await expect(cat.player("Sam 2")).to_have_attribute("data-color", "3")
    late = await visit("Dan", f"/r/{gid}")
    assert await late.in_room() == ann.gid
    await expect(ann.player("Dan")).to_be_visible()
    await ann.button("Leave").click()
    await ann.check_screen("host-leaves")
    await ann.button("Hand over to Sam, and leave").click()
    await bob.button("Deal the words").click()
    await expect(cat.page.locator(".order li")).to_have_count(3)
    await bob.button("Leave").click()
    await bob.button("End the party").click()
    await expect(tv.heading("The room has closed")).to_be_visible()


async def test_a_guest_sees_who_is_awaited_and_the_held_seat_outlives_a_reload(visit):
    ann = await visit("Ann")
    gid = await ann.new_game("tictactoe")
    await ann.page.go_back()
    bob = await visit(path=f"/r/{gid}")
    await expect(bob.page.get_by_text("Nobody is in this room just now")).to_be_visible()
    await bob.give_name("Bob")
    await expect(bob.heading("Waiting for Ann")).to_be_visible()
    await ann.page.reload()
    await ann.page.get_by_role("link", name="Back to the room").click()
    await expect(bob.heading("Ann's turn")).to_be_visible()


async def test_a_dead_link_says_so_before_asking_a_name(visit):
    await expect((await visit(path="/r/CCCCCC")).heading("There is no such room")).to_be_visible()


async def test_a_second_device(visit, stack):
    ann = await visit("Ann")
    await ann.new_game("minesweeper")
    link = await ann.device_link()
    await ann.page.keyboard.press("Escape")
    phone = await visit("Bob", phone=True)
    await expect(phone.page.locator("#me")).to_contain_text("Bob")
    await phone.open(link)
    await phone.button("Only in this tab").click()
    await expect((await visit(beside=phone)).page.locator("#me")).to_contain_text("Bob")

    token = await ann.page.evaluate("JSON.parse(localStorage['rumpus.identity']).token")
    async with Client(stack.url, token=token) as elsewhere:
        await elsewhere.request("setname", name="Annie")
    await expect(phone.page.locator("#me")).to_contain_text("Annie")
    await expect(phone.player("Annie")).to_be_visible()
    await ann.button("Leave").click()
    await ann.button("Close it here only").click()
    await expect(ann.page.get_by_role("link", name="Back to the room")).to_be_visible()
    await expect(phone.player("Annie")).not_to_contain_text("away")


async def test_a_spectator_has_no_players_colour_while_one_is_free(visit):
    ann = await visit("Ann")
    colors = await ann.page.evaluate(
        """async () => {
          const { Roster } = await import("/static/js/room/roster.js");
          const spectators = [..."abcdefgh"].map((uid) => ({ uid, name: uid, seat: null }));
          const roster = new Roster();
          return [8, 7, 3].map((length) => {
            const players = Array.from({ length }, (_, at) => ({ uid: `${at}`, name: "", seat: at + 1 }));
            roster.update([...players, ...spectators]);
            return [...new Set(spectators.map(({ uid }) => roster.colorOf(uid)))].sort();
          });
        }"""
    )
    assert colors == [[1, 2, 3, 4, 5, 6, 7, 8], [8], [4, 5, 6, 7, 8]]
