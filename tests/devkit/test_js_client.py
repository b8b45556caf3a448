"""The JavaScript client in Node, against a real server. The cases are in js-client/."""

import os
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.needs("node")

CASES = Path(__file__).with_name("js-client")
JWT_SECRET = "a-secret-that-only-these-tests-know-of"


@pytest.fixture(scope="module")
def site(make_module_stack):
    return make_module_stack(workers=["tictactoe", "minesweeper"], rate_limit=0, jwt_secret=JWT_SECRET)


@pytest.mark.parametrize("socket", ["ws", "standard"])
@pytest.mark.parametrize("file", sorted(path.name for path in CASES.glob("*.test.js")))
def test_in_node(site, file, socket):
    """`ws` delivers several frames in one tick, and the standard WebSocket need not.

    Node must also end by itself, so a timer or a socket that outlives `close` fails the test.
    """
    env = os.environ | {"SERVER_URL": site.url, "SOCKET": socket, "JWT_SECRET": JWT_SECRET}
    command = ["node", "--experimental-websocket", "--test-reporter=spec", CASES / file]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=150)
    assert done.returncode == 0, done.stdout + done.stderr
