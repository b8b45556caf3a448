"""The `rumpus` command. Each command imports what it runs, so that a process loads nothing else."""

import sys
from importlib import metadata
from pathlib import Path
from typing import Annotated

import typer

from rumpus.catalog import BadGameFile
from rumpus.messages import Refused
from rumpus_bus.errors import StartupError
from rumpus_ops.admin.commands import COMMANDS as ADMIN_COMMANDS
from rumpus_ops.authoring.commands import dev, new, types
from rumpus_ops.bench.command import bench
from rumpus_ops.service_process import Metrics, run_service
from rumpus_ops.translating.command import translate

app = typer.Typer(
    help="A real-time multiplayer game server. Settings are RUMPUS_* environment variables.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Port = Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="The port to listen on.")]
MetricsPort = Annotated[
    int | None, typer.Option(min=1, max=65535, metavar="N", help="Serve metrics and probes on this port.")
]
MetricsHost = Annotated[str, typer.Option(metavar="H", help="The address to serve them on.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"rumpus {metadata.version('rumpus')}")
        raise typer.Exit


@app.callback()
def common_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
def up(
    port: Port = 8000,
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where rooms are kept.  [default: your user data folder]"),
    ] = None,
    lan: Annotated[bool, typer.Option("--lan", help="Let other devices on your network play.")] = False,
    game: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Also run the game in this Python file. May be repeated."),
    ] = None,
) -> None:
    """Run everything on this machine.

    Starts a gateway, the matchmaker, a scorekeeper, a worker for each game and, unless RUMPUS_REDIS_URL is
    set, a private Redis. Whichever of them dies is started again.
    """
    from rumpus_ops.up.stack import serve

    run_service(serve, port, data, lan, game or [])


@app.command()
def gateway(
    host: Annotated[str, typer.Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Port = 8000,
) -> None:
    """Run a gateway, which serves the page and holds sockets."""
    from rumpus_gateway.service import serve

    run_service(serve, host, port)


@app.command()
def matchmaker(metrics_port: MetricsPort = None, metrics_host: MetricsHost = "127.0.0.1") -> None:
    """Run a matchmaker, which counts players and pairs them."""
    from rumpus_matchmaker.service import serve

    run_service(serve, metrics=Metrics("matchmaker", metrics_host, metrics_port))


@app.command()
def worker(
    game: Annotated[str, typer.Argument(metavar="GAME", help="The game to serve, such as tictactoe.")],
    metrics_port: MetricsPort = None,
    metrics_host: MetricsHost = "127.0.0.1",
) -> None:
    """Run a worker, which plays one game's rooms."""
    from rumpus_worker.service import serve

    run_service(serve, game, metrics=Metrics(game, metrics_host, metrics_port, runs_jobs=True))


@app.command()
def scorekeeper(
    metrics_port: MetricsPort = None,
    metrics_host: MetricsHost = "127.0.0.1",
    new_database: Annotated[
        bool,
        typer.Option("--new-database", help="Have the installation use this database from now on, and exit."),
    ] = False,
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="With --new-database: the --data of a `rumpus up`, if it has one."),
    ] = None,
    supervised: Annotated[bool, typer.Option("--supervised", hidden=True)] = False,
) -> None:
    """Run a scorekeeper, which moves results into the database of RUMPUS_DATABASE_URL."""
    if new_database:
        from rumpus_ops.admin.new_database import adopt

        adopt(data)
        return
    if data and not supervised:
        raise StartupError("--data goes with --new-database; to serve, set RUMPUS_DATABASE_URL")
    from rumpus_scorekeeper.service import serve

    run_service(serve, supervised, data, metrics=Metrics("scorekeeper", metrics_host, metrics_port))


for command in (*ADMIN_COMMANDS, bench, new, dev, types, translate):
    app.command()(command)


def main() -> None:
    try:
        app()
    except (StartupError, BadGameFile) as error:
        sys.exit(f"rumpus: {error}")
    except Refused as refused:
        sys.exit(f"rumpus: {refused.message}")
