"""Each kind of server, and each way to reach one."""

import subprocess
import tempfile

import pytest

from tests.faults import aftermath
from tests.faults.scenes import close_codes, matched_pair, play, play_during, were_sent_away
from tests.support.redis_cluster import ask
from tests.support.redis_server import RedisServer
from tests.support.retrying import persist
from tests.support.tables import Deals, Draws, Flags


@pytest.mark.parametrize("kind", ["default", "newest", "valkey"])
@pytest.mark.needs("other-redis")
async def test_all_games_outlive_a_restart_and_cut_connections(make_stack, cleanup, kind):
    stack = make_stack(redis=kind, workers=["tictactoe", "minesweeper", "impostor"], rate_limit=0)
    tables = [await game().open(stack.url, cleanup) for game in (Draws, Flags, Deals)]
    await play(tables, 2)
    await play_during(tables, stack.redis.process.restart)
    for clients in ("normal", "pubsub"):
        await play_during(tables, ask, stack.redis, "CLIENT", "KILL", "TYPE", clients)
    await persist(lambda: matched_pair([stack.url] * 2, cleanup))
    assert were_sent_away(tables)
    assert aftermath.ended_or_failed(stack) == []


def with_a_password(processes, _folder):
    return RedisServer(processes, url="redis://:p%40ss%2Fword@127.0.0.1:{port}/3", requirepass="p@ss/word")


def with_a_confined_user(processes, _folder):
    server = RedisServer(processes, requirepass="other", url="redis://:other@127.0.0.1:{port}")
    ask(
        server,
        "ACL",
        "SETUSER",
        "rumpus",
        "on",
        ">pw",
        "~rumpus:*",
        "&rumpus:*",
        "+@all",
        "-@dangerous",
        "+info",
    )
    server.url = f"redis://rumpus:pw@127.0.0.1:{server.port}"
    return server


def with_a_unix_socket(processes, folder):
    return RedisServer(
        processes, url=f"unix://{folder}/redis.sock", unixsocket=f"{folder}/redis.sock", port=0
    )


def with_tls(processes, folder):
    key, certificate = f"{folder}/key.pem", f"{folder}/certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=redis -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    trust = f"ssl_ca_certs={certificate}&ssl_certfile={certificate}&ssl_keyfile={key}"
    files = {"tls_key_file": key, "tls_cert_file": certificate, "tls_ca_cert_file": certificate}
    return RedisServer(
        processes, url="rediss://127.0.0.1:{port}?" + trust, port=0, tls_port="{port}", **files
    )


@pytest.mark.parametrize("server", [with_a_password, with_a_confined_user, with_a_unix_socket, with_tls])
async def test_a_game_is_played(make_stack, cleanup, server):
    # Not `tmp_path`, which can be too long for a unix socket's path.
    folder = cleanup.enter_context(tempfile.TemporaryDirectory())
    stack = make_stack(matchmakers=0, redis=lambda processes: server(processes, folder))
    table = await Draws().open(stack.url, cleanup)
    await play([table], 3)
    assert close_codes([table]) == {None}
