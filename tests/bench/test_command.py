"""`rumpus bench` as an operator runs it."""

import json
import subprocess

import pytest

from tests.support.ports import free_port
from tests.support.programs import RUMPUS


def bench(*arguments):
    return subprocess.run([RUMPUS, "bench", *arguments], capture_output=True, text=True, timeout=120)


def test_a_fixed_rate_over_two_processes_is_reported_as_json(stack):
    done = bench(stack.url, "--players", "9", "--rate", "100", "--seconds", "1", "--processes", "2", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["players"], report["processes"]) == (0, 8, 2)
    assert (report["errors"], report["reconnections"]) == ({}, 0)
    assert report["moves"] + report["unfinished"] == pytest.approx(100, abs=20)  # the schedule is seeded
    assert 0 < report["latencyMs"]["p50"] <= report["latencyMs"]["p99"] <= report["latencyMs"]["max"]


def test_flat_out_is_reported_in_words(stack):
    lines = bench(stack.url, "--players", "2", "--seconds", "0.2").stdout.splitlines()
    assert lines[0].split(None, 1) == ["Load", f"tictactoe, 2 players, flat out, at {stack.url}"]
    assert ["Errors", "0"] in [line.split() for line in lines]


def test_no_server_is_one_line():
    url = f"http://127.0.0.1:{free_port()}"
    done = bench(url, "--players", "2")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith(f"rumpus: cannot seat players at {url}: ")
    assert done.stderr.count("\n") == 1
