"""A refusal carries what a page needs in order to translate it, however it travels or is kept."""

import json
import pickle
from enum import Enum
from typing import Literal

import pytest
from pydantic import Field, field_validator
from pydantic_core import PydanticCustomError

from rumpus.game import Game, Refused, Request, Seats, Sentence, Spec, View
from rumpus.messages import Model
from rumpus.messages.marks import Mark
from rumpus.messages.requests import SetName
from rumpus.testing import Playtest
from rumpus_bus.messages.commands import Ask
from tests.support.lane_on_paper import connection, worker

GID = "CDFGHJ"


class Say(Request):
    case: str


class Bare(Refused):
    def __init__(self):
        self.error, self.message, self.sentence = "illegal", "Not a word.", ["its", "own"]


def reworded():
    refused = Refused("illegal", "{name} is out.", name="Ann")
    refused.message += " Try again."
    return refused


def nested(depth):
    return Sentence("({inner})", inner=nested(depth - 1)) if depth else Sentence("x")


ODD_VALUES = {
    "half a letter": ("a\ud800", "a?"),
    "half a letter in a sentence": (Sentence("a\ud800"), "a?"),
    "nan": (float("nan"), "nan"),
    "infinity": ([float("inf"), 1.5], ["inf", 1.5]),
    "inexact": (2**70, str(2**70)),
    "unwritable": (10**5000, "…"),
    "long": ("x" * 20_000_000, "x" * 1000 + "…"),
    "long list": ([7] * 5000, ("7, " * 400)[:1000] + "…"),
    "object": ({"a": None}, "{'a': None}"),
}
CASES = {
    "values": lambda: Refused(
        "illegal",
        Sentence.plural(
            "{names} need {count} {what}.",
            "{names} need {count} more.",
            2,
            names=["Ann", "Bo"],
            what=Sentence("card"),
        ),
    ),
    "bare": Bare,
    "reworded": reworded,
    "deep": lambda: Refused("illegal", nested(300)),
}
WITH_VALUES = {
    "error": "illegal",
    "message": "Ann, Bo need 2 more.",
    "template": "{names} need {count} {what}.",
    "values": {"count": 2, "names": ["Ann", "Bo"], "what": {"message": "card"}},
}


class Picky(Game):
    spec = Spec(name="picky", title="Picky", seats=Seats(1, 2), requests=[Say], waits_for_players=False)

    def view(self, table, viewer):
        return View("play")

    def act(self, table, uid, request):
        if request.case in CASES:
            raise CASES[request.case]()
        raise Refused("illegal", "Not {this}.", this=ODD_VALUES[request.case][0])


def send(lane, device, kind, number, **data):
    asking = connection(device)
    lane.send(Ask(asking, "ann", "Ann", GID, kind, 1, json.dumps(data).encode(), Mark("tab", number)))
    reply = next(frame for frame in lane.frames.pop(asking) if "id" in frame)["data"]
    del reply["result"]
    return reply


def refusal_of(case):
    """It also checks that a copy of the request gets the same, from a room that has been loaded afresh."""
    lane = worker(Picky)
    lane.ask("ann", "newgame", GID)
    send(lane, "ann", "join", 0)
    first = send(lane, "ann", "say", 1, case=case)
    lane.fail_over()
    send(lane, "ann/again", "join", 1)
    assert send(lane, "ann/again", "say", 1, case="bare" if case != "bare" else "values") == first
    return first


def test_values_beside_a_sentence_are_a_mistake():
    with pytest.raises(TypeError, match="give name to the Sentence"):
        Refused("illegal", Sentence("{name} is out."), name="Ann")


def test_a_plain_refusal_makes_no_sentence_until_one_is_wanted(monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(Sentence, "__init__", None)
        refused = Refused("illegal", "Roll {first}.")
        assert refused.to_wire() == {"error": "illegal", "message": "Roll {first}."}
    assert refused.sentence.to_wire() == {"message": "Roll {first}."}


def test_a_room_sends_and_remembers_the_template_and_its_values():
    assert refusal_of("values") == WITH_VALUES


@pytest.mark.parametrize("case", ODD_VALUES)
def test_any_value_can_be_sent_and_stored(case):
    assert refusal_of(case)["values"] == {"this": ODD_VALUES[case][1]}


def test_sentences_may_nest_to_any_depth():
    assert refusal_of("deep")["message"] == "(" * 300 + "x" + ")" * 300


@pytest.mark.parametrize(
    ("case", "message"), [("bare", "Not a word."), ("reworded", "Ann is out. Try again.")]
)
def test_a_message_that_a_game_sets_itself_is_the_one_sent(case, message):
    assert refusal_of(case) == {"error": "illegal", "message": message}


def test_a_refusal_is_the_same_after_pickling_and_after_the_wire():
    assert pickle.loads(pickle.dumps(CASES["values"]())).to_wire() == WITH_VALUES
    assert Refused.from_wire(WITH_VALUES).to_wire() == WITH_VALUES


def test_a_plural_keeps_its_count_where_english_spells_it_out():
    assert Sentence.plural("One more.", "{count} more.", 1).to_wire()["values"] == {"count": 1}


def test_a_games_title_is_translated_too():
    play = Playtest(Picky)
    play.join("ann")
    sentence = play.refusal("ann", "room.addbot").sentence
    assert (sentence.template, sentence.values) == ("{game} has no bots.", {"game": {"message": "Picky"}})


class Suit(Enum):
    HEARTS = "hearts"


class Side(Model):
    seconds_left: int = Field(1, gt=0, lt=9)


class Form(Model):
    mine_count: int = Field(1, ge=1, le=5)
    word: str = Field("ab", min_length=2, max_length=3, title="Secret word")
    cards: list[int] = Field([1], min_length=1, max_length=2)
    size: Literal["small", "large"] = "small"
    suit: Suit = Suit.HEARTS
    sides: dict[str, Side | None] = {}
    custom: int = 0

    @field_validator("custom")
    @classmethod
    def _never(cls, _):
        raise PydanticCustomError("odd", "It must be even")


def refusal_for(model, **given):
    with pytest.raises(Refused) as raised:
        model.from_wire(json.dumps(given).encode())
    return raised.value.to_wire()


@pytest.mark.parametrize(
    ("given", "label", "problem", "values"),
    [
        ({"mineCount": 0}, "Mine count", "must be at least {limit}", {"limit": 1}),
        ({"mineCount": 6}, "Mine count", "must be at most {limit}", {"limit": 5}),
        ({"mineCount": 1.5}, "Mine count", "must be a whole number", {}),
        ({"word": "a"}, "Secret word", "needs at least {count} character", {"count": 2}),
        ({"word": "abcd"}, "Secret word", "may have at most {count} character", {"count": 3}),
        ({"word": 1}, "Secret word", "is not valid", {}),
        ({"cards": []}, "Cards", "needs at least {count} item", {"count": 1}),
        ({"cards": [1, 2, 3]}, "Cards", "may have at most {count} item", {"count": 2}),
        ({"size": "huge"}, "Size", "must be one of the choices", {}),
        ({"suit": "cups"}, "Suit", "must be one of the choices", {}),
        ({"sides": {"typed": {"secondsLeft": 0}}}, "Seconds left", "must be more than {limit}", {"limit": 0}),
        ({"sides": {"typed": {"secondsLeft": 9}}}, "Seconds left", "must be less than {limit}", {"limit": 9}),
        ({"sides": {"typed": 1}}, "Sides", "is not valid", {}),
    ],
)
def test_an_invalid_field_is_named_by_its_label(given, label, problem, values):
    refusal = refusal_for(Form, **given)
    assert refusal["template"] == f"{{field}}: This {problem}."
    assert refusal["values"] == {"field": {"message": label}, **values}


def test_the_message_is_still_pydantics():
    assert refusal_for(Say) == {
        "error": "invalid",
        "message": "case: Field required.",
        "template": "{field}: This must be filled in.",
        "values": {"field": {"message": "Case"}},
    }


def test_a_validators_own_words_are_kept():
    assert refusal_for(Form, custom=1) == {"error": "invalid", "message": "custom: It must be even."}
    refusal = refusal_for(SetName, name="")
    assert (refusal["message"], refusal["values"]) == ("A name has 1 to 24 characters.", {"count": 24})


def test_a_refusal_names_a_field_as_the_form_does():
    class Board(Model):
        mine_count: int = Field(title="Minecount")

    with pytest.raises(Refused) as raised:
        Board.from_wire(b"{}")
    assert raised.value.sentence.values == {"field": {"message": "Mine count"}}
