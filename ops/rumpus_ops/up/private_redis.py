"""The Redis that `rumpus up` runs for itself, and the folder that it keeps rooms in."""

import fcntl
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

import platformdirs
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from rumpus_bus.errors import StartupError
from rumpus_ops.up import aof
from rumpus_ops.up.process_group import ProcessGroup
from rumpus_ops.up.redis_program import find_redis

LONGEST_SOCKET_PATH = 103  # macOS; Linux allows 107


def default_folder() -> Path:
    return platformdirs.user_data_path("rumpus")


class PrivateRedis:
    """It listens only on a unix socket that nobody but this user can open."""

    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        self.folder = folder.expanduser().absolute()
        self.log = self.folder / "redis.log"
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock = cleanup.enter_context((self.folder / "lock").open("w"))
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise StartupError(
                f"another `rumpus up` is using {self.folder}: stop it, or choose another folder with --data"
            ) from None
        except OSError as error:
            raise StartupError(f"cannot keep data in {self.folder}: {error.strerror}") from None
        self._program = find_redis(aof.written_by(self.folder))
        self._socket = self.folder / "redis.sock"
        if len(bytes(self._socket)) > LONGEST_SOCKET_PATH:
            elsewhere = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="rumpus-"))
            # `rumpus status` looks in the data folder, so a symlink stays there.
            symlink = self._socket
            self._socket = Path(elsewhere, "redis.sock")
            symlink.unlink(missing_ok=True)
            symlink.symlink_to(self._socket)
        self.url = f"unix://{quote(str(self._socket))}"

    def start(self, group: ProcessGroup) -> subprocess.Popen[bytes]:
        if copy := aof.repair_tail(self.folder):
            print(
                "rumpus: repaired Redis's append-only file, whose last write was torn, as by a power cut. "
                f"Nobody had been told of that write. The file as it was is kept as {copy}",
                file=sys.stderr,
            )
        options = {
            "port": "0",
            "unixsocket": str(self._socket),
            "unixsocketperm": "600",
            "appendonly": "yes",
            "appendfsync": "always",
            "save": "",
        }
        command = [self._program]
        for name, value in options.items():
            command += [f"--{name}", value]
        with self.log.open("ab") as log:
            # Redis exits if the locale that it is given is not installed.
            env = os.environ | {"LC_ALL": "C"}
            # Redis shares the lock, so that the folder is taken for as long as anything can write to it.
            return group.start(
                command, cwd=self.folder, env=env, stdout=log, stderr=log, pass_fds=[self._lock.fileno()]
            )

    def answers(self) -> bool:
        try:
            with redis.Redis.from_url(self.url, retry=Retry(NoBackoff(), 0)) as client:
                return bool(client.ping())
        except redis.RedisError:
            return False
