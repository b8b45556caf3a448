"""The rules of tic-tac-toe."""

from rumpus.game import (
    Connected,
    Created,
    Disconnected,
    Event,
    Game,
    Interrupted,
    Left,
    Mode,
    Refused,
    Request,
    RestartOffered,
    RestartWithdrawn,
    Seats,
    Spec,
    Table,
    Timer,
    View,
)
from rumpus_games.tictactoe import bot
from rumpus_games.tictactoe.board import OTHER_SYMBOL, Line, Symbol, line_through
from rumpus_games.tictactoe.messages import (
    Fields,
    GameOver,
    Move,
    Moved,
    Options,
    Reason,
    Rematch,
    Resign,
    Restart,
    Winner,
)

BOT_PAUSE_SECONDS = 0.6
DAY_SECONDS = 24 * 60 * 60


class TicTacToe(Game):
    spec = Spec(
        name="tictactoe",
        title="Tic-tac-toe",
        description="Three in a row, against a friend, a stranger or a bot.",
        seats=Seats(2, 2),
        requests=[Move, Resign, Restart],
        pushes=[Moved, GameOver, Rematch],
        # Days that had no mode would count for the live game's rating.
        modes=[
            Mode("1-day", "1 day a move", {"days": 1}),
            Mode("3-day", "3 days a move", {"days": 3}),
            Mode("7-day", "7 days a move", {"days": 7}),
            Mode("14-day", "14 days a move", {"days": 14}),
        ],
        slow=lambda options: options.days is not None,
        auto_state=False,
        restart_needs_everyone=True,
        view=Fields,
        bot=bot.play,
        bot_pause=(BOT_PAUSE_SECONDS, BOT_PAUSE_SECONDS),
    )

    properties: Options = Options()
    board: list[Symbol | None] = [None] * 9
    marks: dict[str, Symbol] = {}
    """Each player's symbol, by uid. The field has this name in stored rooms and on the wire."""
    turn: str | None = None
    last_move: int | None = None
    result: GameOver | None = None
    rematch: list[str] = []

    def view(self, table: Table, viewer: str | None) -> View:
        actions: list[type[Request]] = []
        if table.round == 0:
            screen = "waiting"
        elif table.under_way:
            screen, actions = "play", [Move, Resign]
        elif len(table.players) == 2:
            screen, actions = "winner", [Restart]
        else:
            screen = "playerleft"
        return View(
            screen,
            actions,
            board=self.board,
            marks=self.marks,
            turn=self.turn,
            last_move=self.last_move,
            clock=table.time_left("move"),
            result=self.result,
            rematch=self.rematch,
        )

    def admit(self, table: Table, uid: str) -> None:
        against_a_bot = self.properties.bot or any(member.bot for member in table.members.values())
        if table.matched and table.round > 0 and uid not in self.marks and not against_a_bot:
            raise Refused("full", "Two others have played this game.")

    def begin(self, table: Table) -> None:
        if self.marks.keys() == set(table.players):
            self.marks = {uid: OTHER_SYMBOL[symbol] for uid, symbol in self.marks.items()}
        else:
            first, second = sorted(table.players, key=lambda uid: table.members[uid].bot)
            self.marks = {first: "X", second: "O"}
        self.board = [None] * 9
        self.last_move = self.result = None
        self.rematch = []
        self._give_turn(table, next(uid for uid, symbol in self.marks.items() if symbol == "X"))

    def act(self, table: Table, uid: str, request: Request) -> None:
        if type(request) is Restart:
            self._play_again(table)
        elif not table.under_way:
            raise Refused("illegal", "The game is over." if table.round else "The game has not started yet.")
        elif isinstance(request, Move):
            self._move(table, uid, request.cell)
        else:
            self._end(table, self._opponent(uid), "resigned")

    def react(self, table: Table, event: Event) -> None:
        match event:
            case Created() if self.properties.bot and len(table.players) < 2:
                table.add_bot("Easy Bot" if self.properties.bot == "easy" else "Perfect Bot")
            case Timer("move") if self.turn:
                self._end(table, self._opponent(self.turn), "timeout")
            case Interrupted(uid) if uid == self.turn and table.matched and not self.properties.days:
                self._give_turn(table, uid)
                table.refresh()
            case Left(reason="kicked") if table.under_way:
                self._end(table, None, "removed")
            case Left(uid, reason) if table.under_way:
                self._end(table, self._opponent(uid), "left", stayed_away=reason == "timeout")
            case Disconnected(uid) if uid in self.rematch and not self.properties.days:
                # In a room that an earlier release stored, only the game knows of the offer.
                self.rematch.remove(uid)
                table.refresh()
            case RestartOffered(uid):
                self.rematch = table.restarts
                table.send(Rematch(uid=uid))
            case RestartWithdrawn() | Left() if table.round > 0:
                self.rematch = table.restarts
                table.refresh()
            case Connected() if self.result and self._has_new_pair(table):
                table.begin_round()
            case Connected(first=True) if self.result:
                # They may have had no seat, and a rematch is now possible again.
                table.refresh()

    def _has_new_pair(self, table: Table) -> bool:
        here = {uid for uid in table.players if self.properties.days or table.members[uid].connected}
        return len(here) == 2 and self.marks.keys() != here

    def _move(self, table: Table, uid: str, cell: int) -> None:
        board = self.board
        if uid != self.turn:
            raise Refused("not_your_turn", "It is not your turn.")
        if board[cell]:
            raise Refused("illegal", "That cell is taken.")
        board[cell] = self.marks[uid]
        self.last_move = cell
        line = line_through(board, cell)
        if line or all(board):
            table.send(Moved(board=board, last_move=cell, turn=None, clock=None))
            if line:
                self._end(table, uid, "line", line)
            else:
                self._end(table, None, "draw")
        else:
            self._give_turn(table, self._opponent(uid))
            table.send(Moved(board=board, last_move=cell, turn=self.turn, clock=table.time_left("move")))

    def _give_turn(self, table: Table, uid: str) -> None:
        self.turn = uid
        if days := self.properties.days:
            table.set_timer("move", days * DAY_SECONDS)
            table.wait_for(uid)
        elif table.matched:
            table.set_timer("move", table.settings.move_seconds)

    def _end(
        self,
        table: Table,
        winner_uid: str | None,
        reason: Reason,
        line: Line | None = None,
        stayed_away: bool = False,
    ) -> None:
        winner = Winner(uid=winner_uid, name=table.members[winner_uid].name) if winner_uid else None
        self.turn = None
        self.result = GameOver(winner=winner, line=line, reason=reason, stayed_away=stayed_away)
        table.cancel_timer("move")
        table.send(self.result)
        if reason == "removed":
            table.end_round()
        elif winner_uid is None:
            table.end_round(ranks=dict.fromkeys(self.marks, 1))
        else:
            table.end_round(ranks={uid: 1 if uid == winner_uid else 2 for uid in self.marks})

    def _play_again(self, table: Table) -> None:
        if table.round == 0 or table.under_way:
            raise Refused("illegal", "The game is not over yet.")
        if len(table.players) < 2:
            raise Refused("illegal", "Your opponent has left.")
        table.begin_round()

    def _opponent(self, uid: str) -> str:
        first, second = self.marks
        return second if uid == first else first
