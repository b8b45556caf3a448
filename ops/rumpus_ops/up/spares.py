"""Copies of this process that wait to become services. They share the libraries: most of each one's memory.

They are forked before there is a loop or a thread. A service that is started again is a new interpreter.
"""

import gc
import importlib
import multiprocessing
import os
import sys
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from structlog.testing import capture_logs

from rumpus.catalog import installed_games
from rumpus_ops.up.child import Running
from rumpus_ops.up.process_group import ProcessGroup

_OTHER_SERVICES = 3


class Spares:
    def __init__(self, game_files: int, main: Callable[[], None]) -> None:
        self._waiting: list[tuple[BaseProcess, Connection]] = []
        # Whatever is wrong with a game is said later, once the log is set up.
        with capture_logs():
            count = _OTHER_SERVICES + len(installed_games()) + game_files
        importlib.import_module("rumpus_worker.service")
        # A collection in a copy would write to every page.
        gc.freeze()
        # macOS's own libraries are not safe after a fork.
        for _ in range(count if sys.platform == "linux" else 0):
            orders, giving = multiprocessing.Pipe(duplex=False)
            process = multiprocessing.get_context("fork").Process(target=self._stand_by, args=(orders, main))
            self._waiting.append((process, giving))
            process.start()
            orders.close()

    def start(self, arguments: list[str], environment: dict[str, str], group: ProcessGroup) -> Running:
        """Run `rumpus` with these arguments."""
        if not self._waiting:
            return group.start([sys.executable, sys.argv[0], *arguments], env=environment)
        process, giving = self._waiting.pop()
        with giving:
            giving.send((arguments, environment, group.id))
        return _Forked(process)

    def close(self) -> None:
        """Dismiss those that were not needed."""
        while self._waiting:
            process, giving = self._waiting.pop()
            giving.close()
            process.join()

    def _stand_by(self, orders: Connection, main: Callable[[], None]) -> None:
        from setproctitle import setproctitle

        for _, giving in self._waiting:
            giving.close()
        try:
            with orders:
                arguments, environment, group = orders.recv()
        except (EOFError, KeyboardInterrupt):
            return
        os.setpgid(0, group)
        sys.argv[1:] = arguments
        setproctitle(" ".join([sys.executable, *sys.argv]))
        os.environ.update(environment)
        main()


class _Forked:
    def __init__(self, process: BaseProcess) -> None:
        self._process = process

    def terminate(self) -> None:
        self._process.terminate()

    def kill(self) -> None:
        self._process.kill()

    def poll(self) -> int | None:
        return self._process.exitcode

    def wait(self) -> int:
        self._process.join()
        return self._process.exitcode or 0
