"""`rumpus dev`, as an author uses it."""

import re
import shutil
from contextlib import closing

import httpx
import psutil
import pytest
from playwright.async_api import expect

from rumpus.client import Client, Refused
from tests.devkit.dev import edit, run_test, start_dev
from tests.support.ports import free_port
from tests.support.processes import Processes
from tests.support.programs import ROOT
from tests.support.waiting import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.fixture(scope="module")
def site(new_game, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dev")
    with closing(Processes(folder)) as processes:
        dev = start_dev(processes, project := shutil.copytree(new_game, folder / "project"))
        dev.project = project
        yield dev


async def test_nothing_hidden_is_served(new_game, processes, tmp_path):
    project = shutil.copytree(new_game, tmp_path / "project")
    (project / "push_your_luck" / "web" / ".env").write_text("KEY=secret")
    async with httpx.AsyncClient(base_url=start_dev(processes, project).url) as web:
        [game] = re.findall(r'name="(.+?)"', (project / "push_your_luck" / "game.py").read_text())
        statuses = [(await web.get(f"/games/{game}/{name}")).status_code for name in ("game.js", ".env")]
    assert statuses == [200, 404]


async def test_a_seat_keeps_its_own_language_when_a_translation_is_saved(
    new_game, processes, tmp_path, visit
):
    project = shutil.copytree(new_game, tmp_path / "project")
    page = (await visit(path=None)).page
    await page.set_viewport_size({"width": 1600, "height": 900})
    await page.goto(start_dev(processes, project).url)
    ann, bob = (page.frame_locator(f"iframe[title={name}]") for name in ("Ann", "Bob"))
    await bob.locator("[data-do=menu]").click()
    await bob.locator("dialog [data-do=options]").click()
    await bob.get_by_label("Language").select_option("de")
    await bob.get_by_role("button", name="Save").click()
    await expect(bob.locator(".stage")).to_contain_text("Würfeln")

    edit(project / "push_your_luck" / "locales" / "de.po", "Topf: {pot}", "Topf: {Pot}")
    await expect(page.locator(".problem-text")).to_contain_text("the translation lacks {pot}")
    edit(project / "push_your_luck" / "locales" / "de.po", "Topf: {Pot}", "Topf: {pot}")
    edit(project / "push_your_luck" / "locales" / "de.po", '"Würfeln"', '"Werfen"')
    await expect(bob.locator(".stage")).to_contain_text("Werfen")
    await expect(ann.locator(".stage")).to_contain_text("Roll")
    await page.close()


async def test_an_author_plays_edits_steps_back_and_keeps_the_moves(site, visit):
    rules = site.project / "push_your_luck" / "game.py"
    author = await visit(path=None)
    page = author.page
    await page.set_viewport_size({"width": 1600, "height": 900})
    await author.open("/")
    await expect(page.locator("iframe")).to_have_count(5)
    await page.get_by_label("Seats").fill("2")
    await author.button("New table").click()
    await expect(page.locator("iframe")).to_have_count(3)
    ann, bob, spectator = (
        page.frame_locator(f"iframe[title={name}]") for name in ("Ann", "Bob", "Spectator")
    )
    trouble, moves = page.get_by_role("alert"), page.locator(".moves li")
    await expect(bob.locator(".players")).to_contain_text("Ann")
    await ann.get_by_role("button", name="Start the game").click()
    await expect(spectator.locator(".stage h2")).to_contain_text("'s turn")
    first = ann if "Ann" in await spectator.locator(".stage h2").text_content() else bob

    edit(rules, "randint(1, 6)", "randint(4, 4) +")
    await expect(trouble).to_contain_text(re.compile(r"game.py, line \d+: SyntaxError"))
    edit(rules, "randint(4, 4) +", "randint(4, 4) // self.pot")
    await expect(trouble).to_be_hidden()
    await first.get_by_role("button", name="Roll").click()
    await expect(trouble).to_contain_text("ZeroDivisionError: integer division")
    await expect(trouble).to_contain_text("// self.pot")
    await author.check_screen("workbench-failure")
    edit(rules, "randint(4, 4) // self.pot", "randint(2, 6)")
    await expect(trouble).to_be_hidden()

    pots = []
    for count in (2, 3):
        await first.get_by_role("button", name="Roll").click()
        await expect(moves).to_have_count(count)
        pots.append(re.search(r'"pot": ?(\d+)', await page.locator(".state").text_content())[1])
    edit(rules.with_name("web") / "game.html", "In the pot", "At stake")
    await expect(spectator.locator(".stage")).to_contain_text(f"At stake: {pots[1]}")
    await author.button("Step back").click()
    await expect(spectator.locator(".stage")).to_contain_text(f"At stake: {pots[0]}")
    await first.get_by_role("button", name="Bank").click()
    await expect(moves.first).to_contain_text("bank")

    await author.button("Copy as a test").click()
    await expect(page.locator(".test pre")).to_contain_text("Playtest(Rules")
    await author.check_screen("workbench")
    test = await page.locator(".test pre").text_content()
    same_dice = f'    assert max(state["scores"].values()) == {pots[0]}\n'
    (site.project / "tests" / "test_copied.py").write_text(test + same_dice)
    run_test("tests/test_copied.py", site.project)


async def test_four_seats_fit_a_laptop_and_a_leave_can_be_stepped_over(site, visit):
    author = await visit(viewport={"width": 1366, "height": 768})
    page = author.page
    seats = [page.frame_locator(f"iframe >> nth={number}") for number in range(5)]
    for seat in seats:
        await expect(seat.locator(".stage .card")).to_be_in_viewport(ratio=1)
        await expect(seat.get_by_role("button", name="Leave")).to_be_in_viewport(ratio=1)
    moves = page.locator(".moves li")
    await expect(moves).to_have_count(1)

    turn = (await seats[-1].locator(".stage h2").text_content()).removesuffix("'s turn")
    # It is not the leaver's turn, so the bot that stands in adds no move.
    name = "Cy" if turn == "Bob" else "Bob"
    mover, leaver = (page.frame_locator(f"iframe[title={each}]") for each in (turn, name))
    await leaver.get_by_role("button", name="Leave").click()
    await leaver.get_by_role("button", name="Leave the game").click()
    await expect(moves.first).to_contain_text(f"{name}: leave")
    await expect(leaver.locator(".stage")).to_have_count(0)
    await author.button("Step back").click()
    await expect(moves).to_have_count(1)
    await expect(author.button("Step back")).to_be_disabled()
    await expect(leaver.locator(".players .player", has_text="you").first).to_contain_text(name)
    await expect(leaver.get_by_text("Watching", exact=True)).to_be_hidden()
    await expect(mover.locator(".players .away")).to_have_count(0)
    await mover.get_by_role("button", name="Roll").click()
    await expect(moves.first).to_contain_text(f"2. {turn}: roll")
    await author.check_screen("workbench-laptop")


async def test_errors_in_the_games_javascript_show_until_they_are_mended(site, visit, console_errors):
    script = site.project / "push_your_luck" / "web" / "game.js"
    sound = script.read_text()
    author = await visit()
    page = author.page
    await expect(page.locator("iframe")).to_have_count(5)
    await page.get_by_label("Seats").fill("1")
    await author.button("New table").click()
    await expect(page.locator("iframe")).to_have_count(2)
    trouble = page.get_by_role("alert")
    mount = "export function mount(element, room) {"
    line = sound[: sound.index(mount)].count("\n") + 1
    for broken, message in [
        (f"let = = 1; {mount}", "SyntaxError"),
        (f"throw new Error('<b>on import</b>'); {mount}", "<b>on import</b>"),
        (f"{mount} throw new Error('in mount');", "in mount"),
        (f"{mount} room.on('change', () => room.missing());", "room.missing is not a function"),
        (f"{mount} Promise.reject(new Error('rejected'));", "rejected"),
    ]:
        script.write_text(sound.replace(mount, broken))
        await expect(trouble).to_contain_text(re.compile(rf"Ann.*{message}.*game\.js:{line}:", re.DOTALL))
    script.write_text(sound)
    await expect(trouble).to_be_hidden()
    await expect(page.frame_locator("iframe[title=Ann]").locator(".players")).to_contain_text("Ann")
    await page.close()
    console_errors.clear()


async def test_one_file_gains_a_request_skips_a_timer_and_touches_nothing_else(processes, tmp_path):
    shutil.copy(ROOT / "examples" / "nim.py", tmp_path)
    file = tmp_path / "nim.py"
    edit(file, "bot=bot", "bot=bot, bot_pause=(500, 500)")
    dev = start_dev(processes, file, redis_url=f"redis://127.0.0.1:{free_port()}", guests="false")
    listening = {
        each.laddr.ip for each in psutil.Process(dev.pid).net_connections() if each.status == "LISTEN"
    }
    assert listening == {"127.0.0.1"}
    async with Client(dev.url) as ann, httpx.AsyncClient(base_url=dev.url, trust_env=False) as http:
        assert (await http.get("/dev/seats", headers={"Host": "example.org"})).status_code == 400
        gid = (await ann.request("newgame", game="nim"))["gid"]
        await ann.join(gid)
        await ann.request("room.addbot", gid=gid, start=True)
        await ann.request("take", gid=gid, count=1)
        await http.post("/dev/order", json={"gid": gid, "action": "skip"})
        await ann.next("state", stones=12)

        edit(file, "class Take(Request):", 'class Take(Request):\n    type = "grab"')

        async def grab():
            try:
                return await ann.request("grab", gid=gid, count=3)
            except Refused as refused:
                assert refused.error == "invalid"

        await eventually(grab, "the new request to be known")
        await ann.next("state", stones=9)
        assert ann.reconnections == 0

        # With no scorekeeper to take a recording away, none is made.
        async with Client(dev.url) as bob:
            gid = (await ann.request("newgame", game="nim"))["gid"]
            await ann.join(gid)
            await bob.join(gid)
            await ann.request("start", gid=gid)
            for player in ann, bob, ann, bob, ann:
                await player.request("grab", gid=gid, count=3)
            assert "replay" not in (await ann.next("state", screen="over"))["$room"]["result"]
    assert dev.terminate() == 0
