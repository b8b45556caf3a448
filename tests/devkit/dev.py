"""Starting `rumpus dev`, and doing what an author does beside it."""

import subprocess
import sys

from tests.support.ports import free_port
from tests.support.programs import RUMPUS, environment


def start_dev(processes, path, **settings):
    port = free_port()
    command = [RUMPUS, "dev", path, "--port", str(port)]
    dev = processes.start("dev", command, lambda each: "is ready" in each.log(), env=environment(**settings))
    dev.url = f"http://127.0.0.1:{port}"
    dev.wait_ready()
    return dev


def edit(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new))


def run_test(file, folder):
    """It leaves no cache in the game's folder, where a new file counts as a save."""
    options = ["-q", "--disable-plugin-autoload", "-p", "no:cacheprovider"]
    subprocess.run([sys.executable, "-B", "-m", "pytest", *options, file], cwd=folder, check=True)
