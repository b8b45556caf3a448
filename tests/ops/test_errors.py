"""Whatever keeps a command from starting is said in one line."""

import socket
import subprocess

import pytest

from tests.support.ports import free_port
from tests.support.programs import RUMPUS, environment
from tests.support.redis_server import RedisServer


def refusal(*arguments, **settings):
    ran = subprocess.run(
        [RUMPUS, *map(str, arguments)],
        env=environment(**settings),
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert ran.returncode == 1
    [line] = (ran.stdout + ran.stderr).splitlines()
    assert line.startswith("rumpus: ")
    return line


@pytest.fixture
def up(tmp_path):
    return ["up", "--port", free_port(), "--data", tmp_path / "data"]


def test_a_taken_port(up, processes):
    port = free_port()
    with socket.create_server(("127.0.0.1", port)):
        assert f"port {port} is taken" in refusal(*up, "--port", port)
        assert str(port) in refusal("gateway", "--port", port, redis_url=RedisServer(processes).url)


def test_an_unreachable_redis_is_named_without_its_password(up):
    port = free_port()
    for command in (up, ["matchmaker"]):
        line = refusal(*command, redis_url=f"redis://:hunter2@127.0.0.1:{port}")
        assert str(port) in line
        assert "hunter2" not in line


def test_every_bad_setting_is_named_without_its_value():
    line = refusal("matchmaker", grace_seconds="soon", secret="hunter2", redis_url="localhost")
    assert "RUMPUS_GRACE_SECONDS: " in line
    assert "RUMPUS_SECRET: " in line
    assert "RUMPUS_REDIS_URL: must start with redis://" in line
    assert "hunter2" not in line


def test_a_setting_that_is_not_json():
    assert "RUMPUS_GAME_FILES" in refusal("matchmaker", game_files="[game.py")


def test_an_unknown_game_lists_the_known(processes):
    assert "tictactoe" in refusal("worker", "chess", redis_url=RedisServer(processes).url)


def test_a_missing_game_file(up, tmp_path):
    assert "nothing.py is not a Python file" in refusal(*up, "--game", tmp_path / "nothing.py")


def test_a_data_folder_that_is_a_file(up, tmp_path):
    (tmp_path / "data").touch()
    assert "cannot keep data in" in refusal(*up)


def test_data_that_redis_cannot_read_is_left_alone(up, tmp_path):
    manifest = tmp_path / "data" / "appendonlydir" / "appendonly.aof.manifest"
    manifest.parent.mkdir(parents=True)
    manifest.write_text("damaged\n")
    assert refusal(*up) == f"rumpus: Redis did not start: see {tmp_path}/data/redis.log"
    assert manifest.read_text() == "damaged\n"
