"""The options of `rumpus status`, `who`, `ban`, `unban`, `close`, `forget` and `discard-webhooks`."""

from pathlib import Path
from typing import Annotated

import typer

Data = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The --data of a `rumpus up`, if it was given one.")
]
Target = Annotated[
    str, typer.Argument(metavar="UID|ADDRESS", help="A player's uid, an IP address, or a range of them.")
]
Gid = Annotated[str, typer.Argument(metavar="GID", help="The room's code, or its link.")]


def status(
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Refresh every second, until Ctrl-C.")] = False,
    data: Data = None,
) -> None:
    """Show replicas, partitions, backlogs, rooms and players."""
    from rumpus_ops.admin import runner, status

    runner.run(data, lambda bus, settings: status.show(bus, settings, as_json, watch))


def who(gid: Gid, data: Data = None) -> None:
    """List the uid and name of everyone in a room."""
    from rumpus_bus.operations import moderation
    from rumpus_ops.admin import runner

    code = moderation.read_room(gid)
    for person in runner.run(data, lambda bus, _: moderation.who(bus, code)):
        print(f"{person.uid}  {person.presence:8}  {person.name!r}")


def ban(
    target: Target,
    force: Annotated[bool, typer.Option("--force", help="Ban it even if a proxy has that address.")] = False,
    data: Data = None,
) -> None:
    """Disconnect a player or an address, and keep them out."""
    from rumpus_bus.operations import moderation
    from rumpus_bus.stored.bans import target_of
    from rumpus_ops.admin import runner

    entry = moderation.read_ban(target)
    changed = runner.run(data, lambda bus, _: moderation.ban(bus, entry, force=force))
    print(f"{target_of(entry)} is {'now' if changed else 'already'} banned.")


def unban(target: Target, data: Data = None) -> None:
    """Lift a ban. `rumpus status` lists them."""
    from rumpus_bus.operations import moderation
    from rumpus_bus.stored.bans import target_of
    from rumpus_ops.admin import runner

    entry = moderation.read_ban(target)
    runner.run(data, lambda bus, _: moderation.unban(bus, entry))
    print(f"{target_of(entry)} is no longer banned.")


def close(gid: Gid, data: Data = None) -> None:
    """Close a room, and tell everyone in it."""
    from rumpus_bus.operations import moderation
    from rumpus_ops.admin import runner

    code = moderation.read_room(gid)
    closed = runner.run_with_mailer(data, lambda mailer: moderation.close(mailer, code))
    print(f"{closed} is closed.")


def forget(
    uid: Annotated[str, typer.Argument(metavar="UID", help="The player's uid.")], data: Data = None
) -> None:
    """Erase a player's name and record. It needs a running scorekeeper."""
    from rumpus_bus.operations import moderation, scorekeeper
    from rumpus_ops.admin import runner

    player = moderation.read_uid(uid)
    had_record = runner.run_with_scorekeeper(data, lambda mailer: scorekeeper.forget(mailer, player))
    print(f"{player} is forgotten." if had_record else f"No record of {player} was found.")


def discard_webhooks(data: Data = None) -> None:
    """Stop posting the results and turns that the webhook has not taken. It needs a running scorekeeper."""
    from rumpus_bus.messages.questions import DiscardDeliveries
    from rumpus_bus.operations import scorekeeper
    from rumpus_ops.admin import runner

    answer = runner.run_with_scorekeeper(data, lambda mailer: scorekeeper.order(mailer, DiscardDeliveries()))
    print(f"Posts discarded: {int(answer):,}. Their results are still at /api/results.")


COMMANDS = (status, who, ban, unban, close, forget, discard_webhooks)
