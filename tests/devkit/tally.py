"""A game for the workbench's tests. Its option `hang` names the rule that loops."""

import importlib
import time
from pathlib import Path

from rumpus.game import Game, Properties, Refused, Request, Seats, Spec, Timer, View

HERE = Path(__file__).parent
MENDED = False
AT_IMPORT = (HERE / "at_import.txt").read_text()


class Options(Properties):
    hang: str = ""


class Add(Request):
    expect: int | None = None
    """The move is refused unless this is the total."""


class Slow(Request):
    pass


class Read(Request):
    pass


def hang_if(wanted):
    # Python gives no line to the jump back in a loop of this shape.
    for count in range(10**15 if wanted and not MENDED else 0):
        if count < 0:
            count = 0


def bot(view, uid, options, random):
    if view.get("turn") != uid:
        return None
    hang_if(options.hang == "bot")
    return Add(expect=view["total"])


class Tally(Game):
    spec = Spec(
        name="tally",
        title="Tally",
        seats=Seats(2, 2),
        requests=[Add, Slow, Read],
        bot=bot,
        bot_pause=(0.001, 0.001),
    )

    properties: Options = Options()
    total: int = 0
    moves: int = 0
    turn: str = ""
    read: str = ""

    def begin(self, table):
        self.turn = table.players[0]

    def view(self, table, viewer):
        if table.round == 0:
            return View("waiting")
        hang_if(self.properties.hang == "view" and self.moves > 0)
        hang_if(self.properties.hang == "view after a save" and AT_IMPORT == "hang")
        return View("play", [Add], total=self.total, moves=self.moves, turn=self.turn, read=self.read)

    def act(self, table, uid, request):
        if isinstance(request, Slow):
            time.sleep(2)
        elif isinstance(request, Read):
            late = importlib.import_module("late")
            self.read = f"{AT_IMPORT} {late.WORD} {late.FROM_FILE}"
        elif request.expect not in (None, self.total):
            raise Refused("illegal", "That is not the total.")
        else:
            self.total += table.random.randint(1, 1000)
            self.moves += 1
            self.turn = next(each for each in table.players if each != uid)
            hang_if(self.properties.hang == "act")
            if self.properties.hang == "react":
                table.set_timer("bell", 0)

    def react(self, table, event):
        if isinstance(event, Timer):
            self.read = "rung"
            hang_if(True)
