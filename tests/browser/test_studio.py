"""The example site, with the settings that its page in the manual gives."""

import shlex
import socket
import sys

import pytest
from playwright.async_api import expect

from tests.support.ports import free_port
from tests.support.programs import ROOT, environment
from tests.support.up import start_up

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.fixture
def site(processes):
    ours, theirs = free_port(), free_port()
    text = (
        (ROOT / "examples/studio/settings.env")
        .read_text()
        .replace(":8000", f":{ours}")
        .replace(":9000", f":{theirs}")
    )
    env = environment() | dict(word.split("=", 1) for word in shlex.split(text, comments=True))
    env["RUMPUS_THEME"] = str(ROOT / env["RUMPUS_THEME"])

    def listens(_):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", theirs)) == 0

    command = [sys.executable, "-m", "uvicorn", "examples.studio.club:app", "--port", str(theirs)]
    club = processes.start("club", command, listens, env=env, cwd=ROOT)
    club.url, club.rumpus = f"http://127.0.0.1:{theirs}", start_up(processes, port=ours, env=env)
    club.wait_ready()
    return club


async def sign_in(visitor, name):
    await visitor.page.get_by_label("Name").fill(name)
    await visitor.button("Sign in").click()


async def test_two_members_are_seated_play_in_a_frame_and_the_club_hears_who_won(site, visit, console_errors):
    members = [await visit(), await visit()]
    for member, name in zip(members, ("Ann", "Bob"), strict=True):
        await sign_in(member, name)
    games = [member.page.frame_locator("iframe") for member in members]
    for turn, cell in enumerate([0, 3, 1, 4, 2]):
        await expect(games[turn % 2].get_by_role("heading", name="Your turn")).to_be_visible()
        await games[turn % 2].locator(".cell").nth(cell).click()
    await expect(members[1].page.locator("#verdict")).to_have_text("The club has noted that Ann won.")

    gid = (await members[0].page.locator("iframe").get_attribute("src")).rpartition("/")[2]
    cat = await visit(path=f"/r/{gid}", url=site.rumpus.url)
    await sign_in(cat, "Cat")
    assert await cat.in_room() == gid and "jwt" not in cat.page.url
    await cat.open("/")
    await expect(cat.page.locator("#me")).to_contain_text("Cat")
    await expect(cat.heading("Tic-tac-toe")).to_be_visible()
    await expect(cat.page).to_have_title("Puffin Club")
    assert "rumpus" not in (await cat.page.inner_text("body")).lower()
    await cat.check_screen("one-game")
    # The example has no icon.
    console_errors[:] = [error for error in console_errors if "404" not in error]
