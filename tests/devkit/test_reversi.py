"""Reversi, installed beside Rumpus and served by `rumpus up`."""

import re
import shutil
import subprocess
import sys
from contextlib import closing

import pytest
from playwright.async_api import expect

from rumpus.client import Client
from tests.browser.first_result import first_result
from tests.devkit.conftest import install
from tests.support.processes import Processes
from tests.support.programs import ROOT, environment
from tests.support.up import start_up

# Black has no move after the last of these.
TO_A_PASS = ["d3", "c3", "b3", "b2", "f5", "a3", "a1", "c1"]


@pytest.fixture(scope="module")
def reversi_copy(tmp_path_factory):
    return shutil.copytree(ROOT / "examples" / "reversi", tmp_path_factory.mktemp("author") / "reversi")


@pytest.fixture(scope="module")
def with_reversi(reversi_copy, tmp_path_factory):
    return install(reversi_copy, tmp_path_factory.mktemp("site-packages"))


@pytest.fixture(scope="module")
def site(with_reversi, tmp_path_factory):
    with closing(Processes(tmp_path_factory.mktemp("up"))) as processes:
        yield start_up(processes, env=environment(rate_limit=0) | with_reversi)


def test_its_own_tests_pass(reversi_copy, with_reversi):
    command = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload"]
    subprocess.run(command, cwd=reversi_copy, env=environment() | with_reversi, check=True)


def square(visitor, name):
    return visitor.page.get_by_role("button", name=re.compile(f"^{name},"))


def clock(visitor, color):
    return visitor.page.locator(f"[data-side={color}]").get_by_role("timer")


@pytest.mark.asyncio(loop_scope="session")
async def test_strangers_play_live_through_a_pass_and_a_reload(site, visit):
    ann = await visit("Ann", phone=True)
    await ann.card("reversi").get_by_role("button", name="5 minutes each").click()
    async with Client(site.url, name="Bob") as bob:
        await bob.request("search", game="reversi")
        gid = (await bob.next("matched"))["gid"]
        await bob.join(gid)
        await expect(ann.page.get_by_text(re.compile("^You play"))).to_be_visible()
        if await ann.page.get_by_text("You play black.", exact=True).count():
            async with first_result(ann):
                await bob.request("resign", gid=gid)
            await bob.request("restart", gid=gid)
            await ann.button("Rematch").click()
            await expect(ann.page.get_by_text("You play white.", exact=True)).to_be_visible()

        for black, white in zip(TO_A_PASS[::2], TO_A_PASS[1::2], strict=True):
            await bob.request("move", gid=gid, square=(int(black[1]) - 1) * 8 + "abcdefgh".index(black[0]))
            await expect(square(ann, white)).to_have_accessible_name(f"{white}, you can play here")
            await square(ann, white).tap()
            await expect(square(ann, white)).to_have_accessible_name(f"{white}, white, last move")
        await ann.page.reload()
        await expect(ann.page.get_by_text("Black has no move, and passes.", exact=True)).to_be_visible()
        await expect(clock(ann, "white")).to_have_text(re.compile(r"^\d:\d\d$"))
        await ann.check_sizes("reversi-live", ann.page.get_by_role("grid"), clock(ann, "white"))
        await ann.button("Resign").click()
        async with first_result(ann):
            await ann.button("Yes, resign").click()
        await expect(ann.heading("Bob wins")).to_be_visible()
    await ann.check_screen("reversi-over")


@pytest.mark.asyncio(loop_scope="session")
async def test_a_slow_game_is_played_by_keyboard_against_the_bot(visit):
    ann = await visit("Ann")
    await ann.open_options("reversi")
    await ann.dialog.get_by_label("7 days").check()
    await ann.check_screen("reversi-options")
    await ann.submit_options()
    await ann.button("Add a bot").click()
    await expect(ann.heading("Your turn")).to_be_visible()
    await expect(ann.page.locator(".to-move").get_by_role("timer")).to_have_text(
        re.compile("^(7d 0h|6d 23h)$")
    )
    discs = ann.page.locator(".square:not([data-disc=''])")
    before = await discs.count()

    await square(ann, "d3").focus()
    await ann.page.keyboard.press("ArrowRight")
    await ann.page.keyboard.press("ArrowUp")
    await expect(square(ann, "e2")).to_be_focused()
    await ann.page.keyboard.press("n")
    await ann.page.keyboard.press("Enter")
    await expect(discs).to_have_count(before + 2)
    await expect(ann.announced).to_contain_text("and turns over")
    await ann.check_screen("reversi-slow")
