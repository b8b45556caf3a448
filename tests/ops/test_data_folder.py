"""The data folder opens after a power cut, in any locale, and whichever server is found first."""

import asyncio
import os
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from rumpus_ops.up import aof
from tests.support.programs import environment, program
from tests.support.tables import Draws
from tests.support.up import start_up


def command(*words):
    return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%b\r\n" % (len(word), word) for word in words)


COMMIT = (
    command(b"MULTI")
    + command(b"HSET", b"torn", b"a", b"\0\r\n*1")
    + command(b"SET", b"b", b"c")
    + command(b"EXEC")
)


def write_aof(folder, contents):
    (folder / "appendonlydir").mkdir(exist_ok=True)
    (folder / "appendonlydir/appendonly.aof.manifest").write_text("file last.aof seq 1 type i\n")
    (folder / "appendonlydir/last.aof").write_bytes(contents)
    return folder / "appendonlydir/last.aof"


@pytest.mark.parametrize("zeros", [b"", bytes(100)])
def test_a_commit_torn_at_any_byte_is_cut_back_to_before_its_multi(tmp_path, zeros):
    sound = COMMIT + command(b"HSETNX", b"a", b"b", b"c")
    for length in range(len(COMMIT)):
        file = write_aof(tmp_path, torn := sound + COMMIT[:length] + zeros)
        copy = aof.repair_tail(tmp_path)
        assert file.read_bytes() == sound
        assert (copy.read_bytes() if copy else sound) == torn


def test_damage_that_is_not_at_the_end_is_left_alone(tmp_path):
    file = write_aof(tmp_path, damaged := COMMIT + bytes(9) + COMMIT + bytes(9))
    assert (aof.repair_tail(tmp_path), file.read_bytes()) == (None, damaged)


def with_first(*names):
    folders = [str(Path(program(name)).parent) for name in names]
    return environment() | {"PATH": os.pathsep.join([*folders, os.environ["PATH"]]), "LC_ALL": "xx_XX.UTF-8"}


@pytest.mark.needs("other-redis")
async def test_a_game_goes_on_after_a_power_cut_with_valkey_found_first(processes):
    up = start_up(processes, env=with_first("redis-server"))
    async with AsyncExitStack() as cleanup:
        table = await Draws().open(up.url, cleanup)
        await table.step()
        await asyncio.to_thread(up.terminate)
        with next(up.data.glob("appendonlydir/*.incr.aof")).open("ab") as file:
            file.write(COMMIT[:-20] + bytes(4096))
        for restart in range(2):
            env = with_first("valkey-server", "redis-server")
            up = await asyncio.to_thread(start_up, processes, data=up.data, port=up.port, env=env)
            assert ("repaired" in up.log()) == (restart == 0)
            await table.step()
            await asyncio.to_thread(up.terminate)
    assert "Valkey" not in (up.data / "redis.log").read_text()
