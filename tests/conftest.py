"""Fixtures that start real processes. Under pytest-xdist each worker has its own."""

import os
import signal
from contextlib import AsyncExitStack, ExitStack, closing
from pathlib import Path

import pytest

from rumpus.catalog import installed_games
from tests.support.processes import Processes
from tests.support.redis_kinds import REDIS_KINDS
from tests.support.stack import Stack

LOG_LINES = 40
LONG_TESTS = tuple(Path(__file__).with_name("long.txt").read_text().splitlines())
SLOW_FILES = {
    "test_schedule",
    "test_upgrade",
    "test_install",
    "test_replicas",
    "test_backend",
    "test_mutants",
}

# A shell's background job ignores SIGINT, and so would every process that a test then sends Ctrl-C to.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="also run the tests in tests/long.txt")
    parser.addoption(
        "--redis",
        choices=REDIS_KINDS,
        default=os.environ.get("TEST_REDIS", "default"),
        help="the kind of Redis that stacks run on (also TEST_REDIS)",
    )


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--long"):
        config.hook.pytest_deselected(items=[item for item in items if item.nodeid in LONG_TESTS])
        items[:] = [item for item in items if item.nodeid not in LONG_TESTS]
    # Files that take minutes go first, so that no core is left to finish one alone.
    items.sort(key=lambda item: item.path.stem not in SLOW_FILES)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.failed:
        for processes in Processes.open:
            for process in processes.started:
                if lines := process.log().splitlines()[-LOG_LINES:]:
                    report.sections.append((str(process.log_file), "\n".join(lines)))
    return report


@pytest.fixture(scope="session")
def redis_kind(request):
    """`--redis`, unless a test is parametrized with `"redis_kind", [...], indirect=True`."""
    return getattr(request, "param", request.config.getoption("--redis"))


@pytest.fixture(scope="session")
def stack(tmp_path_factory, redis_kind):
    """Shared, so harm nothing in it: two gateways, a matchmaker, two tic-tac-toe workers, one of each other.

    Every test comes from one address, so limits are lifted here.
    """
    with closing(Stack(tmp_path_factory.mktemp("stack"), redis_kind, rate_limit=0)) as shared:
        yield shared.populate(gateways=2, workers=["tictactoe", *installed_games([])])


def _make_stack(tmp_path_factory, redis_kind):
    """`make_stack(gateways=1, matchmakers=1, workers=["tictactoe"], redis=..., env=..., **settings)`"""
    with ExitStack() as cleanup:

        def make(gateways=1, matchmakers=1, workers=("tictactoe",), redis=redis_kind, **settings):
            private = Stack(tmp_path_factory.mktemp("stack"), redis, **settings)
            cleanup.callback(private.close)
            return private.populate(gateways, matchmakers, workers)

        yield make


make_stack = pytest.fixture(_make_stack, name="make_stack")
make_module_stack = pytest.fixture(_make_stack, name="make_module_stack", scope="module")


@pytest.fixture
def processes(tmp_path_factory):
    """For starting any other program, with the same clean-up and the same logs on failure."""
    with closing(Processes(tmp_path_factory.mktemp("processes"))) as started:
        yield started


@pytest.fixture
async def cleanup():
    async with AsyncExitStack() as stack:
        yield stack
