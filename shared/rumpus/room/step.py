"""One request, disconnection or timer on its way through a room."""

from random import Random

from rumpus.game import Event, Game, RoomSettings, Table
from rumpus.game.state import Effects, RoomState


class Step:
    __slots__ = ("effects", "game", "state", "table", "tells_game")

    def __init__(
        self, state: RoomState, game: Game, now: float, random: Random, settings: RoomSettings
    ) -> None:
        self.state = state
        self.game = game
        self.effects = Effects()
        self.table = Table(state, self.effects, game.begin, now, random, settings)
        self.tells_game = True

    def tell(self, event: Event) -> None:
        if self.tells_game:
            self.game.react(self.table, event)

    def is_master(self, uid: str) -> bool:
        return self.game.spec.hosted and uid == self.state.owner

    def may_start(self, uid: str) -> bool:
        # A table whose creator has gone would otherwise have to fill up.
        return uid == self.state.owner or self.state.owner not in self.state.members

    def can_begin(self) -> bool:
        """Whether the room could begin a round now."""
        spec = self.game.spec
        return (
            spec.waits_for_players
            and not self.state.under_way
            and len(self.table.players) >= spec.seats.min
            and all(member.arrived for member in self.state.members.values())
        )
