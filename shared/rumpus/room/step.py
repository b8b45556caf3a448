"""One request, disconnection or timer on its way through a room."""

import msgspec

from rumpus.game import Event, Game, Table
from rumpus.game.state import Effects, RoomState


class Step(msgspec.Struct):
    """Every move makes one, with its effects and its table. A struct is made without running any Python."""

    state: RoomState
    game: Game
    effects: Effects
    table: Table
    tells_game: bool = True
    wakes_bots: bool = True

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
