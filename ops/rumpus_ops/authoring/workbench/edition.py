"""The game as it was last saved, and the watch for the next save."""

import asyncio
import linecache
import sys
import traceback
from functools import partial
from pathlib import Path

from rumpus.catalog import BadGameFile
from rumpus_bus.engine.watch import WATCH, TooSlow
from rumpus_gateway.languages.po_files import files_in, texts_in
from rumpus_ops.authoring.source import Source
from rumpus_ops.authoring.workbench.failures import explain, explain_job
from rumpus_ops.authoring.workbench.files import ReadFiles, Stamp, stamp_of
from rumpus_ops.authoring.workbench.job_files import JobFiles, load_for_jobs

_LOOK_SECONDS = 0.15


class Edition:
    def __init__(self, path: Path, scratch: Path) -> None:
        # A rule may import a module at any time, and a new `__pycache__` would look like a save.
        sys.dont_write_bytecode = True
        self._source = Source(path)
        self._job_files = JobFiles(scratch / "job-files")
        self.load_rules = partial(load_for_jobs, path.expanduser().resolve(), scratch / "job-files")
        self._files = ReadFiles(self._source)
        self.rules = WATCH.run(object(), self._source.load)
        """The last that loaded."""
        self.problem = ""
        """Why the latest save did not."""
        self.client_number = 0
        self._client_stamps = self._stamp_client()

    @property
    def translation_problem(self) -> str:
        """Why a translation is left out. That stops nothing else."""
        files = files_in(self.rules.spec.locales).values()
        return "\n".join(problem for file in files for problem in texts_in(file)[1])

    async def next_rules(self, stop: asyncio.Event) -> None:
        """Returns when new rules have loaded, or at `stop`."""
        while not stop.is_set():
            await asyncio.sleep(_LOOK_SECONDS)
            self._job_files.tell(self._files)
            changed = self._files.take_change()
            if (stamps := self._stamp_client()) != self._client_stamps:
                # The game may have lost its client or gained a language, which only loading it again shows.
                changed |= not any(file.name == "game.js" for file in stamps)
                changed |= any(file.suffix == ".po" for file in stamps.keys() ^ self._client_stamps.keys())
                self._client_stamps = stamps
                self.client_number += 1
            if changed and self._load():
                return

    def report(self, error: BaseException) -> str:
        """Print an exception from the game's code, and return the same text for the page."""
        linecache.checkcache()
        text = explain(error, self._source.is_own)
        print(text, file=sys.stderr)
        return text

    def report_job(self, heading: str, trace: str) -> str:
        """Like `report`, for the traceback that a job's process has sent."""
        text = explain_job(heading, trace, self._source.is_own)
        print(text, file=sys.stderr)
        return text

    def _load(self) -> bool:
        try:
            rules = WATCH.run(object(), self._source.load)
            if rules.spec.name != self.rules.spec.name:
                raise BadGameFile("The game has a new name: start `rumpus dev` again.")
        except TooSlow as error:
            self.problem = self.report(error)
            return False
        except BadGameFile as error:
            cause = traceback.format_exception_only(error.__cause__) if error.__cause__ else []
            self.problem = "".join([str(error), "\n\n", *cause])
            print(f"rumpus: {error}", file=sys.stderr)
            return False
        self.rules, self.problem = rules, ""
        return True

    def _stamp_client(self) -> dict[Path, Stamp]:
        folders = filter(None, [self.rules.spec.web, self.rules.spec.locales])
        return {file: stamp_of(file) for folder in folders for file in Path(folder).rglob("*")}
