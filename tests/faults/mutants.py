"""`rumpus` with a broken engine, for the checker to catch: python mutants.py FLAW worker GAME"""

import asyncio
import dataclasses
import hashlib
import sys

from rumpus_bus import scripts
from rumpus_bus.bus import Bus
from rumpus_bus.engine.commit import Commit
from rumpus_ops.cli import main

FENCE = b"redis.call('HGET', KEYS[2], 'fence') ~= ARGV[1]"
STORING_DELAY_SECONDS = 0.2


def no_fence():
    [source] = [each for each in scripts.SOURCES if FENCE in each]
    scripts.SOURCES.append(source.replace(FENCE, b"false"))
    scripts.COMMIT = hashlib.sha1(scripts.SOURCES[-1]).hexdigest()


def publish_before_storing():
    command, call = Commit.command, Bus.call

    async def publish_then_store(bus, key, commit):
        for channel, message in zip(commit.messages[::2], commit.messages[1::2], strict=True):
            await call(bus, key, "SPUBLISH", channel, message)
        await asyncio.sleep(STORING_DELAY_SECONDS)
        return await call(bus, key, *command(dataclasses.replace(commit, messages=[])))

    def divert(bus, key, *arguments):
        if isinstance(arguments[0], Commit):
            return asyncio.create_task(publish_then_store(bus, key, *arguments))
        return call(bus, key, *arguments)

    Commit.command = lambda commit: (commit,)
    Bus.call = divert


if __name__ == "__main__":
    {"no_fence": no_fence, "publish_before_storing": publish_before_storing}[sys.argv.pop(1)]()
    main()
