"""A game with no client of its own, with a field of every kind."""

from typing import Literal

from pydantic import Field

from rumpus.game import Game, Model, Properties, Refused, Request, Seats, Spec, View


class Options(Properties):
    lot: Literal["vase", "clock"] = "vase"
    reserve: int = Field(default=5, ge=1)
    """The lowest bid."""


class Terms(Model):
    cash: bool = False
    remark: str = ""
    instalments: list[int] = []


class Bid(Request):
    """Offer a price."""

    amount: int
    terms: Terms


class Sell(Request):
    target: str


class Auction(Game):
    spec = Spec(name="auction", title="Auction", seats=Seats(2, 4), requests=[Bid, Sell])

    properties: Options = Options()
    bids: dict[str, Bid] = {}
    buyer: str | None = None

    def view(self, table, viewer):
        if not table.under_way:
            return View("sold" if table.round else "waiting", buyer=self.buyer)
        bids = {uid: {"amount": bid.amount, **bid.terms.model_dump()} for uid, bid in self.bids.items()}
        return View("bidding", [Bid, Sell] if viewer else [], lot=self.properties.lot, bids=bids)

    def act(self, table, uid, request):
        if isinstance(request, Sell):
            self.buyer = request.target
            table.end_round()
        elif request.amount < self.properties.reserve:
            raise Refused("illegal", f"Bid at least {self.properties.reserve}.")
        else:
            self.bids[uid] = request
