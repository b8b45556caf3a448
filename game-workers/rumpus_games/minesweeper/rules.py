"""Minesweeper in a room: who may do what, and when the mines are laid."""

from collections.abc import Iterator

from pydantic_core import to_json

from rumpus.game import (
    Connected,
    Created,
    Disconnected,
    Event,
    Game,
    Leaderboard,
    Left,
    Push,
    Refused,
    Request,
    Seats,
    Spec,
    Table,
    Timer,
    View,
)
from rumpus_games.minesweeper import field, noguess
from rumpus_games.minesweeper.board import HIT, OPEN, Board
from rumpus_games.minesweeper.messages import (
    Check,
    CheckCell,
    Chord,
    Click,
    DealFailed,
    EndGame,
    GameInfo,
    MineHit,
    OpenCells,
    Options,
    Restart,
)
from rumpus_games.minesweeper.play import CellAction, Play

MOST_WAITING_MOVES = 200

PRESETS = {"Beginner": (9, 9, 10), "Intermediate": (16, 16, 40), "Expert": (30, 16, 99)}
BEST_TIMES = [
    Leaderboard(
        name=f"{preset.lower()}-{'team' if team else 'alone'}",
        title=f"{preset}, {'as a team' if team else 'alone'}",
        lowest_wins=True,
        unit="s",
        properties={"xCount": width, "yCount": height, "mineCount": mines, "lives": 1},
        team=team,
    )
    for preset, (width, height, mines) in PRESETS.items()
    for team in (False, True)
]


class Minesweeper(Game):
    spec = Spec(
        name="minesweeper",
        title="Minesweeper",
        description="Clear one minefield together, live.",
        seats=Seats(1, 100),
        match_size=Seats(2, 2),
        requests=[Click, Check, Chord, Restart],
        pushes=[OpenCells, CheckCell, MineHit, GameInfo, EndGame, DealFailed],
        leaderboards=BEST_TIMES,
        waits_for_players=False,
        auto_state=False,
    )

    properties: Options = Options()
    play: Play = Play()
    search: noguess.Search | None = None
    """The search for a no-guess board, if it has outlasted the first click."""
    waiting: list[CellAction] = []
    """That click and the moves since, in order. They are made once there is a board."""
    usercount: int = 0

    def view(self, table: Table, viewer: str | None) -> View:
        play = self.play
        actions: list[type[Request]]
        if play.summary:
            screen = "won" if play.lives else "lost"
            actions = [Restart]
            seconds: float | None = play.summary.seconds
        else:
            screen = "play"
            actions = [Click, Check, Chord]
            seconds = None if play.started is None else round(table.now - play.started, 3)
            if viewer == table.owner:
                actions.append(Restart)
        return View(
            screen,
            actions if viewer else [],
            seconds=seconds,
            lives=play.lives,
            summary=play.summary,
            scorers=play.scorers,
        )

    def catch_up(self, table: Table, viewer: str | None) -> Iterator[Push]:
        yield from self.play.catch_up()
        yield GameInfo(usercount=self.usercount)

    def begin(self, table: Table) -> None:
        options = self.properties
        self.play = Play(board=Board.covered(options.x_count, options.y_count), lives=options.lives)
        self.search = None
        self.waiting = []
        table.cancel_timer("search")

    def act(self, table: Table, uid: str, request: Request) -> None:
        if isinstance(request, Restart):
            self._restart(table, uid, request)
            return
        assert isinstance(request, Click | Check | Chord)
        move = self._read_action(uid, request)
        self._check_allowed(move)
        self.play.note_player(uid, table.members[uid].name)
        if self.search:
            self.waiting.append(move)
        elif move.kind == "click" and not self.play.board.tips:
            self._deal(table, move)
        else:
            self.play.apply(table, move)

    def react(self, table: Table, event: Event) -> None:
        match event:
            case Created():
                table.begin_round()
            case Timer("search"):
                self._continue_search(table)
            case Left(uid):
                self.play.note_departure(uid)
                self._count_users(table)
            case Connected() | Disconnected():
                self._count_users(table)

    def _count_users(self, table: Table) -> None:
        connected = sum(member.connected for member in table.members.values())
        if connected != self.usercount:
            self.usercount = connected
            table.send(GameInfo(usercount=connected))

    def _read_action(self, uid: str, request: Click | Check | Chord) -> CellAction:
        x, y = request.coordinates["x"], request.coordinates["y"]
        width, height = self.play.board.width, self.play.board.height
        if not (0 <= x < width and 0 <= y < height):
            raise Refused(
                "invalid",
                "That is off the board: x must be from 0 to {x}, and y from 0 to {y}.",
                x=width - 1,
                y=height - 1,
            )
        cell = y * width + x
        if isinstance(request, Check):
            return CellAction("flag" if request.check_state else "unflag", cell, uid)
        return CellAction("click" if isinstance(request, Click) else "chord", cell, uid)

    def _check_allowed(self, move: CellAction) -> None:
        """Refuse a move that the board does not allow, or will not once the waiting moves are made."""
        if self.play.summary:
            raise Refused("illegal", "The game is over.")
        board = self.play.board
        opened = board.status(move.cell) == OPEN
        flagged = board.is_flagged(move.cell)
        if self.search and move.cell in board.grid.block(self.search.first):
            opened, flagged = True, False
        for kind, cell, _ in self.waiting:
            if cell == move.cell and kind != "chord":
                opened = opened or kind == "click"
                flagged = kind == "flag"
        if move.kind == "click" and flagged:
            raise Refused("illegal", "That cell is flagged.")
        if move.kind in ("flag", "unflag") and opened:
            raise Refused("illegal", "That cell is already open.")
        if move.kind == "unflag" and board.status(move.cell) == HIT:
            raise Refused("illegal", "That mine has gone off, so it stays flagged.")
        if len(self.waiting) >= MOST_WAITING_MOVES:
            raise Refused("rate_limited", "The mines are still being laid. Try again in a moment.")

    def _deal(self, table: Table, first: CellAction) -> None:
        board = self.play.board
        mine_count = self.properties.mine_count
        self.waiting = [first]
        if self.properties.no_guess:
            self.search = noguess.Search(first=first.cell, mine_count=mine_count)
            self._continue_search(table)
            if self.search:
                table.charge(noguess.likely_seconds(mine_count))
        else:
            board.lay(field.scatter(board.grid, mine_count, first.cell, table.random))
            self._make_waiting_moves(table)

    def _continue_search(self, table: Table) -> None:
        assert self.search
        board = self.play.board
        if mines := self.search.advance(board.grid, table.random):
            board.lay(mines)
            self._make_waiting_moves(table)
        elif self.search.exhausted:
            table.send(DealFailed())
            self.waiting = [move for move in self.waiting if move.kind in ("flag", "unflag")]
            self._make_waiting_moves(table)
        else:
            table.set_timer("search", 0)

    def _make_waiting_moves(self, table: Table) -> None:
        moves = self.waiting
        self.waiting = []
        self.search = None
        if self.play.board.tips:
            self.play.started = table.now
        for move in moves:
            if not self.play.summary:
                self.play.apply(table, move)

    def _restart(self, table: Table, uid: str, request: Restart) -> None:
        current = self.properties.to_wire()
        wanted = {name: (request.properties or {}).get(name, value) for name, value in current.items()}
        if uid != table.owner and wanted != current:
            raise Refused("forbidden", "Only the room's host can change the board.")
        if uid != table.owner and table.under_way and request.abandon:
            raise Refused("forbidden", "Only the room's host can give up a board.")
        options = Options.from_wire(to_json(wanted))
        if table.under_way and not request.abandon:
            raise Refused("illegal", "The game is not over yet.")
        self.properties = options
        table.begin_round()
        table.rejoin()
