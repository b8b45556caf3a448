"""A gateway must stop when told to, whatever Redis does at that moment."""

import asyncio

import pytest

from rumpus_bus.redis_client.bus import connect
from rumpus_bus.redis_client.subscriber import Subscriber
from rumpus_bus.settings import Settings
from tests.support.redis_cluster import ask
from tests.support.redis_server import RedisServer
from tests.support.waiting import eventually


@pytest.mark.parametrize("turns_later", range(3))
async def test_it_can_be_cancelled_just_as_its_connection_is_lost(processes, turns_later):
    def cancel(turns):
        asyncio.get_running_loop().call_soon(cancel, turns - 1) if turns else running.cancel()

    server = RedisServer(processes)
    async with connect(Settings(redis_url=server.url, partitions=1)) as bus:
        subscriber = Subscriber(bus, ["rumpus:channel"], lambda *_: None, lambda *_: cancel(turns_later))
        running = asyncio.create_task(subscriber.run())
        await eventually(lambda: subscriber.ready, "a subscription")
        # After a ping it is past its pause between tries, and goes straight into the wait for a loss.
        await eventually(lambda: "cmd=ping" in ask(server, "CLIENT", "LIST", "TYPE", "pubsub"), "a ping")
        ask(server, "CLIENT", "KILL", "TYPE", "pubsub")
        await eventually(running.done, "it to stop", timeout=10)
