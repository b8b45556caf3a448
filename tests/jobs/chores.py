"""A game whose jobs do what they are told, however bad. Each run leaves a line in a file."""

import asyncio
import ctypes
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from rumpus.game import Game, JobDone, JobFailed, Request, Seats, Spec, View, job_key

FOLDER = Path(os.environ["CHORES_FOLDER"])
SECRET = "the-secret-word"
LEAKED = []

if os.environ.get("CHORES_THREAD"):
    THREAD = threading.Thread(target=threading.Event().wait, daemon=True)
    THREAD.start()

if os.environ.get("CHORES_ADOPT"):
    # The worker then gets the orphans below it, and reaps none, as a container's first process does.
    PR_SET_CHILD_SUBREAPER = 36
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)


def note(name, pid=None):
    with (FOLDER / "runs").open("a") as runs:
        runs.write(f"{name} {pid or os.getpid()} {job_key()}\n")


def is_open(gate):
    return (FOLDER / gate).exists()


def fail():
    raise KeyError(SECRET)


async def fail_later():
    fail()


async def exit_later():
    sys.exit(SECRET)


def count_runs():
    return len((FOLDER / "runs").read_text().splitlines())


def die_during_the_next_job(runs):
    while count_runs() == runs:
        time.sleep(0.01)
    os._exit(0)


def misbehave(name, how):
    match how:
        case "block":
            time.sleep(600)
        case "spin":
            while True:
                pass
        case "hold the lock":
            ctypes.PyDLL(None).sleep(600)
        case "leave the group":
            os.setsid()
            time.sleep(90)
        case "leak":
            while len(LEAKED) < 100:
                LEAKED.append(b"x" * 10_000_000)
                time.sleep(0.01)
            time.sleep(600)
        case "start a program":
            program = subprocess.Popen(["sleep", "600"])
            note(f"{name}-program", program.pid)
            program.wait()
        case "die":
            os._exit(0)
        case "die during the next job":
            threading.Thread(target=die_during_the_next_job, args=[count_runs()]).start()
        case "raise":
            fail()
        case "exit":
            sys.exit(SECRET)
        case "cancel":
            raise asyncio.CancelledError(SECRET)
        case "fail in a thread":
            thread = threading.Thread(target=fail)
            thread.start()
            thread.join()
        case "print":
            print("hello from a job")
        case "tell the environment":
            return " ".join(os.environ)
        case "look at the thread":
            return str(THREAD.is_alive())
    return job_key()


def plain(name: str, how: str, gate: str) -> str:
    note(name)
    while not is_open(gate):
        time.sleep(0.02)
    return misbehave(name, how)


async def awaiting(name: str, how: str, gate: str) -> str:
    note(name)
    while not is_open(gate):  # noqa: ASYNC110
        await asyncio.sleep(0.2)
    match how.split("in a thread, "):
        case ["", rest]:
            return await asyncio.to_thread(misbehave, name, rest)
        case ["fail in a task"]:
            await asyncio.wait([asyncio.create_task(fail_later())])
        case ["exit in a task"]:
            await asyncio.create_task(exit_later())
        case ["refuse to stop"]:
            while True:
                with suppress(asyncio.CancelledError):
                    await asyncio.sleep(600)
    return misbehave(name, how)


class Order(Request):
    names: list[str]
    kind: str
    how: str = ""
    gate: str = ""
    """The job first waits until there is a file of this name."""
    seconds: float = 120


class Revoke(Request):
    name: str


class Move(Request):
    pass


def bot(view, uid, properties, random):
    if view["moves"]:
        return None
    note("bot")
    while not is_open("bots"):
        pass
    return Move()


class Chores(Game):
    spec = Spec(
        name="chores",
        title="Chores",
        seats=Seats(1, 2),
        requests=[Order, Revoke, Move],
        jobs=[plain, awaiting],
        bot=bot,
        bot_pause=(0.01, 0.02),
    )

    heard: dict[str, list[str]] = {}
    moves: int = 0

    def act(self, table, uid, request):
        match request:
            case Order():
                function = {"plain": plain, "async": awaiting}[request.kind]
                for name in request.names:
                    table.start_job(name, function, name, request.how, request.gate, seconds=request.seconds)
            case Revoke():
                table.cancel_job(request.name)
            case Move():
                self.moves += 1

    def react(self, table, event):
        match event:
            case JobDone(name, answer) | JobFailed(name, answer):
                self.heard.setdefault(name, []).append(answer)

    def view(self, table, uid):
        return View("play", heard=self.heard, moves=self.moves)
