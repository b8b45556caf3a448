"""However a worker ends, its jobs stop with it, and the next one runs them."""

import asyncio
import signal
import sys
from contextlib import suppress

import psutil
import pytest

from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def site(make_site):
    return make_site({"CHORES_THREAD": "1"}, time_scale=0.5)


def kill_the_worker(site):
    site.worker.kill()


def terminate_every_process(site):
    """As systemd does."""
    for process in site.helpers():
        with suppress(psutil.NoSuchProcess):
            process.send_signal(signal.SIGTERM)
    assert site.worker.terminate() == 0


def leaders_of(supervisor):
    return [child.pid for child in supervisor.children() if child.name() == "sh"]


@pytest.mark.parametrize("end", [kill_the_worker, terminate_every_process])
async def test_the_next_worker_runs_the_jobs_with_the_same_keys(site, room, gate, end):
    names = [*await room.start("plain", gate=gate), *await room.start("async", gate=gate)]
    [stubborn] = await room.start("plain", "hold the lock")
    await site.began(*names, stubborn)
    pids = [process.pid for process in site.helpers()]
    end(site)
    await site.gone(*pids)
    site.open(gate)
    site.worker.start()
    answers = await room.answers(*names)
    assert [[run.key for run in site.runs(name)] for name in names] == [[key, key] for key in answers]
    assert "a job failed" not in site.worker.log()
    await room.request("revoke", name=stubborn)


async def test_a_bot_whose_worker_is_killed_as_it_thinks_moves_once(site, room):
    await room.request("room.addbot")
    await site.began("bot")
    pids = [process.pid for process in site.helpers()]
    site.worker.kill()
    await site.gone(*pids)
    site.open("bots")
    site.worker.start()
    await eventually(lambda: room.player.state["moves"], "the bot's move")
    assert ((await room.state())["moves"], len(site.runs("bot"))) == (1, 2)


async def test_jobs_end_with_their_supervisor_and_another_runs_them(site, room, gate):
    [name] = await room.start("plain", gate=gate)
    await site.began(name)
    pids = [process.pid for process in site.helpers()]
    [supervisor] = psutil.Process(site.worker.pid).children()
    supervisor.kill()
    await site.gone(*pids)
    site.open(gate)
    assert await room.answers(name) == [site.runs(name)[0].key]
    assert "leaked" not in site.worker.log()


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has the fork server")
async def test_a_process_that_starts_after_its_supervisor_has_died_ends(make_site, cleanup, gate):
    site = make_site({"CHORES_ADOPT": "1"})
    room = await site.room(cleanup)
    [first] = await room.start("plain", gate=gate)
    fork_server = psutil.Process((await site.began(first)).pid).parent()
    [supervisor] = psutil.Process(site.worker.pid).children()
    fork_server.suspend()
    [second] = await room.start("plain", gate=gate)
    await eventually(lambda: len(leaders_of(supervisor)) == 2, "the second process's group")
    await asyncio.sleep(0.5)  # The supervisor goes on to ask for the process.
    leaders = leaders_of(supervisor)
    supervisor.kill()
    await site.gone(*leaders)
    fork_server.resume()
    # It stays for as long as any process that it has forked.
    await site.gone(fork_server.pid)
    site.open(gate)
    assert len(await room.answers(first, second)) == 2


async def test_a_thread_that_the_game_starts_on_import_runs_beside_its_jobs(room):
    assert await room.answers(*await room.start("plain", "look at the thread")) == ["True"]
