"""Installing the page, and being notified of a turn: from the offer to the tap."""

import json
import time
from pathlib import Path

import jwt
import pytest
import pytest_asyncio
from playwright.async_api import expect

from rumpus.client import Client
from tests.browser.translated_theme import theme_with
from tests.scorekeeper.scenes import query
from tests.studio.signing import SECRET
from tests.support import postal
from tests.support.push_service import push_service
from tests.support.waiting import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")

# Chromium's own would subscribe at Google's service.
STAND_IN_SUBSCRIPTION = """{
  const json = %s;
  const unsubscribe = async () => delete localStorage.serverKey;
  const subscription = { ...json, toJSON: () => json, unsubscribe };
  PushManager.prototype.getSubscription = async () => (localStorage.serverKey ? subscription : null);
  PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
    localStorage.serverKey = applicationServerKey;
    return subscription;
  };
}"""
AS_AN_IPHONE = "delete window.PushManager; navigator.standalone = false"
SHOWN = (
    """async () => (await (await navigator.serviceWorker.ready).getNotifications()).map(({ body }) => body)"""
)
SAVED_LANGUAGE = "() => savedWording().then((wording) => wording !== ENGLISH && wording.lang)"
AWAIT_SHOWING = """() => ({
  done: new Promise((done) => {
    registration.showNotification = (...notice) => {
      delete registration.showNotification;
      const showing = registration.showNotification(...notice);
      done(showing);
      return showing;
    };
  }),
})"""
HIDE = """hidden => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""
SENTENCE = f"It is your turn in {postal.Postal.spec.title}."
GERMAN = {
    "de.po": {"Your turn": "Du bist dran", "It is your turn in {game}.": "In {game} bist du dran."},
    # Its title runs from right to left.
    "postal/de.po": {postal.Postal.spec.title: "שח"},
}


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def site(make_module_stack, tmp_path_factory):
    async with push_service() as service:
        stack = make_module_stack(
            gateways=0,
            matchmakers=0,
            workers=(),
            game_files=postal.__file__,
            partitions=1,
            title="The Club",
            jwt_secret=SECRET,
            push_services=service.url,
            theme=theme_with(tmp_path_factory.mktemp("theme"), GERMAN),
        )
        stack.add_scorekeeper()
        stack.service = service
        yield stack.populate(workers=["postal"])


async def seated(site, visit, script, fragment=""):
    """A browser that has just sat down in a slow room, and its opponent, whom the caller closes."""
    await (opponent := Client(site.url)).connect()
    await opponent.join((await opponent.request("newgame", game="postal"))["gid"])
    ann = await visit("Ann", None, phone=True, permissions=["notifications"])
    await ann.page.context.add_init_script(script)
    await ann.open(f"/r/{opponent.gid}{fragment}")
    await ann.in_room()
    return ann, opponent


def subscribers(site, browser):
    endpoint = browser.subscription["endpoint"]
    return query(site.database.url, f"SELECT uid FROM subscriptions WHERE endpoint = '{endpoint}'")


async def shows(ann, *sentences):
    async def is_so():
        return await ann.page.evaluate(SHOWN) == list(sentences)

    await eventually(is_so, f"the notifications to be {sentences}")


async def pusher(site, page):
    """Gives a function that hands a notice to the page's service worker, as a push service would."""
    tools = await page.context.new_cdp_session(page)
    registrations = []
    tools.on(
        "ServiceWorker.workerRegistrationUpdated", lambda event: registrations.extend(event["registrations"])
    )
    await tools.send("ServiceWorker.enable")
    await eventually(lambda: registrations, "the worker's id")
    to = {"origin": site.url, "registrationId": registrations[0]["registrationId"]}

    async def push(notice):
        showing = await page.context.service_workers[-1].evaluate_handle(AWAIT_SHOWING)
        await tools.send("ServiceWorker.deliverPushMessage", to | {"data": json.dumps(notice)})
        # Chromium forgets a notification if it is asked for the list while that one is on its way.
        await showing.evaluate("(showing) => showing.done")

    return push


async def has_saved_words(page, language):
    """Until then a notification has the worker's own wording."""

    async def is_so():
        return await page.context.service_workers[-1].evaluate(SAVED_LANGUAGE) == language

    await eventually(is_so, "the page to save the words")


async def test_from_the_offer_to_the_tap(site, visit):
    browser = site.service.browser()
    ann, bob = await seated(site, visit, STAND_IN_SUBSCRIPTION % json.dumps(browser.subscription))
    page, uid = ann.page, await ann.uid()
    tools = await page.context.new_cdp_session(page)
    manifest = await tools.send("Page.getAppManifest")
    assert (manifest["errors"], json.loads(manifest["data"])["name"]) == ([], "The Club")
    hindrances = (await tools.send("Page.getInstallabilityErrors"))["installabilityErrors"]
    assert {each["errorId"] for each in hindrances} <= {"in-incognito"}

    await expect(ann.button("Notify me")).to_be_visible()
    await ann.check_screen("notifications-offer")
    await ann.button("Notify me").press("Enter")
    await expect(ann.notice).to_contain_text("You will be notified")
    assert subscribers(site, browser) == [uid]
    sample = {"version": 1, "uid": uid, "guest": True, "key": await page.evaluate("localStorage.serverKey")}
    assert json.loads(await page.evaluate("localStorage['rumpus.subscriber']")) == sample

    # The next visit mends a subscription that the server has lost.
    query(site.database.url, "DELETE FROM subscriptions")
    await ann.open("/")
    await eventually(lambda: subscribers(site, browser), "the page to send it again")

    await bob.request("pass", gid=bob.gid, to=[uid])
    await eventually(lambda: browser.posts, "a notice")
    notice = browser.notices(await page.evaluate("localStorage.serverKey"))[0]
    await has_saved_words(page, "en")
    push = await pusher(site, page)
    await push(notice)
    await shows(ann, SENTENCE)

    # No test can tap a notification. Without a tap, the worker may not focus a tab or open one.
    worker = page.context.service_workers[-1]

    async def tapped():
        await worker.evaluate("gid => openRoom(gid).catch(() => {})", bob.gid)
        return page.url.endswith(bob.gid)

    await eventually(tapped, "the tab to go to the room")
    await ann.in_room()
    await shows(ann)
    await expect(ann.button("Notify me")).to_be_hidden()

    # A hidden tab is still in the room, but its player is not looking.
    posted = len(browser.posts)
    await page.evaluate(HIDE, True)
    for waited_for in [], [uid]:
        await bob.request("pass", gid=bob.gid, to=waited_for)
    await eventually(lambda: len(browser.posts) > posted, "another notice")
    await push(notice)
    await shows(ann, SENTENCE)
    await page.evaluate(HIDE, False)
    await shows(ann)

    second = await visit(beside=ann, path=f"/r/{bob.gid}")
    await second.button("Play as a second player").press("Enter")
    await second.give_name("Cat")
    await second.in_room()
    await second.page.locator("#me").click()
    await expect(second.dialog.get_by_label("Play a sound")).to_be_visible()
    await expect(second.dialog.get_by_label("Notify me")).to_be_hidden()
    assert subscribers(site, browser) == [uid]

    await page.locator("#me").click()
    await ann.dialog.get_by_label("Notify me").uncheck()
    await eventually(lambda: not subscribers(site, browser), "the subscription to end")
    await bob.close()


async def test_a_notice_follows_the_language_and_needs_no_network(site, visit, console_errors):
    script = STAND_IN_SUBSCRIPTION % json.dumps(site.service.browser().subscription)
    ann, bob = await seated(site, visit, script)
    page = ann.page
    await ann.button("Notify me").press("Enter")
    await expect(ann.notice).to_contain_text("You will be notified")
    await page.locator("#me").click()
    await page.get_by_label("Language").select_option("de")
    await ann.button("Save").click()
    await expect(page.locator("html")).to_have_attribute("lang", "de")
    await ann.in_room()
    await has_saved_words(page, "de")
    # A page without our script. A browser asks for the icon that such a page does not name.
    await page.context.route("**/favicon.ico", lambda route: route.fulfill(status=204))
    await ann.open("/healthz")
    await page.context.set_offline(True)

    push = await pusher(site, page)
    notice = {"gid": bob.gid, "game": "postal", "title": postal.Postal.spec.title}
    await push(notice)
    await shows(ann, "In \u2068שח\u2069 bist du dran.")
    assert await page.evaluate(SHOWN.replace("body", "title")) == ["Du bist dran"]
    await push(notice | {"game": "newer", "title": "$& Go"})
    await shows(ann, "In \u2068$& Go\u2069 bist du dran.")
    save = "async (text) => (await caches.open('rumpus')).put('/notification-wording', new Response(text))"
    await page.evaluate(save, Path(__file__).with_name("notification-wording-v1.json").read_text("utf-8"))
    await push(notice)
    await shows(ann, "À toi de jouer aux échecs.")
    await page.evaluate("caches.delete('rumpus')")
    await push(notice | {"title": "Go"})
    await shows(ann, "It is your turn in \u2068Go\u2069.")
    await bob.close()
    # The browser asks for icons.
    console_errors[:] = [error for error in console_errors if "ERR_INTERNET_DISCONNECTED" not in error]


async def test_signing_out_ends_the_browsers_subscription(site, visit):
    script = STAND_IN_SUBSCRIPTION % json.dumps(site.service.browser().subscription)
    token = jwt.encode({"sub": "ann", "name": "Ann", "exp": time.time() + 3600}, SECRET)
    ann, bob = await seated(site, visit, script, f"#jwt={token}")
    await ann.button("Notify me").press("Enter")
    await expect(ann.notice).to_contain_text("You will be notified")
    await ann.page.locator("#me").click()
    await ann.button("Sign out").click()

    async def has_ended():
        return not await ann.page.evaluate("localStorage.serverKey")

    await eventually(has_ended, "the browser to unsubscribe")
    await bob.close()


async def test_an_iphone_is_told_once_to_use_its_home_screen(site, visit):
    ann, bob = await seated(site, visit, AS_AN_IPHONE)
    hint = ann.page.get_by_text("Add to Home Screen")
    await expect(hint).to_be_visible()
    await ann.button("OK").press("Enter")
    sample = {"version": 1, "uids": [await ann.uid()]}
    assert json.loads(await ann.page.evaluate("localStorage['rumpus.askedToNotify']")) == sample
    await ann.page.reload()
    await ann.in_room()
    await expect(hint).to_be_hidden()
    await bob.close()
