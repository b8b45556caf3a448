"""`rumpus`, but it freezes just before it first writes `TRIGGER` to Redis.

python -m tests.faults.stalling ENGINE worker GAME, where ENGINE is `sound` or a flaw in mutants.py.
"""

import signal
import sys

from rumpus_bus.redis_client.writer import Writer
from rumpus_ops.cli import main
from tests.faults import mutants

TRIGGER = "stalling"


def freeze_before_the_trigger():
    write = Writer.write

    def freeze_then_write(writer, *arguments):
        if any(isinstance(each, bytes) and TRIGGER.encode() in each for each in arguments):
            Writer.write = write
            signal.raise_signal(signal.SIGSTOP)
        return write(writer, *arguments)

    Writer.write = freeze_then_write


if __name__ == "__main__":
    engine = sys.argv.pop(1)
    if engine != "sound":
        getattr(mutants, engine)()
    freeze_before_the_trigger()
    main()
