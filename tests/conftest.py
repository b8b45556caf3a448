"""Which tests run, and the fixtures that start real processes. Each pytest-xdist worker has its own."""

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
PROTOCOL_TESTS = Path(__file__).with_name("protocol")

# A shell's background job ignores SIGINT, and so would every process that a test then sends Ctrl-C to.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run every test, and not only the quick ones")
    parser.addoption("--write-needs", metavar="FILE", help="list there the tools that the chosen tests need")
    parser.addoption(
        "--redis",
        choices=REDIS_KINDS,
        default=os.environ.get("TEST_REDIS", "default"),
        help="the kind of Redis that stacks run on (also TEST_REDIS)",
    )


def pytest_collection_modifyitems(config, items):
    given_paths = config.args_source == pytest.Config.ArgsSource.ARGS
    if not given_paths and not config.getoption("--long"):
        config.hook.pytest_deselected(items=[item for item in items if not is_quick(item)])
        items[:] = [item for item in items if is_quick(item)]
    # Files with slow tests go first and those with no I/O last, so that no core is left to finish alone.
    slow_files = {item.path for item in items if item.get_closest_marker("slow")}
    files_with_io = {item.path for item in items if does_io(item)}
    items.sort(key=lambda item: (item.path not in slow_files, item.path not in files_with_io))


def pytest_collection_finish(session):
    if file := session.config.getoption("--write-needs"):
        needs = {tool for item in session.items for tool in needs_of(item)}
        Path(file).write_text(" ".join(sorted(needs)))


def is_quick(item):
    if item.get_closest_marker("slow") or item.get_closest_marker("needs"):
        return False
    if item.get_closest_marker("quick") or item.path.is_relative_to(PROTOCOL_TESTS):
        return True
    return not does_io(item)


def does_io(item):
    # Every fixture that starts a server or writes a file gets its folder from `tmp_path_factory`.
    by_a_fixture = "tmp_path_factory" in item.fixturenames or "browser" in item.fixturenames
    return by_a_fixture or hasattr(item.module, "subprocess")


def needs_of(item):
    """The tools that `./run test` installs for this test, by their names in ops/install.sh."""
    needs = {tool for marker in item.iter_markers("needs") for tool in marker.args}
    if does_io(item):
        needs.add("redis")
    if "browser" in item.fixturenames:
        # The accessibility checker is a package of Node's.
        needs |= {"chromium", "node"}
    if item.config.getoption("--redis") in ("newest", "valkey"):
        needs.add("other-redis")
    return needs


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return unskipped_in_ci((yield))


def unskipped_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped in CI. {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = unskipped_in_ci((yield))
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
