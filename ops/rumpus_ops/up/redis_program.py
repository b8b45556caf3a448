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


def find_redis(product: str | None = None) -> str:
    """Return the path of a recent server. It prefers this product, which is `Redis` or `Valkey`."""
    prefix = platformdirs.user_cache_path("rumpus") / "redis"
    fetched = str(prefix / "bin" / "redis-server")
    found = _all_on_path("redis-server") + _all_on_path("valkey-server")
    if shutil.which(fetched):
        found.append(fetched)
    recent = []
    for path in found:
        its_product, major_version = _identify(path)
        if major_version >= OLDEST_MAJOR_VERSION:
            if product in (None, its_product):
                return path
            recent.append(path)
    if (product == "Redis" or not recent) and _fetch(prefix):
        return fetched
    if recent:
        print(f"rumpus: {product} wrote this data, and is not installed: trying {recent[0]}", file=sys.stderr)
        return recent[0]
    if found:
        raise StartupError(
            f"{found[0]} is too old: put Redis or Valkey {OLDEST_MAJOR_VERSION} or newer on PATH, "
            "or install micromamba, and Rumpus will fetch one"
        )
    commands = (command for manager, command in INSTALL_COMMANDS.items() if shutil.which(manager))
    command = next(commands, "conda install -c conda-forge redis-server")
    raise StartupError(f"Redis {OLDEST_MAJOR_VERSION} or newer is needed. Install it with: {command}")


def _all_on_path(name: str) -> list[str]:
    paths = (shutil.which(name, path=folder) for folder in os.get_exec_path())
    return [path for path in paths if path]


def _identify(program: str) -> tuple[str, int]:
    """Read the product and its major version from the banner, since `redis-server` may be Valkey."""
    banner = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    version = re.search(r"\bv=(\d+)", banner)
    product = "Valkey" if "valkey" in banner.lower() else "Redis"
    major_version = int(version[1]) if version else 0
    return product, major_version


def _fetch(prefix: Path) -> bool:
    conda = shutil.which("micromamba") or shutil.which("conda")
    if not conda:
        return False
    print(f"Fetching Redis from conda-forge into {prefix}", file=sys.stderr)
    package = f"redis-server>={OLDEST_MAJOR_VERSION}"
    command = [conda, "create", "-qy", "-p", str(prefix), "--override-channels", "-c", "conda-forge", package]
    return subprocess.run(command, stdout=subprocess.DEVNULL).returncode == 0
