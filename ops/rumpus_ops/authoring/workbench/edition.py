"""The game as it was last saved, and the watch for the next save."""

import asyncio
import sys
import traceback
from pathlib import Path

from rumpus.catalog import BadGameFile
from rumpus_bus.engine.watch import WATCH, TooSlow
from rumpus_ops.authoring.source import Source, Stamps, stamps_of

_LOOK_SECONDS = 0.15


class Edition:
    def __init__(self, path: Path) -> None:
        self._source = Source(path)
        self.rules = self._source.load()
        """The last that loaded."""
        self.problem = ""
        """Why the latest save did not."""
        self.client_number = 0
        self._stamps, self._client_stamps = self._source.stamps(), self._stamp_client()

    async def next_rules(self, stop: asyncio.Event) -> None:
        """Returns when new rules have loaded, or at `stop`."""
        while not stop.is_set():
            await asyncio.sleep(_LOOK_SECONDS)
            if (stamps := self._stamp_client()) != self._client_stamps:
                self._client_stamps = stamps
                self.client_number += 1
                # The game may have lost its client, which only loading it again shows.
                if not any(file.name == "game.js" for file in stamps):
                    self._stamps = {}
            if (stamps := self._source.stamps()) != self._stamps:
                loaded = self._load()
                # A save during the load must still count, and a file that it has just imported must not.
                self._stamps = self._source.stamps() | stamps
                if loaded:
                    return

    def _load(self) -> bool:
        try:
            rules = WATCH.run(object(), self._source.load)
            if rules.spec.name != self.rules.spec.name:
                raise BadGameFile("The game has a new name: start `rumpus dev` again.")
        except (BadGameFile, TooSlow) as error:
            cause = error.__cause__ or error
            own = [] if cause is error else traceback.format_exception_only(cause)
            self.problem = "".join([str(error) or "The game's code did not finish loading.", "\n\n", *own])
            print(f"rumpus: {error}", file=sys.stderr)
            return False
        self.rules, self.problem = rules, ""
        return True

    def _stamp_client(self) -> Stamps:
        web = self.rules.spec.web
        return stamps_of(set(Path(web).rglob("*"))) if web else {}
