"""What the page shows when its client comes back to a room that has changed meanwhile."""

import json

import pytest
from playwright.async_api import expect

from rumpus.client import Client
from tests.support.programs import ROOT

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.fixture(scope="module")
def site(make_module_stack):
    files = json.dumps([str(ROOT / "tests" / "browser" / "auction.py")])
    return make_module_stack(workers=["auction", "minesweeper"], game_files=files, grace_seconds=1)


class Network:
    """Stands between a page and the server. While it is down, it closes each of the page's sockets."""

    def __init__(self):
        self.up = True
        self.sockets = []

    async def relay(self, socket):
        if self.up:
            self.sockets += [socket, socket.connect_to_server()]
        else:
            await socket.close()

    async def go_down(self):
        self.up = False
        for socket in self.sockets:
            await socket.close()


async def bob_drops_out(visit, ann):
    """Bob opens Ann's auction, she starts it, and he loses his network."""
    gid = (await ann.request("newgame", game="auction"))["gid"]
    await ann.join(gid)
    bob, network = await visit("Bob", path=None), Network()
    await bob.page.route_web_socket("**/ws", network.relay)
    await bob.open(f"/r/{gid}")
    await bob.in_room()
    await ann.request("start", gid=gid)
    await network.go_down()
    await expect(bob.page.locator("#outage")).to_have_text("Reconnecting…")
    return bob, network


async def test_a_party_that_has_moved_is_followed(visit, site):
    async with Client(site.url, name="Ann") as ann:
        bob, network = await bob_drops_out(visit, ann)
        await bob.check_screen("offline")
        await ann.request("room.switch", gid=bob.gid, game="minesweeper")
        gid = (await ann.next("room.switched"))["to"]
        await ann.join(gid)
        network.up = True
        await expect(bob.heading("Minesweeper")).to_be_visible()
        await expect(bob.player("Bob")).to_contain_text("you")
        assert bob.gid == gid


async def test_a_player_who_has_lost_their_seat_watches(visit, site):
    async with Client(site.url, name="Ann") as ann:
        bob, network = await bob_drops_out(visit, ann)
        await ann.next("playerleft", reason="timeout")
        network.up = True
        await expect(bob.notice).to_contain_text("This game has already started. You are watching.")
        await expect(bob.player("Ann")).to_be_visible()
        await expect(bob.page.locator(".spectators")).to_contain_text("Bob")


async def test_a_room_that_has_closed_says_so(visit, site):
    async with Client(site.url, name="Ann") as ann:
        bob, network = await bob_drops_out(visit, ann)
        await ann.request("room.close", gid=bob.gid)
        network.up = True
        await expect(bob.page.get_by_text("It ended while you were away.")).to_be_visible()
