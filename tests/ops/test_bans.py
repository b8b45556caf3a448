"""Very many bans, and bans that would cover a proxy."""

import asyncio
import re
from ipaddress import IPv4Address

import httpx
import pytest

from rumpus_bus.redis_client import scripts
from rumpus_bus.redis_client.bus import connect
from rumpus_bus.settings import Settings
from rumpus_bus.stored import bans, proxies
from tests.ops.console import caller, rumpus, status_of, succeeds
from tests.support.redis_server import RedisServer
from tests.support.waiting import eventually
from tests.support.wire import wire

KEY = "the key of the backend"


@pytest.fixture(scope="module")
def guarded(make_module_stack):
    return make_module_stack(
        matchmakers=0, workers=(), redis="default", trusted_proxies="127.0.0.1", api_key=KEY
    )


async def is_banned(stack, address):
    async with caller(stack.gateways[0], address, login=False) as socket:
        return (await socket.ask("login")).get("error") == "forbidden"


async def becomes(stack, address, banned):
    async def it_is():
        return await is_banned(stack, address) == banned

    await eventually(it_is, f"{address} to be {'kept out' if banned else 'let in'}")


def ban_at_once(redis, addresses):
    with redis.pipeline() as together:
        for address in addresses:
            arguments = "SADD", bans.read_target(address), bans.CHANGES_KEPT
            together.evalsha(scripts.BAN, 2, bans.BANS, bans.CHANGES, *arguments)
        together.execute()


async def test_followers_take_one_ban_at_a_time_and_make_up_for_what_they_miss(guarded):
    with guarded.redis.client() as redis:
        redis.sadd(bans.BANS, *(f"player:{number:016x}" for number in range(66_000)))
        # The first of these has left the stream before the gateway can hear of it.
        async with caller(guarded.gateways[0], "198.18.0.0") as player:
            ban_at_once(redis, [str(IPv4Address("198.18.0.0") + n) for n in range(bans.CHANGES_KEPT + 1)])
            assert await player.close_code() == 1008
        backup = {key: redis.dump(key) for key in (bans.BANS, bans.CHANGES)}

        redis.config_resetstat()
        async with caller(guarded.gateways[0], "203.0.113.5") as player:
            await succeeds(guarded, "ban", "203.0.113.0/24")
            assert await player.close_code() == 1008
        await succeeds(guarded, "unban", "198.18.0.0")
        await becomes(guarded, "198.18.0.0", banned=False)
        assert not {"cmdstat_smembers", "cmdstat_sscan"} & set(redis.info("commandstats"))
        assert len((await status_of(guarded))["bans"]) == 66_000 + bans.CHANGES_KEPT + 1

        for key, value in backup.items():
            redis.restore(key, 0, value, replace=True)
    await asyncio.to_thread(guarded.redis.process.restart)
    await becomes(guarded, "203.0.113.5", banned=False)
    assert await is_banned(guarded, "198.18.0.0")


async def test_a_read_that_redis_begins_late_costs_no_connection(processes):
    """Redis pauses as the read is sent. It then blocks for so long that the pipe would seem to be dead."""
    server = RedisServer(processes)

    class Unlucky(bans.Follower):
        async def load(self):
            latest = await super().load()
            server.process.freeze()
            asyncio.get_running_loop().call_later(1.2, server.process.thaw)
            return latest

    async with connect(Settings(redis_url=server.url)) as bus:
        bystander = bus.open_pipe(bus.node(bans.BANS))
        following = asyncio.create_task(Unlucky(bus).run())

        async def has_read_again():
            report = await bystander.call(("INFO", "commandstats"))
            return re.search(rb"cmdstat_xread:calls=[2-9]", report)

        await eventually(has_read_again, "a second read")
        following.cancel()


async def warning_about(stack, text):
    async def found():
        return next((each for each in (await status_of(stack))["warnings"] if text in each), None)

    return await eventually(found, f"a warning about {text}")


async def test_a_proxy_is_named_in_the_status_and_banned_only_by_force(guarded):
    gateway = guarded.gateways[0]
    unlisted = {"additional_headers": {"X-Real-IP": "192.0.2.1"}, "local_addr": ("127.0.0.2", 0)}
    async with wire(gateway.ws_url, **unlisted) as one, caller(gateway, "192.0.2.2, 10.0.0.7") as other:
        assert "RUMPUS_TRUSTED_PROXIES" in await warning_about(guarded, "10.0.0.7, 127.0.0.2")
        for target, reason in ("127.0.0.2", "everyone behind it"), ("127.0.0.1", "is a proxy in"):
            refused = await rumpus(guarded.environment(), "ban", target)
            assert (refused.returncode, reason in refused.stderr, "--force" in refused.stderr) == (
                1,
                True,
                True,
            )
        async with httpx.AsyncClient(trust_env=False, headers={"Authorization": f"Bearer {KEY}"}) as web:
            url = f"{gateway.url}/api/bans/10.0.0.0/8"
            assert (await web.put(url)).status_code == 409
            assert (await one.ask("games"))["result"] and (await other.ask("games"))["result"]
            assert (await web.put(url, params={"force": "true"})).status_code == 204
        await succeeds(guarded, "ban", "--force", "127.0.0.2")
        assert [await one.close_code(), await other.close_code()] == [1008, 1008]


async def test_only_so_many_proxies_are_remembered(guarded):
    addresses = [IPv4Address("172.16.0.0") + number for number in range(proxies.MOST_KEPT + 20)]
    async with httpx.AsyncClient(trust_env=False) as web:
        for address in addresses:
            await web.get(
                f"{guarded.url}/api/players/x", headers={"X-Forwarded-For": f"192.0.2.1, {address}"}
            )
    assert f"and {proxies.MOST_KEPT - 3} more" in await warning_about(guarded, str(addresses[-1]))
    with guarded.redis.client() as redis:
        assert redis.zcard("rumpus:{installation}:proxies:1:unlisted") == proxies.MOST_KEPT
