import asyncio
import gc

import uvloop

from rumpus_bus.settings import Settings
from rumpus_gateway.service import serve
from rumpus_gateway.transport.session import Session
from rumpus_ops.up.network import gateway_health
from tests.support.ports import free_port
from tests.support.redis_server import RedisServer
from tests.support.waiting import eventually
from tests.support.wire import wire


def sessions():
    return sum(type(each) is Session for each in gc.get_objects())


def test_a_closed_socket_is_freed_without_the_collector(processes):
    """The services run it seldom, so a cycle here would hold every departed player's buffers for hours."""
    settings, port = Settings(redis_url=RedisServer(processes).url, login_seconds=600), free_port()

    async def come_and_go():
        stop = asyncio.Event()
        serving = asyncio.create_task(serve(settings, stop, "127.0.0.1", port))
        await eventually(lambda: asyncio.to_thread(gateway_health, port), "the gateway")
        async with wire(f"ws://127.0.0.1:{port}/ws") as player:
            await player.ask("lobby", watch=True)
            await player.ask("join", gid="CCCCCC")
            await player.ask("nonsense")
            assert sessions() == before + 1
        await eventually(lambda: sessions() == before, "the session to be freed", timeout=20)
        stop.set()
        await serving

    gc.collect()
    gc.disable()
    try:
        before = sessions()
        uvloop.run(come_and_go())
    finally:
        gc.enable()
