"""Finding a Redis server to run, or fetching conda-forge's."""

import os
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


def find_redis(make: str | None = None) -> str:
    """The path of a recent server. One of this make, `Redis` or `Valkey`, is preferred."""
    prefix = platformdirs.user_cache_path("rumpus") / "redis"
    fetched = str(prefix / "bin" / "redis-server")
    names = "redis-server", "valkey-server"
    found = [
        path for folder in os.get_exec_path() for name in names if (path := shutil.which(name, path=folder))
    ]
    found.sort(key=lambda path: names.index(Path(path).name))
    found += filter(shutil.which, [fetched])
    recent = []
    for path in found:
        its_make, major_version = _identify(path)
        if major_version >= OLDEST_MAJOR_VERSION:
            if make in (None, its_make):
                return path
            recent.append(path)
    if (make == "Redis" or not recent) and _fetch(prefix):
        return fetched
    if recent:
        print(f"rumpus: {make} wrote this data, and is not installed: trying {recent[0]}", file=sys.stderr)
        return recent[0]
    if found:
        raise StartupError(
            f"{found[0]} is too old: put Redis or Valkey {OLDEST_MAJOR_VERSION} or newer on PATH, "
            "or install micromamba, and Rumpus will fetch one"
        )
    commands = (command for manager, command in INSTALL_COMMANDS.items() if shutil.which(manager))
    command = next(commands, "conda install -c conda-forge redis-server")
    raise StartupError(f"Redis {OLDEST_MAJOR_VERSION} or newer is needed. Install it with: {command}")


def _identify(program: str) -> tuple[str, int]:
    """By its banner, since `redis-server` may be a link to Valkey."""
    banner = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    version = re.search(r"\bv=(\d+)", banner)
    return "Valkey" if "valkey" in banner.lower() else "Redis", int(version[1]) if version else 0


def _fetch(prefix: Path) -> bool:
    conda = shutil.which("micromamba") or shutil.which("conda")
    if not conda:
        return False
    print(f"Fetching Redis from conda-forge into {prefix}", file=sys.stderr)
    package = f"redis-server>={OLDEST_MAJOR_VERSION}"
    command = [conda, "create", "-qy", "-p", str(prefix), "--override-channels", "-c", "conda-forge", package]
    return subprocess.run(command, stdout=subprocess.DEVNULL).returncode == 0
