"""All that a game's rules need. A game is plain synchronous Python that knows nothing of Redis or sockets."""

from rumpus.game.events import (
    Connected,
    Created,
    Disconnected,
    Event,
    Interrupted,
    JobDone,
    JobFailed,
    Left,
    RestartOffered,
    RestartWithdrawn,
    Timer,
)
from rumpus.game.jobs import job_key
from rumpus.game.leaderboard import Leaderboard
from rumpus.game.modes import Mode
from rumpus.game.rules import Game, Properties, View
from rumpus.game.spec import Seats, Spec
from rumpus.game.table import SPECTATORS, Member, RoomSettings, Table
from rumpus.messages import Model, Push, Refused, Request, Sentence

__all__ = [
    "SPECTATORS",
    "Connected",
    "Created",
    "Disconnected",
    "Event",
    "Game",
    "Interrupted",
    "JobDone",
    "JobFailed",
    "Leaderboard",
    "Left",
    "Member",
    "Mode",
    "Model",
    "Properties",
    "Push",
    "Refused",
    "Request",
    "RestartOffered",
    "RestartWithdrawn",
    "RoomSettings",
    "Seats",
    "Sentence",
    "Spec",
    "Table",
    "Timer",
    "View",
    "job_key",
]
