"""A lease beside a loop that is held up, on a real Redis."""

import time

from redis import Redis

from rumpus_bus import keys
from rumpus_bus.engine.lease import Lease
from rumpus_bus.redis_client.bus import connect
from rumpus_bus.settings import Settings


async def test_a_renewal_that_the_loop_never_sends_does_not_put_off_the_threads(make_stack):
    stack = make_stack(gateways=0, matchmakers=0, workers=[], redis="default")
    key = keys.leases("test")
    async with connect(Settings(redis_url=stack.redis_url)) as bus:
        with Lease(bus, "test", partitions=1) as lease, Redis.from_url(stack.redis_url) as redis:
            await lease.renew(staying=True)
            [(replica, first)] = redis.hscan_iter(key, "replica:*")
            # The loop never turns in here, so none of these renewals reaches Redis.
            while (lapses := redis.hget(key, replica)) == first:
                renewal = lease.renew(staying=True)
                renewal.send(None)
                renewal.close()
                time.sleep(0.05)  # noqa: ASYNC251
            assert lapses is not None and int(lapses) > int(first)
