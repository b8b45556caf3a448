"""Rumpus as it reaches a user: a fresh clone, a wheel, a git URL."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.programs import ROOT
from tests.support.up import start_up

pytestmark = [pytest.mark.slow, pytest.mark.needs("wheels")]

UV = Path(sys.executable).with_name("uv")
WHEELS = Path(sys.prefix, "wheels")


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(autouse=True)
def no_package_index(monkeypatch):
    """pip takes everything from the wheels that `./run test` has downloaded."""
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", WHEELS.as_uri())


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the working tree as it stands, committed or not."""
    clone = tmp_path_factory.mktemp("clone")
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, clone / name)
    run("git", "init", "--quiet", cwd=clone)
    run("git", "add", ".", cwd=clone)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "All", cwd=clone)
    return clone


@pytest.fixture
def venv(tmp_path):
    """Holds the pinned dependencies and nothing that only tests use."""
    run(UV, "venv", "--quiet", "--python", sys.executable, tmp_path / "venv")
    offline = ["--no-index", "--find-links", WHEELS]
    run(UV, "pip", "sync", "--quiet", *offline, "--python", tmp_path / "venv", ROOT / "requirements.txt")
    # uv compiles nothing, and on busy cores seven processes that each compile these take over a minute.
    libraries = "alembic.command, pydantic_settings, redis.asyncio, starlette.applications, structlog, typer"
    run(tmp_path / "venv" / "bin" / "python", "-c", f"import {libraries}")
    return tmp_path / "venv"


def pip_install(venv, source):
    run(sys.executable, "-m", "pip", "--python", venv / "bin" / "python", "install", "--quiet", source)


def assert_serves_the_client(up):
    games = [f"/games/{game}/game.js" for game in ("tictactoe", "minesweeper", "impostor")]
    with httpx.Client(base_url=up.url, trust_env=False) as browser:
        scripts = re.findall(r'(?:src|href)="(/static/[^"]+)"', browser.get("/").text)
        assert scripts
        for path in scripts + games:
            assert browser.get(path).status_code == 200, path
    assert up.terminate() == 0


def test_a_wheel(clone, venv, processes, tmp_path):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist", cwd=clone)
    pip_install(venv, *(tmp_path / "dist").glob("*.whl"))
    run(venv / "bin" / "rumpus", "new", "mine", cwd=tmp_path)
    pip_install(venv, tmp_path / "mine")
    assert (
        run(venv / "bin" / "rumpus", "types", "mine") == (tmp_path / "mine/mine/web/fields.d.ts").read_text()
    )
    assert (tmp_path / "mine" / "Dockerfile").is_file()
    assert_serves_the_client(start_up(processes, command=[venv / "bin" / "rumpus", "up"]))


def test_a_git_url(clone, venv, processes):
    pip_install(venv, f"git+{clone.as_uri()}")
    assert_serves_the_client(start_up(processes, command=[venv / "bin" / "rumpus", "up"]))


def test_run_in_a_fresh_clone(clone, processes):
    assert "--lan" in run(clone / "run", "--help")
    up = start_up(processes, command=[clone / "run"])
    assert "Installing" not in up.log()
    assert_serves_the_client(up)
