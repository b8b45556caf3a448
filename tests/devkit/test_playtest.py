"""`rumpus.testing` catches each fault that it says it does. Each test plants one in a sound game."""

from dataclasses import replace
from typing import Any

import pytest

from rumpus.game import Game, Model, Properties, Refused, Request, Seats, Spec, Timer, View
from rumpus.testing import Playtest


class Add(Request):
    pass


class Counter(Game):
    spec = Spec(name="counter", title="Counter", seats=Seats(1, 1), requests=[Add])

    count: int = 0
    anything: Any = None
    _cache: int = 0

    def act(self, table, uid, request):
        self.count += 1

    def view(self, table, viewer):
        return View("waiting" if table.round == 0 else "odd" if self.count % 2 else "even", [Add])


def play(rules):
    room = Playtest(rules)
    room.join("ann")
    room.send("ann", Add())
    room.wait(1)
    return room


def test_the_sound_game_passes():
    assert [state["screen"] for state in play(Counter).pushes("ann", "state")] == ["even", "odd"]


@pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")
@pytest.mark.parametrize(
    ("field", "value", "complaint"),
    [
        ("anything", object(), "does not survive"),
        ("count", 2.5, "does not survive.*count"),
        ("count", None, "(?s)does not survive.*count"),
        ("count", "3", "do not survive.*count"),
        ("_cache", 1, "do not survive.*_cache"),
    ],
)
def test_state_that_does_not_survive_storage(field, value, complaint):
    class Forgetful(Counter):
        def act(self, table, uid, request):
            setattr(self, field, value)

        def view(self, table, viewer):
            return View("play" if table.round else "waiting")

    with pytest.raises(AssertionError, match=complaint):
        play(Forgetful)


@pytest.mark.parametrize(
    "change",
    [
        lambda game, table: setattr(game, "count", 1),
        lambda game, table: table.set_timer("late", 1),
        lambda game, table: table.end_round(),
    ],
)
def test_a_change_before_a_refusal(change):
    class Hasty(Counter):
        def act(self, table, uid, request):
            change(self, table)
            raise Refused("illegal", "No.")

    with pytest.raises(AssertionError, match="changed before the refusal"):
        play(Hasty)


def test_a_refusal_that_does_not_come():
    with pytest.raises(AssertionError, match="was not refused"):
        play(Counter).refusal("ann", "add")


def test_a_view_that_changes_the_state():
    class Restless(Counter):
        def view(self, table, viewer):
            self.count += 2
            return super().view(table, viewer)

    with pytest.raises(AssertionError, match="changed the room"):
        play(Restless)


def test_a_catch_up_that_changes_the_state():
    class Restless(Counter):
        def catch_up(self, table, viewer):
            self.count += 2
            yield from ()

    with pytest.raises(AssertionError, match="changed the room"):
        play(Restless)


def test_a_view_that_forgets_spectators():
    class Private(Counter):
        def view(self, table, viewer):
            return View("play", name=table.members[viewer].name) if table.round else View("waiting")

    with pytest.raises(KeyError):
        play(Private)


def test_a_view_field_that_the_room_would_overwrite():
    with pytest.raises(ValueError, match="already has 'players'"):
        View("play", players=[])


def test_an_offer_that_is_not_in_the_spec():
    class Unlisted(Counter):
        spec = replace(Counter.spec, requests=[])

    with pytest.raises(AssertionError, match="offers 'add'"):
        play(Unlisted)


def test_a_missing_waiting_screen():
    class Eager(Counter):
        def view(self, table, viewer):
            return View("play")

    with pytest.raises(AssertionError, match='must be "waiting"'):
        play(Eager)


def test_a_device_left_on_an_outdated_screen():
    class Silent(Counter):
        spec = replace(Counter.spec, auto_state=False)

    with pytest.raises(AssertionError, match=r"ann still shows \(1, 'even'\)"):
        play(Silent)


def test_timers_that_never_rest(monkeypatch):
    class Spinning(Counter):
        def react(self, table, event):
            table.set_timer("again", 0)

    monkeypatch.setattr("rumpus.testing._MOST_TIMERS", 50)
    with pytest.raises(AssertionError, match="never come to rest"):
        play(Spinning)


def test_a_timer_runs_at_its_time():
    class Timed(Counter):
        def begin(self, table):
            table.set_timer("bell", 10)

        def react(self, table, event):
            if event == Timer("bell"):
                self.anything = table.now

    room = play(Timed)
    assert room.game.anything is None
    room.wait(60)
    assert (room.game.anything, room.now) == (10, 61)


def test_a_room_stored_by_an_earlier_version_is_upgraded_one_version_at_a_time():
    class Third(Counter):
        spec = replace(Counter.spec, version=3)

        @classmethod
        def upgrade(cls, fields, version):
            return fields | {"count": fields["count"] * 10 + version}

    room = Playtest(Third)
    room.restore(play(Counter).stored())
    assert room.game.count == 112


class Board(Model):
    side: int = 3


class Options(Properties):
    move_limit: int = 9
    board: Board = Board()


class WithOptions(Game):
    spec = Spec(name="options", title="Options", seats=Seats(2, 2))
    properties: Options = Options()

    def view(self, table, viewer):
        return View("waiting")


@pytest.mark.parametrize(
    ("properties", "unknown"),
    [
        ({"movelimit": 5}, "movelimit"),
        ({"move_limit": 5}, "move_limit"),
        ({"board": {"size": 4}}, "board.size"),
    ],
)
def test_an_unknown_property_is_warned_of(properties, unknown):
    with pytest.warns(UserWarning, match=f"no property '{unknown}'.*moveLimit, board") as warned:
        assert Playtest(WithOptions, properties=properties).game.properties == Options()
    assert warned[0].filename == __file__


@pytest.mark.filterwarnings("error")
def test_a_known_property_is_not():
    play = Playtest(WithOptions, properties={"moveLimit": 5, "board": {"side": 4}})
    assert play.game.properties == Options(move_limit=5, board=Board(side=4))
