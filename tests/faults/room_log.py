"""All that anyone saw of one room, held to the guarantees."""

import itertools
from collections import defaultdict

from tests.faults.followers import View

NOTHING = View(-1, frozenset())


class RoomLog:
    def __init__(self, report):
        self.latest = NOTHING
        """The furthest that anyone has seen the room get."""
        self.arrived = set()
        self.matched = set()
        self.ending = False
        """Someone has chosen to leave, so seats and votes may go, and the room may close."""
        self.acknowledged = set()
        self.shown = set()
        self.unrefused = defaultdict(int)
        """For each fact, how many requests for it were sent and not refused."""
        self._report = report
        self._views = set()
        self._exact_facts = set()
        self._steps = set()
        self._dice = {}
        self._chat_places = {}
        self._chat_order = {}

    @property
    def promised(self):
        """Whether its players can count on it. A matched room may close if one of them never came."""
        return not self.ending and (not self.matched or len(self.arrived) > 1)

    def joined(self, view, floor):
        """`floor` had been seen by someone before this `join` was sent."""
        if not view.includes(floor):
            self._report("lost", f"a join showed {view}, after someone had seen {floor}")

    def saw(self, view, before, exact):
        """`before` is the same connection's previous view, if it has one."""
        self._views.add(view)
        self.shown |= view.facts
        self.latest = max(self.latest, view, key=lambda each: each.position)
        if exact:
            self._exact_facts |= view.facts
        if before is None or view == before:
            return
        self._steps.add((before, view))
        added = view.facts - before.facts
        if not view.includes(before):
            self._report("lost", f"a connection went back from {before} to {view}")
        elif view.round > before.round + 1 or (exact and len(added) > 1):
            self._report("gap", f"a connection went from {before} straight to {view}")

    def rolled(self, dice):
        for name, value in dice.items():
            if self._dice.setdefault(name, value) != value:
                self._report("lost", f"{name} was told as {self._dice[name]}, and later as {value}")

    def heard(self, text, view, earlier):
        """A line of chat, and those that the same connection had heard."""
        self._exact_facts.add(("said", text))
        if text in earlier:
            self._report("twice", f"{text!r} was said twice")
        elif self._chat_places.setdefault(text, view) != view:
            self._report("order", f"{text!r} came at {self._chat_places[text]} for one, {view} for another")
        elif earlier and self._chat_order.setdefault(earlier[-1], text) != text:
            self._report("order", f"both {text!r} and {self._chat_order[earlier[-1]]!r} followed one line")

    def finish(self):
        chain = sorted(self._views, key=lambda view: view.position)
        for first, second in itertools.pairwise(chain):
            if not second.includes(first):
                self._report("order", f"no one order holds both {first} and {second}")
        rank = {view: place for place, view in enumerate(chain)}
        for before, after in self._steps:
            if rank[after] > rank[before] + 1:
                self._report("gap", f"a connection missed {chain[rank[before] + 1]}")
        rounds = defaultdict(set)
        for view in chain:
            for fact in view.facts:
                rounds[fact].add(view.round)
        for fact in [fact for fact, seen_in in rounds.items() if len(seen_in) > 1]:
            self._report("twice", f"{fact} took effect in rounds {sorted(rounds[fact])}")
        for fact in self.acknowledged - self.shown:
            self._report("lost", f"{fact} was acknowledged, and never seen")
        for fact in [fact for fact in self._exact_facts if not self.unrefused[fact]]:
            self._report("refused", f"{fact} took effect, though no request for it was let through")
        if len(self.matched) > 2:
            self._report("twice", f"{len(self.matched)} players were matched to two seats")
