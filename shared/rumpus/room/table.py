"""A room during one step. Rules see it as a `Table`, and the room's own code sees the rest."""

import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from random import Random
from typing import Any

from msgspec import Raw, Struct

from rumpus import frames
from rumpus.frames import Json, Parts
from rumpus.game import Event, Game, Refused, RoomSettings, Spec
from rumpus.game.table import SPECTATORS, Recipients, Spectators, TeamOutcome
from rumpus.messages import Push
from rumpus.messages.pushes import CloseReason, PlayerJoined, PlayerLeft, RoomClosed, RoomFailed
from rumpus.room import results
from rumpus.room.jobs import book
from rumpus.room.limits import MOST_RESULTS, Unstorable
from rumpus.room.outcome import Outcome
from rumpus.room.replays.lines import Sent
from rumpus.room.replays.tape import Tape
from rumpus.room.state import MOST_FORMER_NAMES, Person, RoomState, Round, Sender, Viewer

_HAS_ARRIVED = attrgetter("arrived")


class RoomTable(Struct, eq=False):
    """Every move makes one. A struct is made without running any Python."""

    state: RoomState
    game: Game
    spec: Spec
    now: float
    random: Random
    settings: RoomSettings
    outcome: Outcome
    shown: dict[Viewer, Parts]
    """The last `state` of each viewer in a crowd, where that is known."""
    tape: Tape | None = None
    """It is there if the round is being recorded."""
    sender: Sender | None = None
    """The client whose marked request this step takes, if the room knows it."""
    tells_game: bool = True
    wakes_bots: bool = True
    asks_for_room: bool = False
    lent_state: bool = False
    """Whether a rule has had the chance to put a value of its own into `state`."""

    # What is to be sent, which `showing` or `crowd` completes:
    pushes: list[tuple[Json | Parts, Sequence[str]]] = []
    refresh_all: bool = False
    rejoin_all: bool = False
    to_refresh: dict[Viewer, None] = {}
    changed_people: tuple[str, ...] = ()

    @property
    def round(self) -> int:
        return self.state.round.number

    @property
    def under_way(self) -> bool:
        return self.state.round.under_way

    @property
    def owner(self) -> str | None:
        return self.state.ownership.owner

    @property
    def matched(self) -> bool:
        return self.state.ownership.owner is None

    @property
    def rated(self) -> bool:
        return self.state.rated

    @property
    def slow(self) -> bool:
        return self.spec.is_slow(self.game.properties)

    @property
    def members(self) -> Mapping[str, Person]:
        self.lent_state = True
        return self.state.members

    @property
    def players(self) -> list[str]:
        return [*self.state.players]

    @property
    def restarts(self) -> list[str]:
        return [*self.state.round.restarts]

    def send(
        self,
        push: Push,
        to: Recipients | None = None,
        *,
        but: Recipients | None = None,
        recorded: bool = True,
    ) -> None:
        viewers = None if to is None else self._viewers_among(to)
        connections = self.state.connections() if viewers is None else self._connections_of(viewers)
        left_out = None if but is None else self._viewers_among(but)
        if left_out:
            excluded = set(self._connections_of(left_out))
            connections = [each for each in connections if each not in excluded]
        frame = frames.push(push, self.state.gid)
        self.pushes.append((frame, connections))
        if self.tape and recorded:
            self.tape.sent.append(Sent(Raw(frame), viewers, left_out))

    def refresh(self, to: str | Spectators | None = None) -> None:
        if to is None:
            self.refresh_all = True
        else:
            self.to_refresh[None if to is SPECTATORS else to] = None

    def rejoin(self) -> None:
        self.rejoin_all = True

    def set_timer(self, name: str, seconds: float) -> None:
        self.lent_state |= type(name) is not str
        self.state.timers[name] = float(self.now + seconds)

    def cancel_timer(self, name: str) -> None:
        self.state.timers.pop(name, None)

    def time_left(self, name: str) -> float | None:
        deadline = self.state.timers.get(name)
        return None if deadline is None else max(0.0, round(deadline - self.now, 3))

    def wait_for(self, *uids: str) -> None:
        state, latest = self.state, self.state.round
        for uid in uids:
            if not isinstance(uid, str):
                raise ValueError(f"`wait_for` takes each uid as an argument, and got a {type(uid).__name__}")
            if uid not in state.people:
                raise ValueError(
                    "`wait_for` takes the uids of members, and got one that the room does not know"
                )
        if not self.slow or (latest.number and not latest.under_way):
            return
        self.lent_state = True
        latest.turns = {
            uid: latest.turns.get(uid) or results.new_id() for uid in uids if uid in state.members
        }

    def start_job(
        self,
        name: str,
        function: Callable[..., Any],
        /,
        *arguments: Any,
        seconds: float = 30,
        **keywords: Any,
    ) -> None:
        call = book.describe(self.spec, function, arguments, keywords)
        book.start(self.state, book.check_name(name), *call, self.now, seconds)

    def cancel_job(self, name: str) -> None:
        book.remove(self.state, book.check_name(name))

    def charge(self, seconds: float) -> None:
        self.outcome.deferred_seconds += float(seconds)

    def begin_round(self) -> None:
        state, last = self.state, self.state.round
        if self.tape:
            self.tape.cut(state, self.now, self.outcome)
        drawn = last.id if last.number == 0 else None
        away = [uid for uid, member in state.members.items() if results.is_away(member)]
        state.round = Round(
            last.number + 1,
            under_way=True,
            began=self.now,
            id=drawn or results.new_id(),
            began_at=time.time(),
            # In a slow room, whoever never comes to move has still been dealt in.
            absent=[] if away and self.slow else away,
            wins=last.wins if last.wins and last.wins.keys() == set(state.players) else {},
            recorded=int(self.records),
        )
        self.tape = Tape(opens=True) if state.round.recorded else None
        self.refresh()
        self.game.begin(self)

    def end_round(
        self,
        ranks: Mapping[str, int] | None = None,
        scores: Mapping[str, float] | None = None,
        *,
        outcome: TeamOutcome | None = None,
        record: Any = None,
    ) -> None:
        if self.under_way:
            if len(self.outcome.results) >= MOST_RESULTS:
                raise Unstorable(f"one step may end {MOST_RESULTS} rounds, and this one ends more")
            self.outcome.results += (
                results.conclude(self.state, self.game, self.now, ranks or {}, scores or {}, outcome, record),
            )
            # They agreed to give this round up, and not to play another.
            self.state.round.restarts, self.state.round.turns = {}, {}
        self.state.round.under_way = False
        self.refresh()

    def add_bot(self, name: str) -> str:
        return self.seat_bot(f"bot-{secrets.token_hex(4)}", name)

    def set_playing(self, uid: str, playing: bool) -> None:
        member = self.state.members[uid]
        if member.playing != bool(playing):
            member.playing = bool(playing)
            self.state.recount_members()
            self.outcome.reseated = True
            news = PlayerJoined(uid=uid, name=member.name) if playing else PlayerLeft(uid=uid, reason="left")
            self.tell_of(uid, news)

    def hand_over(self, uid: str) -> None:
        self.state.ownership.owner = self.state.members[uid].uid
        self.state.ownership.rightful_owner = None
        self.outcome.reseated = True
        self.refresh()

    def close(self, reason: CloseReason = "closed") -> None:
        self.send(RoomClosed(reason=reason), recorded=False)
        self.outcome.closed = True

    # The rest is not part of `Table`.

    def seat_bot(self, uid: str, name: str) -> str:
        self.lent_state = True
        bot = self.state.seat(uid, name)
        bot.bot = bot.arrived = self.outcome.reseated = True
        self.note_newcomer(uid)
        self.tell_of(uid, PlayerJoined(uid=uid, name=name))
        return uid

    @property
    def records(self) -> bool:
        return self.settings.replays and self.spec.replays != "none"

    def note_newcomer(self, uid: str) -> None:
        self.changed_people += (uid,)
        if self.tape:
            self.tape.came += (uid,)

    def set_name(self, person: Person, name: str) -> None:
        if person.name and person.name != name:
            former = [each for each in person.former_names if each != person.name]
            person.former_names = [*former, person.name][-MOST_FORMER_NAMES:]
        person.name = name
        if self.tape:
            self.tape.names += ((person.uid, name),)

    def tell_of(self, uid: str, news: Push) -> None:
        """Send news of one person. The other players in a crowd do not get it."""
        self.send(news, {uid, self.owner or uid, SPECTATORS} if self.spec.crowd else None)

    def tell(self, event: Event) -> None:
        if self.tells_game:
            self.game.react(self, event)

    def break_round(self) -> None:
        self.send(RoomFailed(message="Something went wrong in the game. Start again, or leave."))
        self.state.round.broken = True
        self.refresh()

    def is_master(self, uid: str) -> bool:
        return self.spec.hosted and uid == self.owner

    def is_full(self) -> bool:
        return len(self.state.players) >= self.spec.seats.max

    def may_start(self, uid: str) -> bool:
        # A table whose creator has gone would otherwise have to fill up.
        return uid == self.owner or self.owner not in self.state.members

    @property
    def in_rated_round(self) -> bool:
        """A broken round does not count, since it may never end."""
        return self.under_way and self.rated and not self.state.round.broken

    def check_no_rated_round(self) -> None:
        """Refuse what would let a host wipe out a loss."""
        if self.in_rated_round:
            raise Refused("illegal", "That must wait until this rated round has ended.")

    def can_begin(self) -> bool:
        """Whether the room could begin a round now."""
        state, least = self.state, self.spec.seats.min
        if state.round.under_way or not self.spec.waits_for_players or len(state.players) < least:
            return False
        members = state.members.values()
        must_be_here = state.round.number == 0 and not self.slow
        if must_be_here and sum(each.playing and each.connected for each in members) < least:
            return False
        return all(map(_HAS_ARRIVED, members))

    def _viewers_among(self, recipients: Recipients) -> list[Viewer]:
        members = self.state.members
        named = [recipients] if isinstance(recipients, str | Spectators) else recipients
        return [
            None if each is SPECTATORS else members[each].uid
            for each in named
            if each is SPECTATORS or each in members
        ]

    def _connections_of(self, viewers: list[Viewer]) -> list[str]:
        connections: list[str] = []
        for each in viewers:
            connections += self.state.spectators if each is None else self.state.members[each].connections
        return connections
