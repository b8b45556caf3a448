"""Choosing a language reloads the page, which must cost the player nothing."""

import json
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from playwright.async_api import expect

from rumpus.client import Client

pytestmark = pytest.mark.asyncio(loop_scope="session")

STORED = "JSON.stringify([{...sessionStorage}, {...localStorage}])"


@pytest.fixture(scope="module")
def site(make_module_stack):
    market = json.dumps([str(Path(__file__).with_name("market.py"))])
    return make_module_stack(workers=["impostor", "market", "tictactoe"], game_files=market, rate_limit=0)


async def catch(ann, master, others):
    """Deals until Ann is the impostor, and has her caught."""
    while True:
        await master.request("newround", gid=ann.gid)
        if all([(await each.next("word"))["word"] for each in others]):
            break
    for each in others:
        await each.request("vote", gid=ann.gid, target=await ann.uid())
    await master.request("reveal", gid=ann.gid)


async def test_the_chat_and_what_is_half_typed_outlast_that_reload_alone(visit, site):
    async with AsyncExitStack() as cleanup:
        mia, bob, cy, dee = [
            await cleanup.enter_async_context(Client(site.url, name=name))
            for name in ("Mia", "Bob", "Cy", "Dee")
        ]
        gid = (await mia.request("newgame", game="impostor", properties={"blank": True}))["gid"]
        for each in mia, bob, cy:
            await each.join(gid)
        ann = await visit("Ann", f"/r/{gid}")
        page = ann.page
        await ann.in_room()
        await dee.join(gid, watch=True)
        await dee.request("chat", gid=gid, text="Psst")
        await expect(page.get_by_role("log")).to_contain_text("Psst")
        await ann.choose_for("Dee", "Mute their chat")
        await dee.request("leave", gid=gid)
        await bob.request("chat", gid=gid, text="<b>Hello</b>")
        await expect(page.get_by_role("log")).to_contain_text("Hello")
        await ann.say("Someone")
        await catch(ann, mia, [bob, cy])
        guess, message = page.locator("[data-screen=guess] input"), page.locator(".chat input")
        await guess.fill("Samov")
        await message.fill("Wait a mo")
        lines, said = page.locator(".chat .line:visible"), ["Bob <b>Hello</b>", "Ann Someone"]
        await expect(lines).to_have_text(said)

        for language in "de", "fr":
            await ann.choose_language(language)
            await expect(lines).to_have_text(said)
            await expect(guess).to_have_value("Samov")
            await expect(message).to_have_value("Wait a mo")
            assert "Hello" not in await page.evaluate(STORED)
        await page.locator("[data-do=unmute]", has_text="Dee").click()
        await expect(lines).to_have_text(["Dee Psst", *said])

        await page.reload()
        await expect(guess).to_be_visible()
        await expect(lines).to_have_count(0)
        await expect(message).to_have_value("")


async def test_so_do_a_code_a_name_and_a_form_of_the_default_page(visit):
    ann = await visit()
    page = ann.page
    await page.locator("[name=code]").fill("KQ7")
    await ann.choose_language("de")
    await expect(page.locator("[name=code]")).to_have_value("KQ7")

    bob = await visit("Bob")
    gid = await bob.new_game("market")
    await bob.page.get_by_label("Price").fill("7")
    await bob.page.get_by_label("In cash").check()
    await bob.choose_language("de")
    await expect(bob.page.get_by_label("Price")).to_have_value("7")
    await expect(bob.page.get_by_label("In cash")).to_be_checked()

    await ann.open(f"/r/{gid}")
    await page.locator("#main [name=name]").fill("An")
    await ann.choose_language("fr")
    await expect(page.locator("#main [name=name]")).to_have_value("An")


async def test_a_search_goes_on_unless_it_was_cancelled(visit):
    ann, bob = await visit("Ann"), await visit("Bob")
    panel = ann.page.locator(".search")
    await ann.search("tictactoe")
    await panel.locator("[data-do=cancel]").click()
    await ann.choose_language("de")
    await expect(ann.card("tictactoe")).to_be_visible()
    await expect(panel).to_have_count(0)

    await bob.search("tictactoe")
    await expect(bob.page.locator(".search")).to_be_visible()
    await bob.choose_language("fr")
    await expect(bob.page.locator(".search")).to_be_visible()
    await ann.choose_language("en")
    await ann.search("tictactoe")
    await expect(bob.page.locator(".room-bar")).to_be_visible()


async def test_an_entry_is_dropped_if_its_field_now_asks_for_something_else(visit):
    ann = await visit("Ann", None)
    entry = {"layout": '[1,[["text",""]]]', "entries": [{"value": "kept"}]}
    stored = json.dumps({"version": 1, "values": {"same": entry, "moved on": entry}})
    await ann.page.add_init_script(f"sessionStorage['rumpus.carried'] = {json.dumps(stored)}")
    await ann.open("/")
    values = await ann.page.evaluate(
        """async () => {
          const { carryFields } = await import("/static/js/carry-over.js");
          return Object.entries({ same: 1, "moved on": 2 }).map(([key, round]) => {
            const form = Object.assign(document.createElement("form"), { innerHTML: "<input>" });
            carryFields(key, form, new AbortController().signal, () => round);
            return form[0].value;
          });
        }"""
    )
    assert values == ["kept", ""]


async def test_a_password_is_never_stored(visit):
    ann = await visit("Ann")
    await ann.uid()
    await ann.page.evaluate(
        """async () => {
          const { carryFields } = await import("/static/js/carry-over.js");
          const form = document.body.appendChild(document.createElement("form"));
          form.innerHTML = "<input id=user><input id=secret type=password>";
          carryFields("form", form, new AbortController().signal);
        }"""
    )
    await ann.page.locator("#user").fill("annie")
    await ann.page.locator("#secret").fill("swordfish")
    await ann.page.evaluate("import('/static/js/carry-over.js').then((each) => each.packForReload())")
    stored = await ann.page.evaluate(STORED)
    assert "annie" in stored and "swordfish" not in stored
