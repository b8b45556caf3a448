"""Roll as often as you dare, and bank your points before you roll a one."""

from random import Random
from typing import Any

from pydantic import Field

from rumpus.game import (
    Event,
    Game,
    Interrupted,
    Left,
    Model,
    Properties,
    Refused,
    Request,
    Seats,
    Spec,
    Table,
    Timer,
    View,
)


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
    clock: float | None
    winners: list[str]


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
    people: list[str] = []
    """Those who began the round as people. If one of them is a bot now, it is a stand-in."""
    winners: list[str] = []

    def begin(self, table: Table) -> None:
        self.scores = dict.fromkeys(table.players, 0)
        self.people = [uid for uid in table.players if not table.members[uid].bot]
        self.turn, self.pot, self.die, self.winners = table.players[0], 0, None, []
        self._start_clock(table)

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
            clock=table.time_left("move"),
            winners=self.winners,
        )

    def act(self, table: Table, uid: str, request: Request) -> None:
        if not table.under_way or uid != self.turn:
            raise Refused("not_your_turn", "It is not your turn.")
        if isinstance(request, Roll):
            self.die = table.random.randint(1, 6)
            self.pot += self.die
            if self.die == 1:
                self._pass_turn(table)
            else:
                self._start_clock(table)
        elif not self.pot:
            raise Refused("illegal", "Roll first.")
        else:
            self.scores[uid] += self.pot
            if self.scores[uid] >= self.properties.goal:
                self._end(table)
            else:
                self._pass_turn(table)

    def react(self, table: Table, event: Event) -> None:
        if not table.under_way:
            return
        match event:
            case Timer("move"):
                self._pass_turn(table)
            case Interrupted(uid) if uid == self.turn:
                self._start_clock(table)
            case Left(uid):
                if uid == self.turn:
                    self._pass_turn(table)
                del self.scores[uid]
                if len(self.scores) == 1:
                    self._end(table)

    def _start_clock(self, table: Table) -> None:
        """Friends may take their time, but a stranger must not be able to stall the table."""
        if table.matched:
            table.set_timer("move", table.settings.move_seconds)

    def _pass_turn(self, table: Table) -> None:
        order = [*self.scores]
        self.turn, self.pot = order[(order.index(self.turn) + 1) % len(order)], 0
        self._start_clock(table)

    def _end(self, table: Table) -> None:
        """The best score wins, unless it is a stand-in's: the room puts whoever walked out last."""
        stand_ins = [uid for uid in self.scores if uid in self.people and table.members[uid].bot]
        stayed = {uid: score for uid, score in self.scores.items() if uid not in stand_ins}
        self.winners = [uid for uid, score in stayed.items() if score == max(stayed.values())]
        self.pot = 0
        table.cancel_timer("move")
        table.end_round(ranks={uid: 1 if uid in self.winners else 2 for uid in stayed})
