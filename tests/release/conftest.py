"""The released commit, installed from git."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from benchmarks.install import RELEASED
from tests.support.programs import ROOT


@dataclass
class Release:
    source: Path
    installed: Path

    @property
    def rumpus(self):
        return str(self.installed / "bin" / "rumpus")

    @property
    def env(self):
        """Puts it ahead of this checkout, whose libraries it shares."""
        return {"PYTHONPATH": str(self.installed)}

    @property
    def game_files(self):
        examples = self.source / "examples"
        return json.dumps([str(examples / "nim.py"), str(examples / "liars-dice/liars_dice/game.py")])


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    archive = subprocess.run(["sh", "-c", f"git archive {RELEASED}"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout's history lacks the release, {RELEASED[:7]}: `git fetch --unshallow`")
    found = Release(tmp_path_factory.mktemp("released-source"), tmp_path_factory.mktemp("released"))
    subprocess.run(["tar", "-x", "-C", found.source], input=archive.stdout, check=True)
    install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*install, "--offline", "--target", found.installed, found.source], check=True)
    return found
