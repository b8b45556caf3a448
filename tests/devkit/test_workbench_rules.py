"""What the workbench does about a game's Python: loops, saves, going back and the copied test."""

import shutil
from contextlib import AsyncExitStack, closing
from pathlib import Path

import httpx
import pytest
import pytest_asyncio

from rumpus.client import Client, Refused
from tests.devkit.dev import edit, run_test, start_dev
from tests.support.processes import Processes
from tests.support.waiting import PATIENCE, eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.fixture(scope="module")
def dev(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tally")
    (folder / "data").mkdir()
    (folder / "at_import.txt").write_text("one")
    (folder / "data" / "late.txt").write_text("three")
    (folder / "late.py").write_text(
        'from pathlib import Path\n\nWORD = "two"\n'
        'FROM_FILE = (Path(__file__).parent / "data" / "late.txt").read_text()\n'
    )
    rules = Path(shutil.copy(Path(__file__).with_name("tally.py"), folder))
    with closing(Processes(tmp_path_factory.mktemp("logs"))) as processes:
        dev = start_dev(processes, rules)
        dev.folder, dev.rules = folder, rules
        yield dev


class Table:
    """A table of Tally, at which Ann has the first move."""

    def __init__(self, http, ann, bob):
        self.http, self.ann, self.bob = http, ann, bob

    async def begin(self, hang="", bot=False):
        self.gid = (await self.ann.request("newgame", game="tally", properties={"hang": hang}))["gid"]
        await self.ann.join(self.gid)
        await (self.send("room.addbot", start=True) if bot else self.bob.join(self.gid))

    async def send(self, kind, **data):
        return await self.ann.request(kind, gid=self.gid, **data)

    async def look(self):
        return (await self.http.get("/dev/look", params={"gid": self.gid})).json()["room"]

    async def until(self, condition, what):
        async def seen():
            room = await self.look()
            return condition(room) and room

        return await eventually(seen, what)

    async def order(self, action, **details):
        reply = await self.http.post("/dev/order", json={"gid": self.gid, "action": action, **details})
        return reply.json()["done"]

    async def save(self, file, old, new):
        before = (await self.look())["revision"]
        edit(file, old, new)
        await self.until(lambda room: room["revision"] > before, f"{file.name} to be reloaded")

    async def copy_and_run(self, file, folder):
        test = (await self.http.get("/dev/test", params={"gid": self.gid})).text
        total = (await self.look())["state"]["total"]
        assert f"assert state['total'] == {total}\n" in test
        file.write_text(test)
        run_test(file, folder)
        return test


@pytest_asyncio.fixture(loop_scope="session")
async def table(dev):
    async with AsyncExitStack() as stack:
        http = httpx.AsyncClient(base_url=dev.url, trust_env=False, timeout=PATIENCE)
        parts = [await stack.enter_async_context(each) for each in (http, Client(dev.url), Client(dev.url))]
        yield (table := Table(*parts))
        await table.order("close")


def check_report(dev, failure, rule):
    """The loop's own line comes first, and then the rule that called it."""
    places = [line for line in failure.splitlines() if line.startswith("  File ")]
    assert failure.startswith("The game's code ran for more than 3 s")
    assert "tally.py" in places[0] and places[0].endswith("in hang_if")
    assert "tally.py" in places[1] and places[1].endswith(f"in {rule}")
    # Which of the loop's two lines is named depends on the version of Python.
    assert failure.splitlines()[2].lstrip().startswith(("for count in", "if count"))
    assert failure in dev.log()


async def test_a_rule_may_take_two_seconds(table):
    await table.begin()
    await table.send("slow")
    assert not (await table.look())["failure"]


@pytest.mark.parametrize("rule", ["act", "view"])
async def test_a_move_that_loops_is_undone(dev, table, rule):
    await table.begin(hang=rule)
    with pytest.raises(Refused) as refused:
        await table.send("add")
    assert refused.value.error == "internal"
    room = await table.look()
    check_report(dev, room["failure"], rule)
    assert room["state"]["total"] == 0
    await table.send("chat", text="The table is still here.")


@pytest.mark.parametrize(("rule", "mended"), [("react", {"read": "rung"}), ("bot", {"moves": 2})])
async def test_a_timer_that_loops_is_undone_and_runs_again_after_a_save(dev, table, rule, mended):
    await table.begin(hang=rule, bot=rule == "bot")
    await table.send("add")
    room = await table.until(lambda room: room["paused"], "the timer to fail")
    check_report(dev, room["failure"], rule)
    assert (room["state"]["moves"], room["state"]["read"]) == (1, "")
    await table.save(dev.rules, "MENDED = False", "MENDED = True")
    await table.ann.next("state", **mended)
    assert not (await table.look())["failure"]
    await table.save(dev.rules, "MENDED = True", "MENDED = False")


async def test_a_view_that_always_loops_keeps_the_table_when_someone_drops(dev, table):
    await table.begin(hang="view after a save")
    await table.send("add")
    edit(dev.folder / "at_import.txt", "one", "hang")
    room = await table.until(lambda room: room["failure"], "the view to fail")
    check_report(dev, room["failure"], "view")
    await table.bob.close()
    await table.until(lambda room: len(room["settled"]) == 1, "Bob to drop out")
    await table.save(dev.folder / "at_import.txt", "hang", "one")
    room = await table.look()
    assert (room["failure"], room["state"]["moves"]) == ("", 1)


async def test_late_imports_and_data_files_are_reloaded(dev, table):
    await table.begin()
    await table.send("read")
    for file, old, new, read in [
        ("late.py", '"two"', '"TWO"', "one TWO three"),
        ("data/late.txt", "three", "THREE", "one TWO THREE"),
    ]:
        await table.save(dev.folder / file, old, new)
        await table.send("read")
        assert (await table.look())["state"]["read"] == read


async def test_the_copied_test_passes_whatever_was_edited(dev, table, tmp_path):
    await table.begin(bot=True)

    async def move_and_let_the_bot_move():
        state = (await table.look())["state"]
        await table.send("add", expect=state["total"])
        await table.ann.next("state", moves=state["moves"] + 2)

    await move_and_let_the_bot_move()
    await table.save(dev.rules, "That is not the total.", "The total is another.")
    await move_and_let_the_bot_move()
    test = await table.copy_and_run(tmp_path / "test_copied.py", dev.folder)
    assert "restore" not in test and test.count("'add'") == 2

    await table.save(dev.rules, "randint(1, 1000)", "randint(2000, 3000)")
    await move_and_let_the_bot_move()
    test = await table.copy_and_run(tmp_path / "test_copied.py", dev.folder)
    assert "room.restore(" in test and test.count("'add'") == 1


async def test_a_bot_waits_after_a_step_back_and_then_has_the_same_dice(table):
    await table.begin(bot=True)
    await table.send("add")
    played = await table.until(lambda room: room["state"]["moves"] == 2, "the bot to move")
    last = played["moves"][-1]
    assert last["label"].startswith("Bot 1: add expect=")
    assert not await table.order("back", moment=last["moment"] + 1)
    assert await table.order("back", moment=last["moment"] - 1)
    # The bot's pause is 1 ms, so it would have moved before these were answered.
    for _ in range(3):
        await table.send("chat", text="Wait.")
    room = await table.look()
    assert room["paused"] and room["state"]["moves"] == 1 and "#bots" in room["timers"]
    await table.order("resume")
    await table.until(lambda room: room["state"] == played["state"], "the bot to move again")
