"""A game with no client, which declares a text of every kind."""

from typing import Literal

from pydantic import Field

from rumpus.game import Game, Model, Properties, Push, Refused, Request, Seats, Spec, View


class Options(Properties):
    town: Literal["york", "bath"] = "york"
    max_price: int = Field(default=50_000, title="Dearest price")
    """No offer may be
    higher than this."""


class Terms(Model):
    in_cash: bool = False


class Offer(Request):
    """Name a price."""

    ware: Literal["apple"]
    price: int
    remark: str
    terms: Terms


class Cry(Push):
    loudness: Literal["loud"] = "loud"


class Stall(Model):
    best_price: int
    ripeness: Literal["ripe"] = "ripe"


class Fields(Model):
    last_remark: str
    stalls: dict[str, Stall]
    """By the remark that came with the offer."""


class Market(Game):
    spec = Spec(
        name="market",
        title="Market",
        description="Sell fruit.",
        seats=Seats(1, 1),
        requests=[Offer],
        pushes=[Cry],
        view=Fields,
    )

    properties: Options = Options()
    last_remark: str = ""
    stalls: dict[str, Stall] = {}

    def view(self, table, viewer):
        screen = "trading" if table.under_way else "waiting"
        return View(screen, [Offer], last_remark=self.last_remark, stalls=self.stalls)

    def act(self, table, uid, request):
        if request.price > self.properties.max_price:
            raise Refused("illegal", "Ask {most} at most.", most=self.properties.max_price)
        self.last_remark = request.remark
        self.stalls[request.remark] = Stall(best_price=request.price)
        table.send(Cry())
