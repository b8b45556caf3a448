"""A game that was valid at the first release, and takes the names that a later server might want."""

from pydantic import create_model

from rumpus.game import Game, Push, Request, Seats, Spec, View

NAMES = ("handover", "switch", "addbot", "spectators", "seat", "bot", "rating", "once", "room", "result")


def message(kind, name, **fields):
    made = create_model(name.title().replace(".", ""), __base__=kind, **fields)
    return type(made.__name__, (made,), {"type": name, "__module__": __name__})


FIELDS = dict.fromkeys(NAMES, (int, 0))
TYPES = (*NAMES, "room.handover")
REQUESTS = [message(Request, name, **FIELDS) for name in TYPES]
PUSHES = {name: message(Push, name, **FIELDS) for name in TYPES}


class Tempting(Game):
    """Each request stores its fields, and is echoed as a push of the same name."""

    spec = Spec(
        name="tempting", title="Tempting", seats=Seats(2, 2), requests=REQUESTS, pushes=[*PUSHES.values()]
    )

    handover: int = 0
    switch: int = 0
    addbot: int = 0
    spectators: int = 0
    seat: int = 0
    bot: int = 0
    rating: int = 0
    once: int = 0
    room: int = 0
    result: int = 0

    def act(self, table, uid, request):
        for name in NAMES:
            setattr(self, name, getattr(request, name))
        table.send(PUSHES[request.type](**self.numbers()))

    def view(self, table, viewer):
        return View("play" if table.round else "waiting", REQUESTS, **self.numbers(), **{"$room": "mine"})

    def numbers(self):
        return {name: getattr(self, name) for name in NAMES}
