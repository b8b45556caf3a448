"""The overlay with a primary, two replicas and three sentinels."""

import asyncio

import pytest

from tests.compose.deployment import docker
from tests.compose.playing import playing

OVERLAY = "ops/compose.sentinel.yml"

pytestmark = [pytest.mark.timeout(600), pytest.mark.slow]


async def test_killing_the_primarys_container_during_play(deployment, tables):
    [primary], others = deployment.replicas("redis"), [deployment.replicas(f"redis{n}")[0] for n in (2, 3)]
    async with playing(tables):
        await asyncio.to_thread(docker, "kill", primary)
    assert sorted(docker("exec", each, "redis-cli", "role").split()[0] for each in others) == [
        "master",
        "slave",
    ]
