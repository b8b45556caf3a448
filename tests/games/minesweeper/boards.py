"""Rooms with a board that a test has drawn, and a board as a client would draw it from its frames."""

from rumpus.testing import Playtest
from rumpus_games.minesweeper import Minesweeper


def room(*players, seed=0, **properties):
    test = Playtest(Minesweeper, properties=properties, seed=seed)
    test.join(*players or ["ann"])
    test.frames.clear()
    return test


def room_with(width, height, mines, *players, **properties):
    """A room whose mines are laid, with nothing open yet."""
    test = room(*players, xCount=width, yCount=height, mineCount=len(mines), **properties)
    play = test.game.play
    play.board.lay(play.board.grid.layer(y * width + x for x, y in mines))
    play.started = test.now
    return test


def drawn(picture, *players, **properties):
    """The same from a picture, in which `*` is a mine."""
    rows = picture.split()
    mines = [(x, y) for y, row in enumerate(rows) for x, sign in enumerate(row) if sign == "*"]
    return room_with(len(rows[0]), len(rows), mines, *players, **properties)


def at(x, y):
    return {"coordinates": {"x": x, "y": y}}


def mines_of(test):
    board = test.game.play.board
    return {board.coordinates(cell) for cell in board.mines()}


def kinds(frames):
    return [frame["type"] for frame in frames]


class Seen:
    """What the frames so far say of the board. It fails on a frame that repeats or contradicts another."""

    def __init__(self, frames=()):
        self.opened, self.flags, self.hits, self.end = {}, {}, [], None
        for frame in frames:
            self.follow(frame)

    def __eq__(self, other):
        return vars(self) == vars(other)

    def follow(self, frame):
        data = frame["data"]
        match frame["type"]:
            case "join" if data["result"]:
                self.__init__()
            case "opencells":
                cells = {(cell["x"], cell["y"]): cell["tip"] for cell in data["cells"]}
                assert len(cells) == len(data["cells"]) > 0
                assert not cells.keys() & self.opened.keys()
                self.opened |= cells
            case "checkcell":
                cell = data["cells"]["x"], data["cells"]["y"]
                assert (cell in self.flags) != data["checkState"]
                if data["checkState"]:
                    self.flags[cell] = data["uid"]
                else:
                    del self.flags[cell]
            case "minehit":
                self.hits.append(data)
            case "endgame":
                assert self.end is None
                self.end = data

    def rows(self, width, height):
        """Tips, `F` for a flag, `!` for a mine that was hit, and `#` for a covered cell."""
        signs = {cell: str(tip or ".") for cell, tip in self.opened.items()} | dict.fromkeys(self.flags, "F")
        signs |= {(hit["x"], hit["y"]): "!" for hit in self.hits}
        return ["".join(signs.get((x, y), "#") for x in range(width)) for y in range(height)]
