"""Real processes that a test can harm. None outlives the test run, even if that is killed."""

import signal
from contextlib import ExitStack

from rumpus_ops.up.process_group import ProcessGroup
from tests.support.waiting import PATIENCE, wait_until


class Process:
    def __init__(self, group, name, command, log_file, ready, options):
        self.name = name
        self.command = command
        self.log_file = log_file
        self._group = group
        self._ready = ready
        self.options = options
        self.start(wait=False)

    @property
    def pid(self):
        return self._running.pid

    @property
    def alive(self):
        return self._running.poll() is None

    def log(self):
        """All that it has printed, over every restart."""
        return self.log_file.read_text(errors="replace")

    def start(self, wait=True):
        """Starts it again after it has ended, with the same port, settings and data."""
        with self.log_file.open("ab") as log:
            self._running = self._group.start(self.command, stdout=log, stderr=log, **self.options)
        if wait:
            self.wait_ready()

    def wait_ready(self):
        def ready():
            assert self.alive, f"{self.name} ended with status {self._running.returncode}:\n{self.log()}"
            return self._ready(self)

        wait_until(ready, f"{self.name} to be ready")

    def signal(self, number):
        self._running.send_signal(number)

    def wait(self, timeout=PATIENCE):
        """Its exit status."""
        return self._running.wait(timeout)

    def terminate(self):
        """SIGTERM. Returns its exit status once it has handed over."""
        self.signal(signal.SIGTERM)
        return self.wait()

    def kill(self):
        self.signal(signal.SIGKILL)
        self.wait()

    def freeze(self):
        self.signal(signal.SIGSTOP)

    def thaw(self):
        self.signal(signal.SIGCONT)

    def restart(self, wait=True):
        """`kill -9`, then `start`."""
        self.kill()
        self.start(wait)


class Processes:
    """The processes of one stack, with their logs in `folder`."""

    open = []

    def __init__(self, folder):
        self.folder = folder
        self.started = []
        self.cleanup = ExitStack()
        """For what must end with them."""
        self._group = ProcessGroup()
        Processes.open.append(self)

    def start(self, name, command, ready=lambda process: True, **options):
        """Does not wait. `ready(process)` is what `wait_ready` polls; `options` go to `Popen`."""
        name = f"{name}-{len(self.started)}"
        process = Process(self._group, name, command, self.folder / f"{name}.log", ready, options)
        self.started.append(process)
        return process

    def close(self):
        Processes.open.remove(self)
        self._group.close()
        for process in self.started:
            process.kill()
        self.cleanup.close()
