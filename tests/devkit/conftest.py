"""The example, installed as someone else's package would be, and browsers to play it in."""

import shutil
import subprocess
import sys

import pytest

from tests.browser.conftest import browser, console_errors, visit  # noqa: F401
from tests.support.programs import ROOT


@pytest.fixture(scope="session")
def example_copy(tmp_path_factory):
    """Outside the checkout, so that it leans on none of the checkout's files or settings."""
    return shutil.copytree(ROOT / "examples" / "liars-dice", tmp_path_factory.mktemp("author") / "liars-dice")


@pytest.fixture(scope="session")
def with_example(example_copy, tmp_path_factory):
    """The environment variables under which it is installed."""
    folder = tmp_path_factory.mktemp("site-packages")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", folder, example_copy], check=True
    )
    return {"PYTHONPATH": str(folder)}
