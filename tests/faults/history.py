"""All that the clients sent and saw, in the order in which it happened."""

import json
import time
from typing import NamedTuple


class Record(NamedTuple):
    seconds: float
    connection: int | None
    what: str
    """`sent` or `got` with a frame as JSON, `closed` with the close code, or `fault` with its name."""
    detail: str


class History:
    """One process holds every client, so the order of its records is the order in real time."""

    def __init__(self):
        self._start = time.monotonic()
        # Plain tuples, which the garbage collector need not visit: its pauses would hold up the clients.
        self._records = []

    def __iter__(self):
        return map(Record._make, self._records)

    def add(self, connection, what, detail):
        self._records.append((round(time.monotonic() - self._start, 3), connection, what, detail))

    def save(self, file):
        with file.open("w") as lines:
            lines.writelines(json.dumps(record) + "\n" for record in self._records)
