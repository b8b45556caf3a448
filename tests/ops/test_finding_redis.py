import shutil
import subprocess

import pytest

from rumpus_bus.errors import StartupError
from rumpus_ops.up.redis_program import find_redis
from tests.support.programs import ROOT, missing

MICROMAMBA = shutil.which("micromamba")


@pytest.fixture
def only_on_path(tmp_path, monkeypatch):
    """Makes an empty PATH and cache, and returns a function that adds a program printing one line."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")

    def add(name, line=""):
        (tmp_path / name).write_text(f"#!/bin/sh\necho '{line}'\n")
        (tmp_path / name).chmod(0o755)
        return str(tmp_path / name)

    return add


def test_an_old_redis_is_passed_over_for_valkey(only_on_path):
    only_on_path("redis-server", "Redis server v=6.0.16 sha=00000000:0")
    valkey = only_on_path("valkey-server", "Valkey server v=10.1.0 sha=00000000:0")
    assert find_redis() == valkey


def test_an_old_redis_alone_is_refused(only_on_path):
    only_on_path("redis-server", "Redis server v=6.0.16 sha=00000000:0")
    with pytest.raises(StartupError, match="redis-server is too old"):
        find_redis()


@pytest.mark.parametrize(
    ("manager", "command"), [("apt-get", "sudo apt-get install redis-server"), ("brew", "brew install redis")]
)
def test_with_none_it_gives_this_system_s_command(only_on_path, manager, command):
    only_on_path(manager)
    with pytest.raises(StartupError, match=f"Install it with: {command}$"):
        find_redis()


@pytest.mark.needs("other-redis")
def test_micromamba_fetches_one_once(only_on_path, tmp_path, monkeypatch):
    # Installing the other Redis servers has left the packages in micromamba's cache.
    monkeypatch.setenv("MAMBA_OFFLINE", "true")
    (tmp_path / "micromamba").symlink_to(MICROMAMBA or missing("micromamba is not installed"))
    fetched = find_redis()
    assert b"Redis server" in subprocess.check_output([fetched, "--version"])
    (tmp_path / "micromamba").unlink()
    assert find_redis() == fetched


@pytest.mark.parametrize(("present", "installs"), [("ls", True), ("valkey-server", False), ("conda", False)])
def test_run_asks_the_package_manager_last_and_says_so_first(only_on_path, present, installs):
    only_on_path(present)
    only_on_path("brew", "brew ran")
    script = "root=.; . ./ops/install.sh; install_redis"
    said = subprocess.check_output(["/bin/sh", "-c", script], cwd=ROOT, stderr=subprocess.STDOUT, text=True)
    warning = "==> Installing with the system's package manager: brew install redis"
    assert said.splitlines() == ([warning, "brew ran"] if installs else [])
