"""Child processes that cannot outlive their parent."""

import subprocess
from typing import Any


class ProcessGroup:
    """A process group that is killed when this object is closed, or when this process ends in any way.

    Its leader is a shell that waits for the end of a pipe, which the kernel closes even after `kill -9`.
    Being a group of its own also keeps the terminal's Ctrl-C from the children, so that the parent can
    stop them in order.
    """

    def __init__(self) -> None:
        self._leader = subprocess.Popen(
            ["/bin/sh", "-c", "trap '' HUP INT TERM; read -r _; kill -KILL 0"],
            stdin=subprocess.PIPE,
            process_group=0,
        )
        self.id = self._leader.pid

    def start(self, command: list[str], **options: Any) -> subprocess.Popen[bytes]:
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=self.id, **options)

    def close(self) -> None:
        self._leader.communicate()
