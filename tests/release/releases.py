"""Earlier releases, installed from this checkout's history."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support.programs import ROOT

FIRST = "d85f14c"
SECOND = "29f3a48"
"""Both call themselves 0.1.0."""


class NotInHistory(Exception):
    pass


@dataclass
class Release:
    source: Path
    installed: Path

    @property
    def rumpus(self):
        return str(self.installed / "bin" / "rumpus")

    @property
    def env(self):
        """Puts the release ahead of this checkout, whose libraries it shares."""
        return {"PYTHONPATH": str(self.installed)}

    @property
    def game_files(self):
        return example_games(self.source)


def example_games(source):
    """The value of RUMPUS_GAME_FILES for the examples in a tree of the source."""
    examples = source / "examples"
    return json.dumps([str(examples / "nim.py"), str(examples / "liars-dice/liars_dice/game.py")])


def install(commit, folder):
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        raise NotInHistory(f"this checkout's history lacks {commit}: try `git fetch --unshallow`")
    release = Release(source=folder / "source", installed=folder / "installed")
    release.source.mkdir()
    subprocess.run(["tar", "-x", "-C", release.source], input=archive.stdout, check=True)
    pip = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--offline", "--target", release.installed, release.source], check=True)
    return release
