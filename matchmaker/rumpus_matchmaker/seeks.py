"""The seeks of one partition's players, from `search` to `matched`. Only here does a seek begin or end."""

from collections.abc import Callable, Mapping, Set
from typing import Any

import msgspec

from rumpus import frames
from rumpus.game import Refused, Seats
from rumpus.messages import Push, Sentence
from rumpus.messages.pushes import Matched, SearchEnded
from rumpus.messages.refusals import not_searching
from rumpus.messages.replies import Searching
from rumpus.messages.requests import Challenge, Search
from rumpus.records import pack
from rumpus_bus import keys
from rumpus_bus.engine import Batch, Machine
from rumpus_bus.keys import LaneId
from rumpus_bus.loops import contained
from rumpus_bus.messages.commands import Ask, Command, Gone, Renamed
from rumpus_bus.messages.letters import Letter, MakeRoom
from rumpus_bus.stored.counts import Figures
from rumpus_bus.stored.seeks import Seek, pool_partition
from rumpus_matchmaker.challenges import Challenger, Challenges
from rumpus_matchmaker.letters import Claim, GroupOutcome, LetterSender, Notice, Seeker, Withdrawal
from rumpus_matchmaker.loading import read_each
from rumpus_matchmaker.match_setup import MatchSetup
from rumpus_matchmaker.pool import Pool
from rumpus_matchmaker.retries import Retries
from rumpus_matchmaker.waiting_seeks import WaitingSeeks

MOST_CONNECTIONS = 16
_TASK = "matchmaking"
# Translators: The search has just found people to play with.
_JUST_MATCHED = Sentence("You have just been matched.")


class CheckedSearch(msgspec.Struct):
    """A `search`, as its gateway has checked and completed it."""

    game: str
    chosen: str = ""
    rating: int | None = None


class Seeks(Machine):
    commands = Ask | Gone | Renamed
    letters = MakeRoom | Notice | Claim | Withdrawal | GroupOutcome

    def __init__(
        self,
        sizes: Mapping[str, Seats],
        lane_of: Callable[[str, str], LaneId],
        batch: Batch,
        stored: dict[str, bytes],
        down: Callable[[], Set[int]] = frozenset,
    ) -> None:
        """`down` gives the partitions whose shards this process believes to be down."""
        self._believed_down = down
        self._followed: Set[int] | None = None
        self._down: Set[int] = frozenset()
        """The other partitions that this lane does without."""
        self._sizes = sizes
        self._lane_of = lane_of
        self._batch = batch
        self._sender = LetterSender(batch)
        self._waiting = WaitingSeeks(sizes, batch, self._sender)
        self._pool = Pool(sizes, batch)
        self._match_setup = MatchSetup(lane_of, batch, self._sender)
        self._challenges = Challenges(batch)
        self._retries = Retries()
        seeks = sorted(read_each(Seek, stored).values(), key=lambda seek: seek.ticket)
        self._seeks = {seek.uid: seek for seek in seeks}
        self._last_ticket = seeks[-1].ticket if seeks else 0

    def resume(self) -> None:
        for seek in self._seeks.values():
            if seek.gid is None:
                self._waiting.list_in_pool(seek)
        self._advance(self._batch.now)

    def figures(self) -> Figures:
        return self._pool.figures()

    def handle(self, command: Command) -> None:
        match command:
            case Ask():
                if refused := self._try_request(command):
                    self._refuse(command, refused)
            case Gone(connection, uid):
                self._drop_challenges(lambda challenger: challenger.connection == connection)
                if uid in self._seeks:
                    self._drop_connections(self._seeks[uid], [connection])
            case Renamed(_, uid, name) if uid in self._seeks:
                self._seeks[uid].name = name
                self._store(self._seeks[uid])
                self._waiting.renamed(self._seeks[uid])
        self._advance(self._batch.now)

    def drop_gateway(self, gateway: str) -> None:
        self._drop_challenges(lambda challenger: challenger.connection.startswith(gateway))
        for seek in list(self._seeks.values()):
            if gone := [connection for connection in seek.connections if connection.startswith(gateway)]:
                with contained(_TASK):
                    self._drop_connections(seek, gone)
        self._advance(self._batch.now)

    def deadline(self) -> float | None:
        timed = self._pool.queues, self._waiting, self._waiting.replies, self._retries
        return min((due for each in timed if (due := each.deadline()) is not None), default=None)

    def run_timers(self, horizon: float, until: float) -> None:
        for uid in self._retries.take_rested(horizon):
            with contained(_TASK):
                self._waiting.list_in_pool(self._seeks[uid])
        self._waiting.list_overdue(horizon)
        self._waiting.replies.release_overdue(horizon)
        self._advance(horizon)

    def receive(self, letter: Letter) -> bool:
        accepted = self._try_receiving(letter)
        self._advance(self._batch.now)
        return accepted

    def settle(self, letter: Letter, accepted: bool) -> None:
        with contained(_TASK):
            self._settle(letter, accepted)
        self._advance(self._batch.now)

    def _try_request(self, ask: Ask) -> Refused | None:
        with contained(_TASK):
            try:
                self._request(ask)
            except Refused as refused:
                return refused
            return None
        return Refused("internal", "Matchmaking failed on that request.")

    def _try_receiving(self, letter: Letter) -> bool:
        with contained(_TASK):
            return self._receive(letter)
        # These two are sent until they are accepted, and would only fail again.
        return isinstance(letter, Notice | GroupOutcome)

    def _receive(self, letter: Letter) -> bool:
        match letter:
            case Notice():
                self._pool.take_notice(letter)
            case Claim(group, place):
                seek = self._seeks.get(group.members[place].uid)
                if seek is None or seek.gid or seek.queue_key != (group.game, group.properties):
                    return False
                if group.leader in self._down:
                    return False  # The outcome would not come.
                self._reserve_for(seek, group.gid, group.leader)
            case Withdrawal(gid):
                self._match_setup.abandon(gid)
            case GroupOutcome(gid=gid, uids=uids):
                self._refuse_challenge(gid, not_searching())
                for uid in uids:
                    if seek := self._seeks.get(uid):
                        self._apply_outcome(letter, seek)
        return True

    def _settle(self, letter: Letter, accepted: bool) -> None:
        match letter:
            case Notice():
                self._waiting.settle(letter, accepted)
            case Claim(challenge=Ask() as ask):
                self._conclude_challenge(ask, letter, accepted)
            case Claim(group, place) if accepted:
                self._match_setup.gather(group, place + 1)
            case Claim(group):
                self._match_setup.scatter(group)
            case MakeRoom():
                self._match_setup.conclude(letter, accepted)
            case GroupOutcome(home) if not accepted:
                self._sender.send(home, letter)

    def _advance(self, now: float) -> None:
        """Deliver this lane's letters to itself, and form groups, until there is no more of either to do.

        Each is taken off its queue first, so one that fails is not met again.
        """
        self._follow_the_shards()
        while True:
            self._waiting.tell_the_pool()
            if self._sender.to_self:
                letter = self._sender.to_self.popleft()
                with contained(_TASK):
                    self._settle(letter, self._try_receiving(letter))
            elif held := self._waiting.take_group(now):
                self._form(held[0], [Seeker(each.uid, each.name, self._batch.partition) for each in held])
            elif listed := self._pool.take_group(now):
                self._form(
                    listed[0].seek, [Seeker(each.seek.uid, each.seek.name, each.home) for each in listed]
                )
            else:
                return

    def _form(self, first: Seek, members: list[Seeker]) -> None:
        with contained(_TASK):
            self._match_setup.gather(self._match_setup.begin(first.queue_key, members, self._down))

    def _follow_the_shards(self) -> None:
        """Have nobody here wait for a partition that has gone down, as pool, leader, home or room."""
        believed = self._believed_down()
        if believed == self._followed:
            return
        self._followed = believed
        self._down = believed - {self._batch.partition}
        self._waiting.choose_pool(pool_partition(believed))
        self._pool.pass_over(self._down)
        self._match_setup.abandon_those_needing(self._down, self._challenges)
        for seek in self._seeks.values():
            if seek.leader in self._down:
                with contained(_TASK):
                    self._withdraw(seek)
                    self._requeue(seek)

    def _request(self, ask: Ask) -> None:
        own = self._seeks.get(ask.uid)
        if ask.kind == Search.type:
            seek = self._seek(ask, msgspec.json.decode(ask.data, type=CheckedSearch))
            self._reply(ask, Searching(elsewhere=len(seek.connections) > 1).to_wire())
        elif own and own.gid and (ask.kind == Challenge.type or not self._retries.has_failed(ask.uid)):
            raise Refused("illegal", _JUST_MATCHED)
        elif ask.kind == Challenge.type:
            self._challenge(ask)
        else:
            if own:
                self._withdraw(own)
                self._end(own, SearchEnded(), but=ask.connection)
            self._reply(ask)

    def _seek(self, ask: Ask, search: CheckedSearch) -> Seek:
        if search.game not in self._sizes:
            raise Refused("not_found", "There is no such game to search for.")
        seek = self._seeks.get(ask.uid)
        if seek and seek.queue_key != (search.game, search.chosen):
            if seek.gid:
                raise Refused("illegal", _JUST_MATCHED)
            self._end(seek, SearchEnded(), but=ask.connection)
            seek = None
        if seek is None:
            self._last_ticket += 1
            seek = self._seeks[ask.uid] = Seek(
                uid=ask.uid,
                name=ask.name,
                game=search.game,
                properties=search.chosen,
                rating=search.rating,
                ticket=self._last_ticket,
                since=self._batch.now,
                connections=[],
            )
            self._waiting.admit(seek)
        if ask.connection not in seek.connections:
            if len(seek.connections) >= MOST_CONNECTIONS:
                raise Refused(
                    "illegal",
                    Sentence.plural(
                        "You are already searching on {count} device.",
                        "You are already searching on {count} devices.",
                        MOST_CONNECTIONS,
                    ),
                )
            seek.connections.append(ask.connection)
        self._batch.set_place(ask.connection, ask.uid, inside=True)
        self._store(seek)
        return seek

    def _challenge(self, ask: Ask) -> None:
        """The gateway has read the target's seek, and sends it as the data."""
        target = Seek.unpack(ask.data)
        home = self._lane_of(keys.SEEKS, target.uid).partition
        # For a game that needs more than two, this is a place in its queue.
        if target.game not in self._sizes or self._sizes[target.game].min > 2:
            self._seek(ask, CheckedSearch(target.game, target.properties))
            self._reply(ask)
            return
        if home in self._down:
            raise not_searching()
        members = [Seeker(target.uid, target.name, home), Seeker(ask.uid, ask.name, self._batch.partition)]
        group = self._match_setup.begin(target.queue_key, members, self._down)
        self._challenges.open(
            group.gid, Challenger(connection=ask.connection, uid=ask.uid, request_id=ask.request_id)
        )
        # Of two who challenge each other at once, one must win.
        own = self._seeks.get(ask.uid)
        if own and ask.uid < target.uid:
            self._reserve_for(own, group.gid, group.leader)
        self._sender.send(home, Claim(group, 0, ask))

    def _conclude_challenge(self, ask: Ask, claim: Claim, claimed: bool) -> None:
        group = claim.group
        # A group with no leader is of an earlier release, which stored no challenger.
        if not self._challenges.close(group.gid) and group.leader is not None:
            self._match_setup.scatter(group)
            return
        own = self._seeks.get(ask.uid)
        try:
            if own and own.gid not in (None, group.gid):
                raise Refused("illegal", _JUST_MATCHED)
            if not claimed:
                raise not_searching()
            if own:
                own.gid = own.leader = None
            seek = self._seek(ask, CheckedSearch(group.game, group.properties))
            self._reserve_for(seek, group.gid, group.leader)
        except Refused as refused:
            self._refuse(ask, refused)
            self._match_setup.scatter(group)
        else:
            self._batch.answer(ask.connection, frames.reply(ask.kind, ask.request_id))
            self._match_setup.gather(group, len(group.members))
            if self._down:
                # The room's shard may have gone down meanwhile. Both then meet through the queue.
                self._match_setup.abandon_those_needing(self._down, self._challenges)

    def _refuse_challenge(self, gid: str, refused: Refused) -> None:
        if challenger := self._challenges.close(gid):
            self._batch.answer(
                challenger.connection, frames.refusal(Challenge.type, challenger.request_id, refused)
            )

    def _drop_challenges(self, has_gone: Callable[[Challenger], bool]) -> None:
        for gid in self._challenges.made_by(has_gone):
            self._refuse_challenge(gid, not_searching())
            self._match_setup.abandon(gid)

    def _reserve_for(self, seek: Seek, gid: str, leader: int | None) -> None:
        self._waiting.remove(seek)
        self._retries.attempt(seek.uid, self._batch.now)
        seek.gid, seek.leader = gid, leader
        self._store(seek)

    def _unreserve(self, seek: Seek) -> None:
        seek.gid = seek.leader = None
        self._store(seek)

    def _withdraw(self, seek: Seek) -> None:
        """Take a seek out of its group, so that the others are not matched with someone who will not come."""
        # A challenge needs only the connection that made it.
        if seek.gid and seek.leader is not None and seek.gid not in self._challenges:
            self._sender.send(seek.leader, Withdrawal(seek.gid))

    def _requeue(self, seek: Seek) -> None:
        self._unreserve(seek)
        self._retries.forget(seek.uid)
        self._waiting.list_in_pool(seek)

    def _apply_outcome(self, news: GroupOutcome, seek: Seek) -> None:
        if news.outcome == "scattered" and seek.gid in (None, news.gid):
            # The pool has let go of it, whether or not it was claimed.
            self._requeue(seek)
        elif seek.gid != news.gid:
            return
        elif news.outcome == "made":
            # A challenge that is still under way would match the player again.
            for gid in self._challenges.made_by(lambda challenger: challenger.uid == seek.uid):
                self._refuse_challenge(gid, Refused("illegal", _JUST_MATCHED))
                self._match_setup.abandon(gid)
            self._end(seek, Matched(gid=news.gid, game=seek.game))
        elif self._retries.fail(seek.uid, self._batch.now):
            self._unreserve(seek)
        else:
            self._end(seek, SearchEnded(reason="failed"))

    def _reply(self, ask: Ask, fields: dict[str, Any] | None = None) -> None:
        self._waiting.answer(ask.uid, ask.connection, frames.reply(ask.kind, ask.request_id, fields))

    def _refuse(self, ask: Ask, refused: Refused) -> None:
        self._batch.answer(ask.connection, frames.refusal(ask.kind, ask.request_id, refused))

    def _drop_connections(self, seek: Seek, gone: list[str]) -> None:
        seek.connections = [connection for connection in seek.connections if connection not in gone]
        if seek.connections:
            self._store(seek)
        else:
            self._withdraw(seek)
            self._end(seek, SearchEnded())

    def _end(self, seek: Seek, news: Push, but: str | None = None) -> None:
        # The news must not overtake the reply to the search.
        self._waiting.replies.release(seek.uid)
        del self._seeks[seek.uid]
        self._retries.forget(seek.uid)
        self._waiting.remove(seek)
        self._batch.items[seek.uid] = None
        self._batch.send(
            frames.push(news), [connection for connection in seek.connections if connection != but]
        )
        for connection in seek.connections:
            self._batch.set_place(connection, seek.uid, inside=False)

    def _store(self, seek: Seek) -> None:
        self._batch.items[seek.uid] = pack(seek)
