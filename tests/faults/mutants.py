"""`rumpus` with a broken engine, for the checker to catch: python mutants.py FLAW worker GAME"""

import asyncio
import dataclasses
import hashlib
import sys
import types

from rumpus_bus.engine import consumer
from rumpus_bus.engine.commit import store
from rumpus_bus.redis_client import scripts
from rumpus_ops.cli import main

FENCE = b"call('HGET', progress, 'fence') ~= batch.fence"
STORING_DELAY_SECONDS = 0.2


def no_fence():
    [source] = [each for each in scripts.SOURCES if FENCE in each]
    scripts.SOURCES.append(source.replace(FENCE, b"false"))
    scripts.COMMIT = hashlib.sha1(scripts.SOURCES[-1]).hexdigest()


def publish_before_storing():
    async def publish_then_store(writer, commits, _partitions):
        for commit in commits:
            for channel, message in commit.messages:
                await writer.call(channel, "SPUBLISH", channel, message)
        await asyncio.sleep(STORING_DELAY_SECONDS)
        return await store(writer, [dataclasses.replace(commit, messages=[]) for commit in commits])

    consumer.store = publish_then_store


def publish_before_the_replicas_answer():
    async def publish_at_once(writer, commits, _partitions):
        return await store(types.SimpleNamespace(replicas=0, write=writer.write), commits)

    consumer.store = publish_at_once


if __name__ == "__main__":
    globals()[sys.argv.pop(1)]()
    main()
