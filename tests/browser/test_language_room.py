"""A room in another language: names inside sentences, a game that lacks the language, and the invitation."""

import re

import pytest
from playwright.async_api import expect

from rumpus.client import Client
from tests.browser.visitor import LAY_OUT
from tests.languages.po import write_po

pytestmark = pytest.mark.asyncio(loop_scope="session")

# No game of ours is in Urdu, which is written from right to left.
URDU = {
    "{name} is here.": "{name} یہاں ہے۔",
    "Bot {number}": "روبوٹ {number}",
    "Nothing has been said yet.": "ابھی کچھ نہیں کہا گیا۔",
    "This room is locked.": "یہ کمرہ مقفل ہے۔",
}
LEFT_EDGES = """(element, pieces) => pieces.map((piece) => {
  const node = element.firstChild;
  const range = new Range();
  range.setStart(node, node.data.indexOf(piece));
  range.setEnd(node, node.data.indexOf(piece) + piece.length);
  return range.getBoundingClientRect().left;
})"""

# A notice goes by itself, so it is measured as it comes: is each word inside every box that could clip it?
WATCH_NOTICE = """(words) => {
  const notice = document.querySelector("#notice");
  const shows = (word) => {
    const walker = document.createTreeWalker(notice, NodeFilter.SHOW_TEXT);
    while (walker.nextNode() && !walker.currentNode.data.includes(word));
    const node = walker.currentNode;
    const range = new Range();
    range.setStart(node, node.data.indexOf(word));
    range.setEnd(node, node.data.indexOf(word) + word.length);
    const { left, right } = range.getBoundingClientRect();
    return [node.parentElement, notice].map((each) => each.getBoundingClientRect())
      .every((box) => box.left - 1 <= left && right <= box.right + 1);
  };
  window.shown = new Promise((resolve) => new MutationObserver((_, observer) => {
    if (!words.every((word) => notice.textContent.includes(word))) return;
    for (const animation of notice.getAnimations()) animation.finish();
    resolve(words.filter(shows));
    observer.disconnect();
  }).observe(notice, { childList: true }));
}"""


@pytest.fixture(scope="module")
def site(make_module_stack, tmp_path_factory):
    theme = tmp_path_factory.mktemp("theme")
    write_po(theme / "locales/ur.po", URDU)
    return make_module_stack(workers=["tictactoe", "impostor"], matchmakers=0, theme=theme)


async def assert_left_to_right(locator, *pieces):
    """The pieces of its text are drawn in that order."""
    edges = await locator.evaluate(LEFT_EDGES, pieces)
    assert edges == sorted(edges), dict(zip(pieces, edges, strict=True))


async def test_a_name_stays_text_and_does_not_reorder_what_is_around_it(visit, site):
    ann = await visit("Ann")
    gid = await ann.new_game("impostor")
    zara = await visit("Zara", f"/r/{gid}", locale="ur")
    await zara.in_room()

    async with Client(site.url, name="سلمى") as salma, Client(site.url, name="Sam سام") as sam:
        await salma.join(gid)
        await sam.join(gid)
        await salma.request("setname", name="Sam سام")
        await assert_left_to_right(ann.page.locator(".player bdi", has_text="2"), "Sam", "سام", "2")

        await salma.request("setname", name="سلمى!")
        await ann.choose_for("سلمى!", "Ban from the room")
        await assert_left_to_right(ann.dialog.get_by_role("heading"), "Ban", "!", "سلمى", "?")
        await ann.button("Cancel").click()

    async with Client(site.url, name="Bob!") as bob:
        await bob.join(gid)
        await assert_left_to_right(zara.announced.get_by_text("Bob!").first, "یہاں", "Bob", "!")

    async with Client(site.url, name="الصقر الشجاع") as falcon:
        await falcon.join(gid)
        await expect(ann.player("الصقر الشجاع").locator(".avatar")).to_have_text("ص")

        # With the chat out of sight, a line that runs against the page loses its end and keeps its start.
        for reader, text in (
            (ann, "أنا متأكد أن الدخيل هو يورغ لأنه لم يقل شيئا مفيدا"),
            (zara, "Surely the impostor is the one who has said nothing useful"),
        ):
            await expect(reader.page.locator(".impostor .screen:visible")).to_contain_text("الصقر")
            await reader.page.set_viewport_size({"width": 320, "height": 568})
            await reader.page.evaluate(LAY_OUT)
            first, *_, last = text.split()
            await reader.page.evaluate(WATCH_NOTICE, ["الصقر", first, last])
            await falcon.request("chat", gid=gid, text=text)
            assert await reader.page.evaluate("shown") == ["الصقر", first]

    async with Client(site.url, name="<b>{name}$&") as odd:
        await odd.join(gid)
        await expect(ann.announced).to_contain_text("<b>{name}$& is here.")
        await expect(zara.announced).to_contain_text("\u2068<b>{name}$&\u2069 یہاں ہے۔")


async def test_a_game_that_lacks_the_language_keeps_its_own_and_the_room_is_translated(visit, site):
    zara = await visit("Zara", locale="ur", phone=True)
    gid = await zara.new_game("impostor")
    for selector, language, direction in (".stage", "en", "ltr"), (".stage .invitation", "ur", "rtl"):
        await expect(zara.page.locator(selector)).to_have_attribute("lang", language)
        await expect(zara.page.locator(selector)).to_have_css("direction", direction)
    await zara.page.evaluate("""async () => {
      (await import("/static/kit.js")).confirmAction({ heading: "Fold?", message: "", confirm: "" });
    }""")
    await assert_left_to_right(zara.dialog.get_by_role("heading"), "Fold", "?")
    await zara.page.keyboard.press("Escape")
    empty_chat = "lines => getComputedStyle(lines, '::before').content"
    assert await zara.page.get_by_role("log").evaluate(empty_chat) == '"ابھی کچھ نہیں کہا گیا۔"'

    await zara.choose("Lock the room")
    await expect(zara.page.get_by_text("Locked", exact=True)).to_be_visible()
    late = await visit("Bot 7", f"/r/{gid}", locale="ur")
    await expect(late.page.get_by_text("یہ کمرہ مقفل ہے۔")).to_be_visible()

    await late.open("/")
    await late.new_game("tictactoe")
    await late.button("Add a bot").click()
    await expect(late.page.locator(".player bdi")).to_have_text(["Bot 7", "روبوٹ 1"])


async def test_an_invitation_names_the_inviters_language_for_its_preview_alone(visit, site):
    zara = await visit("Zara", locale="ur")
    gid = await zara.new_game("tictactoe")
    link = zara.page.locator(".waiting .url input")
    await expect(link).to_have_value(re.compile(rf"/r/{gid}\?preview=ur$"))
    assert re.fullmatch(rf"/r/{gid}#link=[^?]+", await zara.device_link())

    tv = await visit(None, f"/r/{gid}?tv&preview=ur")
    await expect(tv.page.locator(".waiting .url input")).to_have_value(re.compile(f"/r/{gid}$"))
    assert tv.page.url == f"{site.url}/r/{gid}?tv"
    await expect(tv.page.locator("html")).to_have_attribute("lang", "en")

    bob = await visit("Bob")
    await bob.page.get_by_label("code").fill(await link.input_value())
    await bob.page.keyboard.press("Enter")
    await bob.in_room()
    assert bob.page.url == f"{site.url}/r/{gid}"
