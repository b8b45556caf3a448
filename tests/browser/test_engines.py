"""Each game's main journey, with a reconnection, in Firefox and WebKit. The other players are bots."""

import asyncio
import os
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from selenium.common import WebDriverException
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from xvfbwrapper import Xvfb

from rumpus.client import Client
from tests.browser.engines import firefox, webkit
from tests.browser.visitor import stored_identity
from tests.support.programs import program
from tests.support.waiting import PATIENCE

pytestmark = pytest.mark.slow


class Page:
    """Every method blocks a thread of its own, so that the bots play on."""

    def __init__(self, driver, stack):
        self.driver, self.stack = driver, stack

    async def do(self, action):
        """Until it succeeds and gives something true."""
        return await asyncio.to_thread(
            WebDriverWait(self.driver, PATIENCE, 0.1, [WebDriverException]).until, action
        )

    async def open(self):
        await asyncio.to_thread(self.driver.get, self.stack.url)

    async def open_as(self, name):
        """As a returning player, whatever an earlier test has left in this browser."""
        await asyncio.to_thread(self.driver.get, f"{self.stack.url}/healthz")
        identity = stored_identity(name)
        self.driver.execute_script("localStorage.setItem('rumpus.identity', arguments[0])", identity)
        await self.open()

    def find(self, selector, text=""):
        found = self.driver.find_elements(By.CSS_SELECTOR, selector)
        # WebKit's driver gives no `text` for an element that hides its overflow.
        return next(
            (each for each in found if each.is_displayed() and text in each.get_property("innerText")), None
        )

    async def see(self, selector, text=""):
        return await self.do(lambda _: self.find(selector, text))

    async def click(self, selector, text=""):
        await self.do(lambda _: (element := self.find(selector, text)) and (element.click() or True))

    async def room(self):
        await self.see(".room-bar")
        return self.driver.current_url.rpartition("/")[2]

    async def reconnect(self):
        self.stack.gateways[0].kill()
        await self.see("#outage", "Reconnecting")
        await asyncio.to_thread(self.stack.gateways[0].start)
        await self.do(lambda _: not self.find("#outage", "Reconnecting"))

    def picture(self, name):
        if folder := os.environ.get("TEST_SCREENSHOTS"):
            self.driver.save_screenshot(str(Path(folder, f"{self.driver.name}-{name}.png")))


@pytest.fixture(scope="module")
def site(make_module_stack):
    return make_module_stack(workers=["tictactoe", "minesweeper", "impostor"], matchmakers=0, rate_limit=0)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(firefox, id="firefox", marks=pytest.mark.needs("firefox")),
        pytest.param(webkit, id="webkit", marks=pytest.mark.needs("webkit")),
    ],
)
def page(request, site):
    program("Xvfb")
    env = dict(os.environ)
    with Xvfb(1280, 900, environ=env), request.param(env) as driver:
        driver.set_window_size(1200, 850)
        yield Page(driver, site)


@pytest.fixture
async def bot(site):
    async with AsyncExitStack() as cleanup:

        async def join(gid):
            client = await cleanup.enter_async_context(Client(site.url))
            await client.join(gid)
            return client

        yield join


async def test_impostor(page, bot):
    await page.open()
    await page.click("[data-card=impostor] [data-do=new]")
    await page.click("button", "Create the room")
    (await page.see("input[name=name]")).send_keys("Hope")
    await page.click("button", "Open the room")
    gid = await page.room()
    others = [await bot(gid), await bot(gid)]
    await page.click("[data-do=playing]")
    await page.see("[data-do=playing][aria-pressed=true]")
    await page.click("button", "Deal the words")
    await page.see(".word-card")
    await page.reconnect()
    for voter, target in others, others[::-1]:
        await voter.request("vote", gid=gid, target=target.uid)
    await page.click("[data-do=vote]")
    await page.see("h2", "was the impostor")
    page.picture("impostor")


async def test_tictactoe(page, bot):
    await page.open()
    await page.click("[data-card=tictactoe] [data-do=new]")
    other = await bot(await page.room())
    for cell in range(3):
        await page.see("h2", "Your turn")
        await page.click(f".cell:nth-of-type({cell + 1})")
        await other.next("moved", lastMove=cell)
        if cell == 0:
            await page.reconnect()
        if cell < 2:
            await other.request("move", gid=other.gid, cell=3 + cell)
    await page.see("h2", "You win")
    page.picture("tictactoe")


async def test_minesweeper(page, site):
    async with Client(site.url) as other:
        board = {"xCount": 9, "yCount": 9, "mineCount": 80}
        await other.join((await other.request("newgame", game="minesweeper", properties=board))["gid"])
        await page.open_as("Hope")
        (await page.see("input[name=code]")).send_keys(other.gid.lower())
        await page.click("button", "Join")
        await page.see("[data-slot=minesLeft]", "80")
        await other.request("check", gid=other.gid, coordinates={"x": 0, "y": 0}, checkState=True)
        await page.reconnect()
        await page.see("[data-slot=minesLeft]", "79")
        ActionChains(page.driver).click(await page.see(".mines-sheet")).perform()
        await page.see("h2", "Board cleared!")
        page.picture("minesweeper")
