"""Liar's dice: bid on everyone's dice, seeing only your own."""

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

SHOWDOWN_SECONDS = 6


class Options(Properties):
    dice: int = Field(default=5, ge=1, le=5)
    """For each player. Fewer make a shorter game."""


class Bid(Request):
    """Claim that the table holds at least this many dice of this face. Ones are wild."""

    count: int = Field(ge=1)
    face: int = Field(ge=2, le=6)


class Call(Request):
    """Call the last bid a lie."""


class Claim(Model):
    uid: str
    count: int
    face: int


class Showdown(Model):
    cups: dict[str, list[int]]
    found: int
    caller: str
    loser: str


class Fields(Model):
    dice: list[int]
    counts: dict[str, int]
    turn: str | None
    clock: float | None
    bids: list[Claim]
    showdown: Showdown | None
    winner: str | None


def bot(view: dict[str, Any], uid: str, options: Options, random: Random) -> Bid | Call | None:
    """It expects a third of the dice that it cannot see to match, and now and then bluffs one more."""
    if view.get("turn") != uid:
        return None
    total = sum(view["counts"].values())
    last = view["bids"][-1] if view["bids"] else {"count": 0, "face": 6}
    held = {face: sum(die in (1, face) for die in view["dice"]) for face in range(2, 7)}
    face = max(held, key=lambda face: held[face])
    count = last["count"] if face > last["face"] else last["count"] + 1
    likely = held[face] + (total - len(view["dice"])) / 3 + random.random()
    if view["bids"] and count > min(total, likely):
        return Call()
    return Bid(count=count, face=face)


class LiarsDice(Game):
    spec = Spec(
        name="liarsdice",
        title="Liar's dice",
        description="Bid on everyone's dice, seeing only your own. Bluff, or call a bluff.",
        seats=Seats(2, 6),
        requests=[Bid, Call],
        view=Fields,
        bot=bot,
        bot_stands_in=True,
    )

    properties: Options = Options()
    cups: dict[str, list[int]] = {}
    turn: str = ""
    bids: list[Claim] = []
    showdown: Showdown | None = None
    people: list[str] = []
    """Those who began the round as people. If one of them is a bot now, it is a stand-in."""
    out: list[str] = []
    """Those who have lost their last die, in that order."""
    gone: list[str] = []
    """Those who had left when the round ended, with or without a stand-in."""

    def begin(self, table: Table) -> None:
        self.cups = {uid: [1] * self.properties.dice for uid in table.players}
        self.people = [uid for uid in table.players if not table.members[uid].bot]
        self.out, self.gone = [], []
        self.turn = table.random.choice(table.players)
        self._roll(table)

    def _roll(self, table: Table) -> None:
        self.cups = {uid: [table.random.randint(1, 6) for _ in cup] for uid, cup in self.cups.items()}
        self.bids, self.showdown = [], None
        table.cancel_timer("roll")
        self._give_turn(table, self.turn if self.cups[self.turn] else self._next_player(self.turn))

    def _give_turn(self, table: Table, uid: str) -> None:
        self.turn = uid
        if table.matched:
            table.set_timer("move", table.settings.move_seconds)

    def _next_player(self, uid: str) -> str:
        order = list(self.cups)
        following = order.index(uid) + 1
        return next(each for each in order[following:] + order[:following] if self.cups[each])

    def view(self, table: Table, viewer: str | None) -> View:
        if table.round == 0:
            return View("waiting")
        bidding = table.under_way and not self.showdown
        offered: list[type[Request]] = [Bid, Call] if self.bids else [Bid]
        if bidding:
            screen = "bidding"
        elif table.under_way:
            screen = "showdown"
        else:
            screen = "winner"
        return View(
            screen,
            offered if bidding and viewer == self.turn else [],
            dice=sorted(self.cups.get(viewer, [])) if viewer and bidding else [],
            counts={uid: len(cup) for uid, cup in self.cups.items()},
            turn=self.turn if bidding else None,
            clock=table.time_left("move" if bidding else "roll"),
            bids=self.bids,
            showdown=self.showdown,
            winner=None if table.under_way else self._winner(),
        )

    def act(self, table: Table, uid: str, request: Request) -> None:
        if self.showdown or not table.under_way:
            raise Refused("illegal", "Wait for the dice to be rolled.")
        if uid != self.turn:
            raise Refused("not_your_turn", "It is not your turn.")
        if isinstance(request, Bid):
            self._bid(table, request.count, request.face)
        else:
            self._call(table)

    def _bid(self, table: Table, count: int, face: int) -> None:
        total = sum(len(cup) for cup in self.cups.values())
        if count > total:
            raise Refused("illegal", f"There are only {total} dice on the table.")
        if self.bids and (count, face) <= (self.bids[-1].count, self.bids[-1].face):
            raise Refused("illegal", "Bid more dice, or as many of a higher face.")
        self.bids.append(Claim(uid=self.turn, count=count, face=face))
        self._give_turn(table, self._next_player(self.turn))

    def _call(self, table: Table) -> None:
        if not self.bids:
            raise Refused("illegal", "There is no bid to call yet.")
        bid = self.bids[-1]
        found = sum(die in (1, bid.face) for cup in self.cups.values() for die in cup)
        loser = self.turn if found >= bid.count else bid.uid
        self.showdown = Showdown(cups=self.cups, found=found, caller=self.turn, loser=loser)
        self.cups[loser].pop()
        if not self.cups[loser]:
            self.out.append(loser)
        self.turn = loser
        table.cancel_timer("move")
        table.set_timer("roll", SHOWDOWN_SECONDS)
        self._end_if_won(table)

    def _end_if_won(self, table: Table) -> None:
        if len(self._still_in()) > 1:
            return
        stand_ins = [uid for uid in table.players if uid in self.people and table.members[uid].bot]
        self.gone = [uid for uid in self.cups if uid in stand_ins or uid not in table.players]
        table.end_round(ranks={uid: 1 if uid == self._winner() else 2 for uid in table.players})

    def _still_in(self) -> list[str]:
        return [uid for uid, cup in self.cups.items() if cup]

    def _winner(self) -> str | None:
        """A stand-in cannot win, so one that outlasts everyone leaves the win to the last player out."""
        return next((uid for uid in [*self._still_in(), *reversed(self.out)] if uid not in self.gone), None)

    def react(self, table: Table, event: Event) -> None:
        if not table.under_way:
            return
        match event:
            case Timer("roll"):
                self._roll(table)
            case Timer("move") if self.bids:
                self._call(table)
            case Timer("move"):
                self._bid(table, 1, 2)
            case Interrupted(uid) if uid == self.turn and not self.showdown:
                self._give_turn(table, uid)
            case Left(uid) if self.cups[uid]:
                self.cups[uid] = []
                self._roll(table)
                self._end_if_won(table)
