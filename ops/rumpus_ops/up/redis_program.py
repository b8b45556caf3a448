"""Finding a Redis server to run, or fetching conda-forge's."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

from rumpus_bus.errors import StartupError

OLDEST_MAJOR_VERSION = 7
INSTALL_COMMANDS = {
    "brew": "brew install redis",
    "apt-get": "sudo apt-get install redis-server",
    "dnf": "sudo dnf install valkey",
    "pacman": "sudo pacman -S valkey",
    "apk": "sudo apk add redis",
}


def find_redis() -> str:
    """The path of a recent `redis-server` or `valkey-server`."""
    prefix = platformdirs.user_cache_path("rumpus") / "redis"
    fetched = str(prefix / "bin" / "redis-server")
    found = [path for name in ("redis-server", "valkey-server", fetched) if (path := shutil.which(name))]
    for path in found:
        if _major_version(path) >= OLDEST_MAJOR_VERSION:
            return path
    if _fetch(prefix):
        return fetched
    if found:
        raise StartupError(
            f"{found[0]} is too old: put Redis or Valkey {OLDEST_MAJOR_VERSION} or newer on PATH, "
            "or install micromamba, and Rumpus will fetch one"
        )
    commands = (command for manager, command in INSTALL_COMMANDS.items() if shutil.which(manager))
    command = next(commands, "conda install -c conda-forge redis-server")
    raise StartupError(f"Redis {OLDEST_MAJOR_VERSION} or newer is needed. Install it with: {command}")


def _major_version(program: str) -> int:
    banner = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    version = re.search(r"\bv=(\d+)", banner)
    return int(version[1]) if version else 0


def _fetch(prefix: Path) -> bool:
    conda = shutil.which("micromamba") or shutil.which("conda")
    if not conda:
        return False
    print(f"Fetching Redis from conda-forge into {prefix}", file=sys.stderr)
    package = f"redis-server>={OLDEST_MAJOR_VERSION}"
    command = [conda, "create", "-qy", "-p", str(prefix), "--override-channels", "-c", "conda-forge", package]
    return subprocess.run(command, stdout=subprocess.DEVNULL).returncode == 0
