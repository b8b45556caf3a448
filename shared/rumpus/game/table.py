"""The room as a rule sees it."""

import secrets
from collections.abc import Callable, Iterable, Mapping
from random import Random

import msgspec

from rumpus import frames
from rumpus.game.results import Ending, Standing, disregard_stand_ins, rank_players
from rumpus.game.state import Effects, Member, RoomSettings, RoomState
from rumpus.messages import Push
from rumpus.messages.pushes import CloseReason, PlayerJoined, PlayerLeft, RoomClosed


class Table(msgspec.Struct, eq=False):
    """What a rule does here goes out once the room is stored: the reply, then pushes, then `state`."""

    _state: RoomState
    _effects: Effects
    _begin: Callable[["Table"], None]
    now: float
    """Seconds on a clock that stops while the room is not being served. Only differences matter."""
    random: Random
    settings: RoomSettings

    @property
    def round(self) -> int:
        """0 before the first."""
        return self._state.round

    @property
    def under_way(self) -> bool:
        return self._state.under_way

    @property
    def owner(self) -> str | None:
        """The uid of the master, or of the creator or their successor. A matched room has none."""
        return self._state.owner

    @property
    def matched(self) -> bool:
        """Whether `search` brought these players together."""
        return self._state.owner is None

    @property
    def members(self) -> Mapping[str, Member]:
        """By uid, in order of arrival. Spectators are not members."""
        return self._state.members

    @property
    def players(self) -> list[str]:
        """The uids of the members who play, connected or not, in order of arrival."""
        return [uid for uid, member in self._state.members.items() if member.playing]

    def send(self, push: Push, to: str | Iterable[str] | None = None, *, but: str | None = None) -> None:
        """Push to the members in `to`, or to everyone, spectators too. A joining connection gets none."""
        members = self._state.members
        if to is None:
            connections = self._state.connections()
        else:
            uids = (to,) if isinstance(to, str) else to
            connections = [each for uid in uids if uid in members for each in members[uid].connections]
        if but is not None and but in members:
            connections = [each for each in connections if each not in members[but].connections]
        self._effects.frames.append((frames.push(push, self._state.gid), connections))

    def refresh(self, to: str | None = None) -> None:
        """Send `state` to one member, or to everyone."""
        if to is None:
            self._effects.refresh_all = True
        else:
            self._effects.refresh += (to,)

    def rejoin(self) -> None:
        """Send everyone `join`, `state` and `Game.catch_up`, as if they had just joined."""
        self._effects.rejoin_all = True

    def set_timer(self, name: str, seconds: float) -> None:
        """Set or reset a timer. With 0 it runs once other rooms have had their turn: slice long work so."""
        self._state.timers[name] = self.now + seconds

    def cancel_timer(self, name: str) -> None:
        self._state.timers.pop(name, None)

    def time_left(self, name: str) -> float | None:
        """Seconds until the timer runs out, or None if it is not set."""
        deadline = self._state.timers.get(name)
        return None if deadline is None else max(0.0, round(deadline - self.now, 3))

    def charge(self, seconds: float) -> None:
        """Count work that this request leaves to timers against the sender's rate limit."""
        self._effects.deferred_seconds += seconds

    def begin_round(self) -> None:
        """Raise `round`, call `Game.begin`, and send everyone `state`."""
        self._state.round += 1
        self._state.under_way = True
        extras = self._state.extras
        extras.broken, extras.round_began, extras.gone_from_round = False, self.now, {}
        self.refresh()
        self._begin(self)

    def end_round(
        self, ranks: Mapping[str, int] | None = None, scores: Mapping[str, float] | None = None
    ) -> None:
        """Record the result. 1 is the best rank, and equal ranks are a draw or a team."""
        state, extras = self._state, self._state.extras
        if state.under_way:
            named = {*(ranks or ()), *(scores or ()), *extras.gone_from_round}
            players = [
                Standing(uid, member.name, None, None, left=False, bot=member.bot)
                for uid, member in state.members.items()
                if member.playing or uid in named
            ]
            for uid, former in extras.roll.items():
                if uid in named and uid not in state.members:
                    players.append(Standing(uid, former.name, None, None, left=True, bot=former.bot))
            for player in players:
                player.account = extras.accounts[player.uid].sub if player.uid in extras.accounts else None
            walked_out = [
                uid
                for uid, own_doing in extras.gone_from_round.items()
                if own_doing and uid not in state.members
            ]
            rank_players(players, ranks or {}, scores or {}, walked_out)
            disregard_stand_ins(players, extras.stood_in_for)
            seconds = 0 if extras.round_began is None else self.now - extras.round_began
            self._effects.endings += (Ending(state.round, seconds, players),)
        state.under_way = False
        extras.round_began, extras.gone_from_round = None, {}
        self.refresh()

    def add_bot(self, name: str) -> str:
        """Seat a player whom `Spec.bot` moves, or else the rules, and return its uid."""
        return self.seat_bot(f"bot-{secrets.token_hex(4)}", name)

    def seat_bot(self, uid: str, name: str) -> str:
        self._state.members[uid] = Member(uid, name, bot=True, arrived=True)
        self._effects.reseated = True
        self._effects.people += (uid,)
        self.send(PlayerJoined(uid=uid, name=name))
        return uid

    def set_playing(self, uid: str, playing: bool) -> None:
        """Move a member into or out of `players`, and tell everyone. Check first that a seat is free."""
        member = self._state.members[uid]
        if member.playing != playing:
            member.playing = playing
            self._effects.reseated = True
            self.send(
                PlayerJoined(uid=uid, name=member.name) if playing else PlayerLeft(uid=uid, reason="left")
            )

    def hand_over(self, uid: str) -> None:
        """Make another member the owner."""
        self._state.owner = self._state.members[uid].uid
        self.refresh()

    def close(self, reason: CloseReason = "closed") -> None:
        """Put everyone out, and delete the room."""
        self.send(RoomClosed(reason=reason))
        self._effects.closed = True
