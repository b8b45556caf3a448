from pydantic import Field

from rumpus.game import Game, Interrupted, Refused, Request, Seats, Spec, Timer, View


class Take(Request):
    """Take 1 to 3 stones. Whoever takes the last one wins. Among strangers, running out of time takes 1."""

    count: int = Field(ge=1, le=3)


def bot(view, uid, properties, random):
    if view.get("turn") != uid:
        return None
    return Take(count=view["stones"] % 4 or random.randint(1, 3))


class Nim(Game):
    spec = Spec(name="nim", title="Nim", seats=Seats(2, 4), requests=[Take], bot=bot, bot_stands_in=True)

    stones: int = 0
    order: list[str] = []
    people: list[str] = []
    """Those who began the round as people. If one of them is a bot now, it is a stand-in."""

    def begin(self, table):
        self.stones, self.order = 15, table.players
        self.people = [uid for uid in table.players if not table.members[uid].bot]
        self._start_clock(table)

    def act(self, table, uid, request):
        if not table.under_way or uid != self.order[0]:
            raise Refused("not_your_turn", "It is not your turn.")
        if request.count > self.stones:
            raise Refused("illegal", "There are not that many stones.")
        self._take(table, request.count)

    def react(self, table, event):
        if not table.under_way:
            return
        turn = self.order[0]
        self.order = [uid for uid in self.order if uid in table.players]
        if len(self.order) == 1:
            self._end(table)
        elif event == Timer("move"):
            self._take(table, 1)
        elif event == Interrupted(turn) or turn != self.order[0]:
            self._start_clock(table)

    def _start_clock(self, table):
        if table.matched:
            table.set_timer("move", table.settings.move_seconds)

    def _take(self, table, count):
        self.stones -= count
        self.order.append(self.order.pop(0))
        if self.stones:
            self._start_clock(table)
        else:
            self._end(table)

    def _end(self, table):
        """Whoever moved last wins. A stand-in cannot, so it leaves the win to the player before it."""
        stand_ins = [uid for uid in self.order if uid in self.people and table.members[uid].bot]
        self.order = [uid for uid in reversed(self.order) if uid not in stand_ins]
        table.cancel_timer("move")
        table.end_round(ranks={uid: 1 if uid == self.order[0] else 2 for uid in self.order})

    def view(self, table, viewer):
        if table.round == 0:
            return View("waiting")
        if not table.under_way:
            return View("over", winner=self.order[0] if self.order else None)
        turn = self.order[0]
        return View("play", [Take] if viewer == turn else [], stones=self.stones, turn=turn)
