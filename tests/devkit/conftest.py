"""The example, installed as someone else's package would be, and browsers to play it in."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.browser.conftest import browser, console_errors, visit  # noqa: F401
from tests.support.programs import ROOT, RUMPUS


@pytest.fixture(scope="session")
def example_copy(tmp_path_factory):
    """Outside the checkout, so that it leans on none of the checkout's files or settings."""
    return shutil.copytree(ROOT / "examples" / "liars-dice", tmp_path_factory.mktemp("author") / "liars-dice")


@pytest.fixture(scope="session")
def with_example(example_copy, tmp_path_factory):
    """The environment variables under which it is installed."""
    return install(example_copy, tmp_path_factory.mktemp("site-packages"))


@pytest.fixture(scope="session")
def new_game(tmp_path_factory):
    """The folder that `rumpus new` writes."""
    home = tmp_path_factory.mktemp("author")
    subprocess.run([RUMPUS, "new", "push-your-luck"], cwd=home, check=True)
    return home / "push-your-luck"


@pytest.fixture(scope="session")
def with_new_game(new_game, tmp_path_factory):
    return install(new_game, tmp_path_factory.mktemp("site-packages"))


def install(package, folder):
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", folder, package], check=True
    )
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))}
