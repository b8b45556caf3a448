"""A visitor who finds their way without reading a word, and proofreads each screen."""

import contextlib
import json
import os
from pathlib import Path

from playwright.async_api import expect

from tests.browser.made_up_language import MADE_UP
from tests.browser.visitor import IN_A_ROOM, SETTLE, Visitor

PROOFREADER = Path(__file__).with_name("proofreader.js")


class Reader(Visitor):
    def __init__(self, visitor, language, faults=None):
        super().__init__(visitor.page, visitor.url, visitor.theme)
        self.language = language
        self.faults = {} if faults is None else faults
        self._codes = set()

    async def start(self, path):
        chosen = json.dumps({"version": 1, "language": self.language})
        await self.page.add_init_script(f"localStorage['rumpus.preferences'] = '{chosen}'")
        await self.page.add_init_script(path=PROOFREADER)
        await self.open(path)
        return self

    def find(self, selector):
        return self.page.locator(selector).locator("visible=true").first

    async def sees(self, selector):
        await expect(self.find(selector)).to_be_visible()

    async def press(self, *selectors):
        """Each in turn. A click by script waits for no guard against early taps, and scrolls nothing."""
        for selector in selectors:
            await self.find(f"{selector}:not(:disabled)").evaluate("(control) => control.click()")

    async def do(self, *actions):
        await self.press(*(f"[data-do={action}]" for action in actions))

    async def enter(self, selector, text):
        await self.find(selector).fill(text)
        await self.find(selector).press("Enter")

    @contextlib.asynccontextmanager
    async def holding(self, selector):
        await self.find(selector).hover()
        await self.page.mouse.down()
        yield
        await self.page.mouse.up()

    async def dismiss(self):
        await self.page.keyboard.press("Escape")
        await expect(self.dialog).to_have_count(0)

    async def read(self, name, selector):
        """Waits for `selector`, and adds to `faults`. With TEST_SCREENSHOTS set, it saves a picture."""
        page = self.page
        await self.sees(selector)
        await page.evaluate("document.fonts.ready.then(() => {})")
        if room := IN_A_ROOM.search(page.url):
            self._codes |= {room[1], f"{room[1][:3]} {room[1][3:]}"}
        # In one step, so that no animation starts between the two.
        found = await page.evaluate(f"() => {{ ({SETTLE})(); return findCutOff(); }}")
        if self.language == MADE_UP:
            found += await page.evaluate("(codes) => findUnmarked(codes)", list(self._codes))
        for fault in found:
            self.faults.setdefault(fault, name)
        if folder := os.environ.get("TEST_SCREENSHOTS"):
            whole = not await self.dialog.count()
            await page.screenshot(path=Path(folder, f"{name}-{self.language}.png"), full_page=whole)
