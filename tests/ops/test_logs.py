import json
import os
import pty
import subprocess
import sys

from tests.support.programs import environment

PROGRAM = """
import asyncio, os, structlog
from rumpus_bus.settings import Settings
from rumpus_ops import logs

async def fail():
    raise KeyError(os.environ["WORD"])

async def main():
    asyncio.create_task(fail())
    await asyncio.sleep(0)

logs.configure(Settings())
structlog.get_logger().info("greeted", name="two\\nlines \\x1b[2J")
asyncio.run(main())
raise ExceptionGroup("faults", [ValueError(os.environ["WORD"])])
"""


def run(stderr, **settings):
    variables = environment(**settings) | {"WORD": "marzipan"}
    return subprocess.run([sys.executable, "-c", PROGRAM], env=variables, stderr=stderr, text=True).stderr


def test_every_line_is_json_and_no_exception_says_its_secret():
    log = run(subprocess.PIPE)
    ours, of_asyncio, last_words = map(json.loads, log.splitlines())
    assert (ours["event"], ours["level"], ours["name"]) == ("greeted", "info", "two\nlines \x1b[2J")
    assert "KeyError" in of_asyncio["exception"]
    assert "ValueError" in last_words["exception"]
    assert "marzipan" not in log


def test_a_terminal_gets_text_with_its_fields_escaped():
    screen, terminal = pty.openpty()
    run(terminal)
    shown = os.read(screen, 65536).decode()
    for end in (screen, terminal):
        os.close(end)
    assert "greeted" in shown.splitlines()[0]
    assert r"'two\nlines \x1b[2J'" in shown
    assert not shown.startswith("{")


def test_debug_shows_the_messages():
    assert "KeyError: 'marzipan'" in run(subprocess.PIPE, log_level=" DEBUG ", log_format="text")
