"""What `rumpus new` writes: its tests, its types, its bot, and clients of an author's own."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from playwright.async_api import expect

from rumpus.client import Client
from rumpus_bus.errors import StartupError
from rumpus_frontend import STATIC
from rumpus_ops.authoring.scaffold import write_game
from tests.browser.first_result import first_result
from tests.support.ports import free_port
from tests.support.processes import Processes
from tests.support.programs import ROOT, RUMPUS, environment
from tests.support.up import child, start_up

NAME = "push-your-luck"


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def site(with_new_game, tmp_path_factory):
    port = free_port()
    with closing(Processes(tmp_path_factory.mktemp("up"))) as processes:
        env = environment(rate_limit=0, games=f"{NAME},tictactoe", origins=f"http://localhost:{port}")
        up = start_up(processes, env=env | with_new_game)
        up.other_port = port
        yield up


@pytest.fixture(scope="module")
def app(with_new_game, tmp_path_factory):
    """An author's own project, with the client as `npm pack` builds it."""
    folder = shutil.copytree(Path(__file__).with_name("react-app"), tmp_path_factory.mktemp("npm") / "app")
    packed = run("npm", "pack", "--silent", STATIC / "client", cwd=folder).strip()
    offline = ["--offline", "--cache", Path(sys.prefix, "npm-cache"), "--no-audit", "--no-fund"]
    run("npm", "install", "--no-save", *offline, f"./{packed}", cwd=folder)
    (folder / "game.d.ts").write_text(run(RUMPUS, "types", NAME, env=environment() | with_new_game))
    return folder


def test_its_own_tests_and_the_type_checker_pass(new_game):
    run(sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload", cwd=new_game)
    package = "ops/rumpus_ops/authoring/starter/starter_package/game.py"
    run(sys.executable, "-m", "mypy", package, cwd=ROOT)


@pytest.mark.parametrize(
    ("typed", "folder", "package"),
    [
        (" My_Game ", "my-game", "my_game"),
        ("./Snakes and Ladders/", "snakes-and-ladders", "snakes_and_ladders"),
        ("random", "random", "game_random"),
        ("class", "class", "game_class"),
        ("redis", "redis", "game_redis"),
        ("tests", "tests", "game_tests"),
    ],
)
def test_a_name_as_people_type_it(typed, folder, package, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert write_game(typed) == Path(folder)
    assert f'name="{folder}"' in (tmp_path / folder / package / "game.py").read_text()
    assert not [
        file for file in tmp_path.rglob("*") if file.is_file() and "starter" in file.read_text().lower()
    ]


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ("2048", "starting with a letter"),
        ("../up", "cannot name"),
        ("", "cannot name"),
        ("impostor", "its own"),
        ("mine", "already there"),
    ],
)
def test_a_name_that_will_not_do_writes_nothing(typed, complaint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "README.md").write_text("Mine")
    with pytest.raises(StartupError, match=complaint):
        write_game(typed)
    assert [path.name for path in sorted(tmp_path.rglob("*"))] == ["mine", "README.md"]


def test_bench_loads_it_by_its_bot(site, with_new_game):
    options = "--game", "Push Your Luck", "--players", "6", "--room-size", "3", "--seconds", "2", "--json"
    report = json.loads(run(RUMPUS, "bench", site.url, *options, env=environment() | with_new_game))
    assert report["moves"] > 0 and not report["errors"]


def test_no_other_gateway_has_the_workbench_and_any_site_may_import_the_client(site):
    with httpx.Client(base_url=site.url, trust_env=False) as http:
        assert {http.get(f"/dev/{path}").status_code for path in ("seats", "look", "workbench.js")} == {404}
        module = http.get("/static/client/index.js", headers={"Origin": "https://example.org"})
    assert module.headers["access-control-allow-origin"] == "*"


@pytest.mark.asyncio(loop_scope="session")
async def test_a_lone_seeker_is_offered_a_bot_and_the_owner_adds_and_removes_more(site, visit):
    ann = await visit("Ann")
    await ann.new_game(NAME)
    for _ in range(2):
        await ann.button("Add a bot").click()
    await expect(ann.player("Bot 2")).to_contain_text("bot")
    await ann.choose_for("Bot 1", "Remove")
    await expect(ann.player("Bot 1")).to_have_count(0)
    await ann.check_screen("bots-waiting")

    bob = await visit("Bob", phone=True)
    await bob.search(NAME)
    await bob.page.locator(".search").get_by_role("button", name="Play a bot").click()
    await bob.button("Roll").click()
    await bob.button("Bank").or_(bob.heading("Bot 1's turn")).first.click()
    await expect(bob.heading("Your turn")).to_be_visible()
    await bob.check_screen("new-game")


@pytest.mark.asyncio(loop_scope="session")
async def test_a_stranger_sees_the_clock_and_wins_though_a_stand_in_reaches_the_goal(site, visit):
    ann = await visit("Ann")
    async with Client(site.url, name="Bob") as bob:
        await ann.search(NAME)
        await bob.request("search", game=NAME)
        gid = (await bob.next("matched"))["gid"]
        await bob.join(gid)
        await expect(ann.page.locator(".stage").get_by_role("timer")).to_have_text(re.compile(r"0:\d\d"))
        await bob.request("leave", gid=gid)
    # Ann never banks, so it is Bob's stand-in that ends the round.
    over = ann.page.get_by_role("heading", name="wins!")
    async with first_result(ann):
        while not await over.is_visible():
            await ann.button("Roll").or_(over).dispatch_event("click")
    await expect(over).to_have_text("Ann wins!")


@pytest.mark.needs("react-app")
def test_the_client_in_node_applies_a_move_once_and_is_a_svelte_store(site, app):
    assert json.loads(run("node", "in-node.js", site.url, cwd=app, timeout=60)) == {
        "copies": 2,
        "moved": True,
        "again": "not_your_turn",
        "board": [None] * 4 + ["X"] + [None] * 4,
        "missing": "unauthorized",
    }


@pytest.mark.asyncio(loop_scope="session")
@pytest.mark.needs("react-app")
async def test_a_react_client_is_typed_and_plays_from_another_origin(
    site, app, visit, processes, console_errors
):
    run("npx", "tsc", cwd=app)
    run("npx", "vite", "build", cwd=app)
    command = [
        sys.executable,
        "-u",
        "-m",
        "http.server",
        "-b",
        "127.0.0.1",
        "-d",
        app / "dist",
        str(site.other_port),
    ]
    processes.start("site", command, lambda process: "Serving" in process.log()).wait_ready()
    ann = await visit(path=f"/?server={site.url}", url=f"http://localhost:{site.other_port}")
    await ann.button("Play a bot").click()
    await expect(ann.button("Roll")).to_be_visible()
    child(site, "gateway").kill()
    won = ann.page.get_by_role("heading")
    while not await won.is_visible():
        await ann.page.get_by_role("button").or_(won).dispatch_event("click")
    await expect(won).to_contain_text("wins")
    await expect(ann.page).to_have_title("over false, over true, not_found")
    # The page asks for the replay until the new gateway can give it.
    console_errors[:] = [each for each in console_errors if not re.search("ERR_CONNECTION|404|503", each)]
