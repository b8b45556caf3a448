import json
import re
from itertools import pairwise
from pathlib import Path
from random import Random

from rumpus_games.impostor import deck
from rumpus_games.impostor.deck import LANGUAGES, PACKS, Deck, pairs_of

FOLDER = Path(deck.__file__).parent


def test_there_are_560_pairs_in_14_packs_and_no_word_is_in_two():
    words = [word.casefold() for pack in PACKS for pair in pairs_of(pack) for word in pair]
    assert (len(PACKS), len(words), len(set(words))) == (14, 1120, 1120)


def test_the_client_offers_every_pack():
    offered = re.findall(r'name="packs" value="(\w+)"', (FOLDER / "web" / "settings.html").read_text("utf-8"))
    assert sorted(offered) == sorted(PACKS)


def test_the_client_offers_every_language_that_has_packs():
    offered = re.search(r"LANGUAGES = (.*);", (FOLDER / "web" / "word-language.js").read_text("utf-8"))[1]
    assert set(json.loads(offered)) == {each.name for each in (FOLDER / "packs").iterdir()} == set(LANGUAGES)


def test_each_language_remembers_its_own_used_pairs():
    # As a room with no language stored it.
    cards, random = Deck(used={"food": list(range(39))}), Random(0)
    german = pairs_of("food", "de")
    drawn = [cards.draw(["food"], random, "de") for _ in german[1:]]
    assert set(cards.draw(["food"], random, "en")) == set(pairs_of("food")[39])
    drawn.append(cards.draw(["food"], random, "de"))
    assert set(map(frozenset, drawn)) == set(map(frozenset, german))


def test_no_pair_repeats_until_the_packs_run_out_and_either_word_may_be_the_secret():
    cards, random = Deck(), Random(0)
    listed = {pair for pack in PACKS for pair in pairs_of(pack)}
    for _ in range(2):
        drawn = [cards.draw([], random) for _ in listed]
        assert set(map(frozenset, drawn)) == set(map(frozenset, listed))
        assert 230 < len(listed.intersection(drawn)) < 330


def test_a_change_of_packs_forgets_nothing():
    cards, random = Deck(), Random(0)
    drawn = [cards.draw(["food"], random) for _ in range(30)]
    for _ in range(41):
        cards.draw(["jobs"], random)
    drawn += [cards.draw(["food"], random) for _ in range(10)]
    assert set(map(frozenset, drawn)) == set(map(frozenset, pairs_of("food")))


def dealt_words(room):
    return {room.view(uid)["word"] for uid in room.deal(words=None)}


def test_a_room_deals_from_the_chosen_packs(party):
    room = party(packs=["animals"])
    assert dealt_words(room) in map(set, pairs_of("animals"))
    room.send("mia", "setoptions", properties={"packs": ["jobs"]})
    assert dealt_words(room) in map(set, pairs_of("jobs"))
    assert room.refusal("mia", "setoptions", properties={"packs": ["../rules"]}).error == "invalid"


def test_words_keep_the_language_that_they_were_dealt_in(party):
    room = party(packs=["animals"], language="ja")
    assert dealt_words(room) in map(set, pairs_of("animals", "ja"))
    room.send("mia", "setoptions", properties={"packs": ["animals"], "language": "pt-BR"})
    assert room.view("ann")["wordLanguage"] == "ja"
    room.send("mia", "reveal")
    assert room.view(None)["wordLanguage"] == "ja"
    assert dealt_words(room) in map(set, pairs_of("animals", "pt-BR"))
    assert room.view("ann")["wordLanguage"] == "pt-BR"
    assert room.refusal("mia", "setoptions", properties={"language": "../en"}).error == "invalid"


def test_the_masters_words_have_no_known_language(party):
    room = party(language="de")
    room.deal()
    assert room.view("ann")["wordLanguage"] is None
    room.send("mia", "setwords", text="tea, coffee")
    room.deal(words=None)
    assert room.view("ann")["wordLanguage"] is None


def test_the_masters_list_replaces_the_packs_and_survives_a_bad_one(party):
    room = party(packs=["food"])
    room.send("mia", "setwords", text="чай; кофе\r\n")
    refused = room.refusal("mia", "setwords", text="sun, moon\n\nstars")
    assert (refused.error, refused.message[:7]) == ("invalid", "Line 3:")
    assert room.view("ann")["ownPairs"] == 1
    assert "чай" not in str(room.frames)
    assert dealt_words(room) == dealt_words(room) == {"чай", "кофе"}
    room.send("mia", "setwords", text=None)
    assert dealt_words(room) in map(set, pairs_of("food"))


def test_adding_to_the_list_does_not_bring_played_pairs_back(party):
    room = party()
    lines = []
    for number in range(8):
        lines.insert(0, f"a{number}, b{number}")
        room.send("mia", "setwords", text="\n".join(lines))
        assert dealt_words(room) == {f"a{number}", f"b{number}"}


def test_a_list_that_starts_again_does_not_begin_with_its_last_pair():
    cards, random, drawn = Deck(), Random(0), []
    pairs = [("tea", "coffee"), ("sun", "moon"), ("fig", "date")]
    for _ in range(60):
        cards.replace_own(random.sample(pairs, 3))
        drawn.append(frozenset(cards.draw([], random)))
    assert all(one != other for one, other in pairwise(drawn))
    assert all(len(set(drawn[start : start + 3])) == 3 for start in range(0, 60, 3))
