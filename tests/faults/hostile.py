"""Tic-tac-toe with one more request, which does its worst."""

import ctypes
import dataclasses
import os
import re
import sys
import time
from typing import Any, Literal

from rumpus.game import Push, Request, Timer, View
from rumpus_games import tictactoe


class Noise(Push):
    text: str
    number: int = 0


def loop():
    while True:
        pass


def swallow():
    while True:
        try:  # noqa: SIM105
            time.sleep(60)
        except BaseException:
            pass


def misdo(game, table, what):
    match what:
        case "halve":
            game.pot = 5 / 2
        case "keep an object":
            game.junk = object()
        case "huge frame":
            table.send(Noise(text="x" * 40_000_000))
        case "huge output":
            for _ in range(4):
                table.send(Noise(text="x" * 10_000_000))
        case "huge number":
            table.send(Noise(text="", number=2**1100))
        case "huge room":
            game.junk = bytes(140_000_000)
        case _:
            STOPPERS[what]()


STOPPERS = {
    "raise": lambda: 1 / 0,
    "sys.exit": sys.exit,
    "loop": loop,
    "regex": lambda: re.match(r"(a+)+$", "a" * 64 + "b"),
    "swallow": swallow,
    "loop in C": lambda: sum(range(10**15)),
    "os._exit": lambda: os._exit(3),
    "segfault": lambda: ctypes.string_at(0),
}
FATAL = ["swallow", "loop in C", "os._exit", "segfault"]
MISDEEDS = [*STOPPERS, "halve", "keep an object", "huge frame", "huge output", "huge room"]


class Misdo(Request):
    what: str
    where: Literal["rule", "timer", "view"] = "rule"


class Dawdle(Request):
    seconds: float
    in_c: bool = False


class Shout(Request):
    size: int


class Hostile(tictactoe.TicTacToe):
    spec = dataclasses.replace(
        tictactoe.TicTacToe.spec,
        name="hostile",
        requests=[*tictactoe.TicTacToe.spec.requests, Misdo, Dawdle, Shout],
    )

    pot: int = 0
    junk: Any = None
    in_view: str = ""
    in_timer: str = ""

    def act(self, table, uid, request):
        match request:
            case Misdo(where="rule"):
                misdo(self, table, request.what)
            case Misdo(where="timer"):
                self.in_timer = request.what
                table.set_timer("trap", 0.2)
            case Misdo(where="view"):
                self.in_view = request.what
                table.refresh()
            case Dawdle():
                print("dawdling", file=sys.stderr, flush=True)
                # A call through `PyDLL` keeps every other thread from running.
                (ctypes.PyDLL(None).sleep if request.in_c else time.sleep)(int(request.seconds))
                self.pot += 1
            case Shout():
                table.send(Noise(text="x" * request.size))
            case _:
                super().act(table, uid, request)

    def react(self, table, event):
        if event == Timer("trap"):
            misdo(self, table, self.in_timer)
        else:
            super().react(table, event)

    def view(self, table, viewer):
        if self.in_view:
            misdo(self, table, self.in_view)
        view = super().view(table, viewer)
        return View(view.screen, view.actions, pot=self.pot, **view.fields)
