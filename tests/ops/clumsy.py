"""A game whose rule fails with its secret word in a local, and in two exceptions' messages."""

from rumpus.game import Game, Request, Seats, Spec, View


class Guess(Request):
    word: str


class Clumsy(Game):
    spec = Spec(name="clumsy", title="Clumsy", seats=Seats(1, 1), requests=[Guess])

    def act(self, table, uid, request):
        secret = request.word
        try:
            {}[secret]
        except KeyError as error:
            raise ValueError(secret) from error

    def view(self, table, viewer):
        return View("play", [Guess])
