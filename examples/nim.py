from pydantic import Field

from rumpus.game import Game, Refused, Request, Seats, Spec, View


class Take(Request):
    """Take 1 to 3 stones. Whoever takes the last one wins."""

    count: int = Field(ge=1, le=3)


def bot(view, uid, properties, random):
    if view.get("turn") != uid:
        return None
    return Take(count=view["stones"] % 4 or random.randint(1, 3))


class Nim(Game):
    spec = Spec(name="nim", title="Nim", seats=Seats(2, 4), requests=[Take], bot=bot)

    stones: int = 0
    order: list[str] = []

    def begin(self, table):
        self.stones, self.order = 15, table.players

    def act(self, table, uid, request):
        if not table.under_way or uid != self.order[0]:
            raise Refused("not_your_turn", "It is not your turn.")
        if request.count > self.stones:
            raise Refused("illegal", "There are not that many stones.")
        self.stones -= request.count
        if self.stones:
            self.order.append(self.order.pop(0))
        else:
            table.end_round(ranks={each: 1 if each == uid else 2 for each in self.order})

    def react(self, table, event):
        if table.under_way:
            self.order = [uid for uid in self.order if uid in table.players]
            if len(self.order) == 1:
                table.end_round(ranks={self.order[0]: 1})

    def view(self, table, viewer):
        if table.round == 0:
            return View("waiting")
        if not table.under_way:
            return View("over", winner=self.order[0])
        turn = self.order[0]
        return View("play", [Take] if viewer == turn else [], stones=self.stones, turn=turn)
