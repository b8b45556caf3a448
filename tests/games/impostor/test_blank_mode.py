import pytest


@pytest.fixture
def caught(party):
    """A room in which the impostor, who has no word, has just been voted out."""

    def catch(secret="Teapot"):
        room = party(blank=True)
        odd, one, two = room.deal({"secret": secret, "impostor": "unused"})
        room.vote({one: odd, two: odd, odd: one})
        return room, odd, one

    return catch


def test_the_impostor_is_sent_no_word_before_guessing(caught):
    room, odd, one = caught()
    assert room.pushes(odd, "word")[0]["word"] is None
    assert "Teapot" not in str([room.frames[device] for device in (odd, "tv", "mia")])
    assert (room.view(None)["screen"], room.view(None)["guesser"]) == ("guess", odd)
    assert "guess" in room.view(odd)["actions"]
    assert room.refusal(one, "guess", word="Teapot").error == "illegal"
    assert room.refusal(one, "vote", target=odd).error == "illegal"


@pytest.mark.parametrize(
    ("secret", "guess", "right"),
    [
        ("Teapot", "  TEA pot! ", True),
        ("Crème brûlée", "creme-brulee", True),
        ("Farmers' market", "farmers’ market", True),
        ("Straße", "strasse", True),
        ("Łódź", "Lodz", True),
        ("Smørrebrød", "smorrebrod", True),
        ("Œuf", "oeuf", True),
        ("Diyarbakır", "DİYARBAKIR", True),
        ("München", "Muenchen", True),
        ("Hawaiʻi", "hawaii", True),
        ("Salt & pepper", "salt and pepper", True),
        ("καφές", "ΚΑΦΕΣ", True),
        ("ёлка", "елка", True),
        ("1,000", "1000", True),
        ("Fußball", "FUSSBALL", True),
        ("Pão", "pao", True),
        ("ラーメン", "らーめん", True),
        ("うさぎ", "ｳｻｷﾞ", True),
        ("かぎ", "かき゛", True),
        ("Tシャツ", "ｔしゃつ", True),
        ("プリンター", "プリンタ", True),
        ("قِطَّة", "قطـــه", True),
        ("أسد", "الاسد", True),
        ("كرة القدم", "كره قدم", True),
        ("مستشفى", "المستشفي", True),
        ("مسؤول", "مسئول", True),
        ("لؤلؤ", "لولو", True),
        ("ألعاب", "العاب", True),
        ("ألبان", "بان", False),
        ("جمل", "حمل", False),
        ("パン", "ばん", False),
        ("ビール", "ビル", False),
        ("スキー", "すき", False),
        ("猫", "ねこ", False),
        ("Teapot", "Tea", False),
        ("猫", "毛", False),
        ("猫", "Mao", False),
        ("мой", "мои", False),
        ("C#", "C", False),
        ("1.5", "15", False),
        ("かぎ", "かき", False),
        ("दिन", "दान", False),
        ("🐈", "🐕", False),
    ],
)
def test_a_right_guess_scores_as_an_escape(caught, secret, guess, right):
    room, odd, one = caught(secret)
    room.send(odd, "guess", word=guess)
    result = room.result
    assert (result["caught"], result["guessedRight"], result["impostorWord"]) == (True, right, None)
    assert (result["scores"][odd], result["scores"][one]) == (2 * right, 1)
    assert room.refusal(odd, "guess", word=secret).error == "illegal"


def test_an_empty_guess_does_not_use_up_the_chance(caught):
    room, odd, _ = caught()
    assert room.refusal(odd, "guess", word="  ").error == "invalid"
    room.send(odd, "guess", word="teapot")
    assert room.result["guessedRight"]


def test_the_master_can_skip_the_guess(caught):
    room, odd, _ = caught()
    room.send("mia", "reveal")
    assert (room.result["guess"], room.result["reason"], room.result["scores"][odd]) == (None, "votes", 0)


def test_only_the_guessers_leaving_ends_the_wait(caught):
    room, odd, one = caught()
    room.send(one, "leave")
    assert room.view(None)["guesser"] == odd
    room.send(odd, "leave")
    assert (room.result["caught"], room.result["scores"][odd]) == (True, 0)


def test_an_impostor_who_is_not_caught_does_not_guess(party):
    room = party(blank=True)
    odd, one, two = room.deal()
    assert room.refusal(odd, "guess", word="Teapot").error == "illegal"
    room.vote({one: two, two: one, odd: one})
    assert (room.view(None)["screen"], room.result["scores"][odd]) == ("reveal", 2)
