"""The programs that tests run. `./run test` installs them."""

import os
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
RUMPUS = str(Path(sys.executable).with_name("rumpus"))


def program(name, package=None):
    """The path of `name`, such as "valkey-server" or "promtool": conda-forge's if `./run test` fetched it."""
    path = shutil.which(Path(sys.prefix, "tools", package or name, "bin", name)) or shutil.which(name)
    return path or missing(f"{name} is not installed: `./run test` installs what a `needs` marker names")


def missing(reason):
    """Skips the test, except in CI, where a test that cannot run is a failure."""
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def environment(**settings):
    """This process's environment with only the given settings: `grace_seconds=1` is RUMPUS_GRACE_SECONDS."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("RUMPUS_")}
    inherited.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of hundreds of processes compiles Rumpus again
    return inherited | {f"RUMPUS_{name.upper()}": str(value) for name, value in settings.items()}
