"""Roll as often as you dare, and bank your points before you roll a one."""

from random import Random
from typing import Any

from pydantic import Field

from rumpus.game import Event, Game, Left, Model, Properties, Refused, Request, Seats, Spec, Table, View


class Options(Properties):
    goal: int = Field(default=30, ge=10, le=200)
    """The points that win."""


class Roll(Request):
    """Add a die to the pot. A one empties it, and ends your turn."""


class Bank(Request):
    """Keep the pot, and end your turn."""


class Fields(Model):
    """What `view` shows."""

    scores: dict[str, int]
    turn: str
    pot: int
    die: int | None


def bot(view: dict[str, Any], uid: str, options: Options, random: Random) -> Request | None:
    if "roll" not in view["actions"]:
        return None
    enough = min(random.randint(8, 16), options.goal - view["scores"][uid])
    return Bank() if view["pot"] >= enough else Roll()


class Rules(Game):
    spec = Spec(
        name="starter-name",
        title="Starter title",
        description="Roll as often as you dare.",
        seats=Seats(2, 4),
        requests=[Roll, Bank],
        view=Fields,
        bot=bot,
        bot_stands_in=True,
    )

    properties: Options = Options()
    scores: dict[str, int] = {}
    turn: str = ""
    pot: int = 0
    die: int | None = None

    def begin(self, table: Table) -> None:
        self.scores = dict.fromkeys(table.players, 0)
        self.turn, self.pot, self.die = table.players[0], 0, None

    def view(self, table: Table, viewer: str | None) -> View:
        if table.round == 0:
            return View("waiting")
        offered: list[type[Request]] = [Roll, Bank] if self.pot else [Roll]
        return View(
            "play" if table.under_way else "over",
            offered if table.under_way and viewer == self.turn else [],
            scores=self.scores,
            turn=self.turn,
            pot=self.pot,
            die=self.die,
        )

    def act(self, table: Table, uid: str, request: Request) -> None:
        if not table.under_way or uid != self.turn:
            raise Refused("not_your_turn", "It is not your turn.")
        if isinstance(request, Roll):
            self.die = table.random.randint(1, 6)
            self.pot += self.die
            if self.die == 1:
                self._pass_turn()
        elif not self.pot:
            raise Refused("illegal", "Roll first.")
        else:
            self.scores[uid] += self.pot
            if self.scores[uid] >= self.properties.goal:
                self._end(table)
            else:
                self._pass_turn()

    def react(self, table: Table, event: Event) -> None:
        if isinstance(event, Left) and table.under_way:
            if event.uid == self.turn:
                self._pass_turn()
            del self.scores[event.uid]
            if len(self.scores) == 1:
                self._end(table)

    def _pass_turn(self) -> None:
        order = [*self.scores]
        self.turn, self.pot = order[(order.index(self.turn) + 1) % len(order)], 0

    def _end(self, table: Table) -> None:
        """Whoever has the turn has won."""
        self.pot = 0
        table.end_round(ranks={uid: 1 if uid == self.turn else 2 for uid in self.scores})
