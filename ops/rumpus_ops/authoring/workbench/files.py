"""The files that the game's code has read, whether as it loaded or as a rule ran."""

import os
import sys
import threading
from contextlib import suppress
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from rumpus_bus.engine.watch import WATCH
from rumpus_ops.authoring.source import Source, is_installed

Stamp = tuple[int, int] | None


class ReadFiles:
    """It learns of them from Python's audit events, for as long as the process lasts."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._stamps: dict[Path, Stamp] = {}
        self._written: set[Path] = set()
        """What the game has written since the last look, since it must not reload itself by that."""
        sys.addaudithook(self._hear)

    def take_change(self) -> bool:
        """Returns whether any has changed since it was first read, or since the last call."""
        before = self._stamps
        self._stamps = {file: stamp_of(file) for file in before}
        changed = {file for file, stamp in self._stamps.items() if stamp != before[file]} - self._written
        self._written = set()
        return bool(changed)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "os.listdir", "os.scandir", "os.rename") or WATCH.step is None:
            return
        if threading.current_thread() is not threading.main_thread():
            return
        if not isinstance(arguments[0], str | bytes | os.PathLike):
            return
        path = Path(os.fsdecode(arguments[0])).absolute()
        if event == "os.rename":
            target = Path(os.fsdecode(arguments[1])).absolute()
            self._written |= {path, target, target.parent}
        elif event != "open":
            if self._source.is_own(path):
                self._add(path)
        elif arguments[2] & (os.O_WRONLY | os.O_RDWR):
            self._written |= {path, path.parent}
        elif path.suffix in (".py", ".pyc"):
            self._add_module(path)
        elif not is_installed(path) and not path.is_relative_to("/proc") and not path.is_char_device():
            self._add(path)

    def _add_module(self, file: Path) -> None:
        with suppress(ValueError):
            file = Path(source_from_cache(str(file)))
        if self._source.is_own(file):
            self._add(file)
            # The folder changes when it gains a module that an import has missed.
            self._add(file.parent)

    def _add(self, path: Path) -> None:
        self._stamps.setdefault(path, stamp_of(path))


def stamp_of(path: Path) -> Stamp:
    """The stamp changes when the file is saved. A missing file has none."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size
