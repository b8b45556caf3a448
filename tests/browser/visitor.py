"""One person's browser tab, and what they can do in the shell."""

import asyncio
import contextlib
import json
import os
import re
from pathlib import Path

from playwright.async_api import expect

from tests.support.programs import ROOT

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
IN_A_ROOM = re.compile(r"/r/(\w+)")
SIZES = [(320, 568), (390, 844), (844, 390), (1920, 1080)]
HOME_NETWORK_HOST = "party.test"
"""The browser takes it to this machine, but unlike localhost it is not a secure context."""

# Colours are judged, and pictures taken, as they are once everything has stopped moving.
SETTLE = """() => {
  for (const animation of document.getAnimations()) {
    if (animation.effect.getComputedTiming().endTime < Infinity) animation.finish();
  }
}"""
LAY_OUT = """async () => {
  for (const frame of [1, 2]) await new Promise(requestAnimationFrame);
  scrollTo(0, 0);
}"""
# In one step, since a notice goes by itself.
UNDER_A_NOTICE = f"""async (text) => {{
  const {{ notice }} = await import("/static/js/messages.js");
  scrollTo(0, 0);
  notice(text);
  ({SETTLE})();
  const {{ left, top, bottom }} = document.querySelector("#notice").getBoundingClientRect();
  const hidden = [...document.querySelectorAll("a, button")].filter((control) => {{
    const box = control.getBoundingClientRect();
    return box.top < bottom && box.bottom > top;
  }});
  const takesTaps = document.elementFromPoint(left + 20, top + 20).closest(".messages") !== null;
  return {{ hidden: hidden.map((control) => control.outerHTML), takesTaps }};
}}"""
SERIOUS_VIOLATIONS = """async (options) =>
  (await axe.run({...options, resultTypes: ["violations"], preload: false}))
  .violations.filter(({impact}) => impact === "serious" || impact === "critical")
  .map(({id, nodes}) => [id, nodes.map(({html, failureSummary}) => [html, failureSummary])])"""


def stored_identity(name):
    """What a returning player's browser keeps."""
    return json.dumps({"version": 1, "uid": "", "name": name, "token": "", "introduced": True})


class Visitor:
    def __init__(self, page, url, theme):
        self.page = page
        self.url = url
        self.theme = theme

    @property
    def gid(self):
        return IN_A_ROOM.search(self.page.url)[1]

    @property
    def notice(self):
        return self.page.locator("#notice")

    @property
    def announced(self):
        return self.page.locator("#announcer")

    @property
    def dialog(self):
        return self.page.get_by_role("dialog")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def heading(self, name):
        return self.page.get_by_role("heading", name=name, exact=True)

    def card(self, game):
        return self.page.locator(f"[data-card={game}]")

    async def pick_slow_mode(self, game, title):
        await self.card(game).get_by_role("button", name="Play over days").click()
        await self.dialog.get_by_role("button", name=title, exact=True).click()

    def player(self, name):
        """A row of the player list."""
        return self.page.locator(".players .player").filter(has=self.page.get_by_text(name, exact=True))

    async def open(self, path):
        await self.page.goto(self.url + path)

    @contextlib.asynccontextmanager
    async def frozen(self):
        """Stops the page's scripts and timers and leaves its socket open, as locking a phone does.

        The page wakes when the block ends, and then hears all that was sent to it. Do not touch it meanwhile.
        """
        debugger = await self.page.context.new_cdp_session(self.page)
        paused = asyncio.Event()
        debugger.on("Debugger.paused", lambda _: paused.set())
        await debugger.send("Debugger.enable")
        stopped = asyncio.create_task(debugger.send("Runtime.evaluate", {"expression": "debugger"}))
        await paused.wait()
        try:
            yield
        finally:
            await debugger.send("Debugger.resume")
            await stopped
            await debugger.detach()

    async def in_room(self):
        """Waits until the page shows a room, and returns its code."""
        await expect(self.page.locator(".room-bar")).to_be_visible()
        return self.gid

    async def uid(self):
        await expect(self.page.locator("#me")).to_be_visible()
        return await self.page.evaluate("JSON.parse(localStorage['rumpus.identity']).uid")

    async def open_options(self, game):
        await self.card(game).locator("[data-do=new]").click()

    async def submit_options(self):
        await self.button("Create the room").click()
        return await self.in_room()

    async def new_game(self, game):
        """With the options as they stand, if the game asks for any."""
        await self.open_options(game)
        submit = self.button("Create the room")
        await expect(submit.or_(self.page.locator(".room-bar"))).to_be_visible()
        return await (self.submit_options() if await submit.is_visible() else self.in_room())

    async def search(self, game):
        await self.card(game).get_by_role("button", name="Quick play").click()

    async def give_name(self, name):
        await self.page.get_by_label("Your name").fill(name)
        await self.page.keyboard.press("Enter")

    async def rename(self, name):
        await self.page.locator("#me").click()
        await self.give_name(name)
        await expect(self.dialog).to_be_hidden()

    async def choose_language(self, language):
        await self.page.locator("#me").click()
        await self.page.locator("[name=language]").select_option(language)
        await self.page.keyboard.press("Escape")
        await expect(self.page.locator("html")).to_have_attribute("lang", language)

    async def say(self, text):
        await self.page.get_by_label("Message").fill(text)
        await self.page.keyboard.press("Enter")

    async def choose(self, item):
        """From the room's menu."""
        await self.button("Room menu").click()
        await self.dialog.get_by_text(item).click()

    async def choose_for(self, name, item):
        """From a player's menu."""
        await self.player(name).get_by_role("button").click()
        await self.dialog.get_by_text(item).click()

    async def device_link(self):
        """The path of a fresh "use another device" link."""
        await self.choose("Use another device")
        link = self.dialog.get_by_label("Link", exact=True)
        await expect(link).to_have_value(re.compile("#link="))
        return re.search(r"/r/.*", await link.input_value())[0]

    async def check_sizes(self, name, *essentials):
        """At each size, what matters now is in view without scrolling."""
        page, own = self.page, self.page.viewport_size
        await expect(essentials[0]).to_be_visible()
        for width, height in SIZES:
            await page.set_viewport_size({"width": width, "height": height})
            await page.evaluate(LAY_OUT)
            if folder := os.environ.get("TEST_SCREENSHOTS"):
                await page.screenshot(path=Path(folder, f"{name}-{width}x{height}.png"))
            assert await page.evaluate("document.documentElement.scrollWidth") <= width, f"{name} at {width}"
            for essential in essentials:
                box = await essential.bounding_box()
                assert box["y"] >= 0 and box["y"] + box["height"] <= height + 1, (
                    f"{name} at {width}: {essential}"
                )
        await page.set_viewport_size(own)
        await self.check_screen(name)

    async def check_notice(self):
        """With the page at its top, a notice of two lines hides no button or link, and takes no tap."""
        found = await self.page.evaluate(UNDER_A_NOTICE, "A notice that is too long for a single line.")
        assert found == {"hidden": [], "takesTaps": False}, found

    async def check_screen(self, name):
        """Fails on sideways scrolling, or on a serious accessibility violation in either theme.

        With TEST_SCREENSHOTS set to a folder, it also saves pictures there.
        """
        page = self.page
        if not await page.evaluate("'axe' in window"):
            await page.evaluate(AXE.read_text() + ";null")
        other_theme = "dark" if self.theme == "light" else "light"
        # Only colours differ between the themes.
        for theme, options in (other_theme, {"runOnly": ["color-contrast"]}), (self.theme, {}):
            await page.emulate_media(color_scheme=theme)
            await page.evaluate(SETTLE)
            if folder := os.environ.get("TEST_SCREENSHOTS"):
                path = Path(folder, f"{name}-{page.viewport_size['width']}-{theme}.png")
                await page.screenshot(path=path, full_page=True, caret="initial")
            violations = await page.evaluate(SERIOUS_VIOLATIONS, options)
            assert not violations, f"{name}, {theme}: {json.dumps(violations, indent=1)}"
        width = await page.evaluate("document.documentElement.scrollWidth")
        assert width <= page.viewport_size["width"], f"{name} scrolls sideways"
        spills = "dialogs => dialogs.some((dialog) => dialog.scrollWidth > dialog.clientWidth)"
        assert not await self.dialog.evaluate_all(spills), f"the dialog of {name} scrolls sideways"
