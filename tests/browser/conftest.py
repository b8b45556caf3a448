"""Real browsers on a real stack. A console error or a Content-Security-Policy breach fails the test."""

import shutil

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from tests.browser.visitor import HOME_NETWORK_HOST, Visitor, stored_identity

PATIENCE_MS = 30_000
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
REPORT_CSP = "addEventListener('securitypolicyviolation', (e) => console.error('CSP', e.violatedDirective))"
DISABLED_FEATURES = [
    # Pages of the browser's own, loaded for each window. They cost more than most tests do.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton",
    "PreloadTopChromeWebUI,SpareRendererForSitePerProcess",
    # This replaces Playwright's list, so it repeats what keeps input reliable and Chromium off the network.
    "PaintHolding,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,LensOverlay,MediaRouter",
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,OptimizationHints,NetworkTimeServiceQuerying",
    "AimEnabled,PreconnectToSearch",
]

expect.set_options(timeout=PATIENCE_MS)


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser():
    """One for all the tests, which must therefore be marked to run on the session's event loop."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=[
                f"--host-resolver-rules=MAP {HOME_NETWORK_HOST} 127.0.0.1",
                f"--disable-features={','.join(DISABLED_FEATURES)}",
            ],
        )
        yield browser
        await browser.close()


@pytest.fixture
def site(request):
    """The stack that `visit` opens. A test file may override it."""
    return request.getfixturevalue("stack")


@pytest.fixture
def console_errors():
    """A test that causes one on purpose takes it out of this list."""
    errors = []
    yield errors
    assert not errors


@pytest_asyncio.fixture(loop_scope="session")
async def visit(site, browser, console_errors):
    """Opens a tab. A `name` makes it a returning player's; `beside` puts it in that one's browser."""

    async def visit(name=None, path="/", *, phone=False, theme="light", beside=None, url=None, **options):
        url = url or (beside or site).url
        if beside:
            context = beside.page.context
        else:
            if name:
                options["storage_state"] = _storage_of(name, url)
            # Animation costs a browser with no GPU more than all the rest.
            options.setdefault("reduced_motion", "reduce")
            context = await browser.new_context(**(PHONE if phone else DESKTOP) | options, color_scheme=theme)
            context.set_default_timeout(PATIENCE_MS)
            await context.add_init_script(REPORT_CSP)
        page = await context.new_page()
        page.on("pageerror", lambda error: console_errors.append(error.stack or error.message))
        page.on("console", lambda line: line.type == "error" and console_errors.append(line.text))
        visitor = Visitor(page, url, theme)
        if path:
            await visitor.open(path)
        return visitor

    yield visit
    for context in browser.contexts:
        await context.close()


def _storage_of(name, url):
    identity = stored_identity(name)
    return {"origins": [{"origin": url, "localStorage": [{"name": "rumpus.identity", "value": identity}]}]}
