"""All that the clients sent and saw, in the order in which it happened."""

import asyncio
import json
import time
from typing import NamedTuple


class Record(NamedTuple):
    seconds: float
    connection: int | None
    what: str
    """`sent` or `got` with a frame as JSON, `closed` with the close code, `fault` with its name,
    or `stall` with the seconds for which the clients have just stood still."""
    detail: str


class History:
    """One process holds every client, so the order of its records is the order in real time."""

    def __init__(self, file):
        self.began = time.time()
        self._start = time.monotonic()
        self._file = file
        self._lines = file.open("w")

    def __iter__(self):
        self._lines.flush()
        with self._file.open() as lines:
            yield from (Record(*json.loads(line)) for line in lines)

    def add(self, connection, what, detail):
        seconds = round(time.monotonic() - self._start, 3)
        self._lines.write(json.dumps([seconds, connection, what, detail]) + "\n")

    async def note_stalls(self):
        """Until cancelled."""
        while True:
            due = time.monotonic() + 0.1
            await asyncio.sleep(0.1)
            if (late := time.monotonic() - due) > 0.5:
                self.add(None, "stall", f"{late:.3f}")

    def close(self):
        self._lines.close()
