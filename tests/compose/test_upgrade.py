"""The volumes that the last release's Compose files made, with no password or one that everyone knows."""

import asyncio

import httpx
import pytest

from rumpus.client import Client
from rumpus_ops.up.network import gateway_health
from tests.compose.deployment import Deployment, require_docker
from tests.release.releases import SECOND
from tests.support.history import unpack
from tests.support.ports import free_port
from tests.support.programs import ROOT
from tests.support.retrying import persist
from tests.support.tables import Draws
from tests.support.waiting import eventually, wait_until

pytestmark = [pytest.mark.timeout(900), pytest.mark.slow]

SINGLE = {"redis": 6379}
REPLICATED = SINGLE | {"redis2": 6379, "redis3": 6379} | {f"sentinel{n}": 26379 for n in (1, 2, 3)}


def start(deployment, port):
    deployment.compose("up", "--build", "--detach")
    wait_until(lambda: gateway_health(port) == {"ready": True, "absent": []}, "every service")


@pytest.mark.parametrize(
    ("overlays", "servers"),
    [([], SINGLE), (["ops/compose.sentinel.yml"], REPLICATED)],
    ids=["single", "sentinel"],
)
async def test_they_open_whole_and_get_passwords(
    overlays, servers, tmp_path, monkeypatch, cleanup, worker_id
):
    require_docker()
    port, files = free_port(), ["docker-compose.yml", *overlays]
    monkeypatch.setenv("COMPOSE_PROJECT_NAME", f"rumpus-test-upgrade-{worker_id}")
    monkeypatch.setenv("COMPOSE_DISABLE_ENV_FILE", "1")
    monkeypatch.setenv("PORT", f"127.0.0.1:{port}")
    monkeypatch.setenv("RUMPUS_GRACE_SECONDS", "900")
    monkeypatch.setenv("REDIS_NETWORK", "172.29.51")
    unpack(SECOND, tmp_path)
    # Today's pins, whose layer of the image is built already.
    (tmp_path / "requirements.txt").write_bytes((ROOT / "requirements.txt").read_bytes())
    old, new = (Deployment(root, [str(root / file) for file in files]) for root in (tmp_path, ROOT))
    cleanup.callback(new.stop)
    start(old, port)
    assert old.postgres_takes("rumpus")
    assert all(old.redis_lets_in_anyone(*server) for server in servers.items())
    url = old.url
    # That release keeps no result of a round that ends before its scorekeeper's first start.
    boards = f"{url}/api/leaderboards/tictactoe"
    await eventually(lambda: httpx.get(boards, trust_env=False).is_success, "the scorekeeper")
    finished, unfinished = await Draws().open(url, cleanup), await Draws().open(url, cleanup)
    (loser, _), (player, _) = finished.players, unfinished.players
    await loser.request("resign", gid=finished.gid)
    await unfinished.step()

    def lost_once(uid):
        record = httpx.get(f"{url}/api/players/{uid}", trust_env=False).json()
        return record.get("games", {}).get("tictactoe", {}).get("lost") == 1

    await eventually(lambda: lost_once(loser.uid), "the result")
    for each in (*finished.players, *unfinished.players):
        await each.close()

    await asyncio.to_thread(start, new, port)
    assert not new.postgres_takes("rumpus")
    assert not any(new.redis_lets_in_anyone(*server) for server in servers.items())
    await eventually(lambda: lost_once(loser.uid), "the old result")
    async with Client(url, token=player.token) as returning:
        state = await persist(lambda: returning.join(unfinished.gid))
        assert await unfinished.progress(state) == 1
        await returning.request("resign", gid=unfinished.gid)
    await eventually(lambda: lost_once(player.uid), "a new result")
