"""The options of `rumpus new`, `rumpus dev` and `rumpus types`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from rumpus_ops.service_process import run_service

_KEPT_FOR_DEV = ("GRACE_SECONDS", "IDLE_SECONDS", "MOVE_SECONDS", "MASTER_TIMEOUT_SECONDS", "CHAT", "ORIGINS")


def new(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="The name of the game, such as snakes-and-ladders.")
    ],
) -> None:
    """Write a small, complete game into ./NAME, to make your own."""
    from rumpus_ops.authoring.scaffold import write_game

    folder = write_game(name)
    print(f"Wrote a game into ./{folder}. Play it, and edit it as it runs:\n\n    rumpus dev {folder}")


def dev(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The game's file or folder.")] = Path(),
    port: Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="The port to listen on.")] = 8000,
    open_page: Annotated[
        bool, typer.Option("--open/--no-open", help="From a terminal, open a browser.")
    ] = True,
) -> None:
    """Work on a game: every seat side by side, reloaded at each save.

    It listens on this machine alone, and its rooms end with it.
    """
    from rumpus_ops.authoring.workbench.service import serve

    # A shell that is set up for a real server must not point this at it.
    for name in [name for name in os.environ if name.upper().startswith("RUMPUS_")]:
        if name.upper().removeprefix("RUMPUS_") not in _KEPT_FOR_DEV:
            del os.environ[name]
    os.environ["RUMPUS_LOG_LEVEL"] = "warning"
    run_service(serve, path, port, open_page)


def types(
    game: Annotated[str, typer.Argument(metavar="GAME", help="The name, file or folder of the game.")],
) -> None:
    """Print a game's options, requests, pushes and view as TypeScript."""
    from rumpus_ops.authoring.source import find_game
    from rumpus_ops.authoring.typescript import declarations

    print(declarations(find_game(game)), end="")
