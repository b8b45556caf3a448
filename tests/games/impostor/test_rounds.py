from collections import Counter
from random import Random

import pytest

from rumpus_games.impostor.deal import Deal
from rumpus_games.impostor.messages import Options

FOUR = ("ann", "bob", "cy", "di")
FIVE = (*FOUR, "ed")


def test_a_round_needs_three_seats_taken_though_not_all_connected(party):
    room = party(["ann", "bob"])
    assert room.refusal("mia", "newround").error == "illegal"
    room.join("cy")
    room.disconnect("cy")
    room.deal()
    assert room.view("cy")["word"] in ("Teapot", "Samovar")


def test_one_player_is_dealt_the_other_word(party):
    room = party()
    words = [room.pushes(uid, "word") for uid in room.deal()]
    assert [[(push["round"], push["word"]) for push in pushes] for pushes in words] == [
        [(1, "Samovar")],
        [(1, "Teapot")],
        [(1, "Teapot")],
    ]
    assert room.kinds("mia") == room.kinds("tv") == ["state"]


@pytest.mark.parametrize("other", ["tea", " ", "x" * 41])
def test_the_masters_words_must_be_two_different_words(party, other):
    assert party().refusal("mia", "newround", words={"secret": "Tea", "impostor": other}).error == "invalid"


def test_every_player_is_the_impostor_equally_often_in_every_place_of_the_order():
    random = Random(0)
    deals = [Deal.at_random(list(FOUR), ("a", "b"), Options(), random) for _ in range(8000)]
    counts = Counter((deal.impostors[0], deal.order.index(deal.impostors[0])) for deal in deals)
    chi_square = sum((count - 500) ** 2 / 500 for count in counts.values())
    assert len(counts) == 16
    assert chi_square < 37.7, "the 99.9th percentile for 15 degrees of freedom"


def test_a_late_joiner_waits_for_the_next_round(party):
    room = party()
    room.deal()
    room.join("di")
    assert room.kinds("di") == ["state"]
    assert room.view("di")["word"] is None
    assert room.refusal("di", "vote", target="ann").error == "illegal"
    assert room.refusal("ann", "vote", target="di").error == "illegal"
    room.deal()
    assert room.view("di")["word"]


def test_a_vote_is_for_another_player_while_the_round_is_on(party):
    room = party()
    assert room.refusal("ann", "vote", target="bob").error == "illegal"
    assert room.refusal("mia", "reveal").error == "illegal"
    room.deal()
    for target in ("ann", "mia", "nobody"):
        assert room.refusal("ann", "vote", target=target).error == "illegal"
    assert room.refusal("mia", "vote", target="ann").error == "forbidden"
    assert room.refusal("ann", "vote", target="bob", round=0).error == "stale"


def test_others_see_that_a_player_has_voted_and_only_their_own_devices_see_for_whom(party):
    room = party()
    room.deal()
    room.vote({"ann": "bob"})
    assert room.pushes("tv", "state")[-1]["voted"] == ["ann"]
    room.frames.clear()
    room.vote({"ann": "cy"})
    assert {device for device, frames in room.frames.items() if frames} == {"ann"}
    room.join("ann/tablet")
    assert room.pushes("ann/tablet", "ballot")[0]["target"] == "cy"


def test_the_last_vote_reveals_and_a_caught_impostor_scores_nothing(party):
    room = party()
    odd, one, two = room.deal()
    room.vote({one: two})
    room.vote({one: odd, odd: one})
    room.frames.clear()
    room.vote({two: odd})
    revealed, state = (frame["data"] for frame in room.take("tv"))
    assert state["screen"] == "reveal"
    assert revealed == {
        "gid": state["gid"],
        "round": 1,
        "impostors": [odd],
        "secretWord": "Teapot",
        "impostorWord": "Samovar",
        "votes": {one: odd, two: odd, odd: one},
        "accused": odd,
        "caught": True,
        "guess": None,
        "guessedRight": False,
        "points": {odd: 0, one: 1, two: 1},
        "scores": {odd: 0, one: 1, two: 1},
        "reason": "votes",
    }


def test_a_tie_lets_the_impostor_go(party):
    room = party(FOUR)
    odd, one, two, three = room.deal()
    room.vote({one: odd, two: odd, three: one, odd: one})
    assert (room.result["caught"], room.result["accused"]) == (False, None)
    assert room.result["scores"] == {odd: 2, one: 1, two: 1, three: 0}


def test_the_master_reveals_without_waiting_and_scores_add_up(party):
    room = party()
    expected = Counter(dict.fromkeys(["ann", "bob", "cy"], 0))
    for _ in range(4):
        odd, one, two = room.deal()
        room.vote({one: two})
        room.send("mia", "reveal")
        expected[odd] += 2
        assert (room.result["accused"], room.result["caught"]) == (two, False)
        assert (room.result["reason"], room.result["scores"]) == ("master", expected)


def test_dealing_again_drops_the_round_unscored(party):
    room = party(talkSeconds=60)
    odd, one, _ = room.deal()
    room.vote({one: odd})
    room.send("mia", "setoptions", properties={})
    room.deal()
    state = room.view(None)
    assert (state["round"], state["voted"], state["clock"]) == (2, [], None)
    assert set(state["scores"].values()) == {0}


def test_the_timer_tells_everyone_and_leaves_the_vote_open(party):
    room = party(talkSeconds=90)
    room.deal()
    room.wait(30)
    assert room.view("ann")["clock"] == 60
    room.frames.clear()
    room.wait(60)
    assert [(state["screen"], state["clock"]) for state in room.pushes("tv", "state")] == [("play", 0)]
    room.vote({"ann": "bob"})


@pytest.mark.parametrize(("players", "impostors"), [(3, 1), (4, 1), (5, 2), (7, 3), (24, 3)])
def test_impostors_are_always_fewer_than_half(party, players, impostors):
    room = party([f"p{number}" for number in range(players)], impostorCount=3)
    words = Counter(room.view(uid)["word"] for uid in room.deal())
    assert words == {"Samovar": impostors, "Teapot": players - impostors}
    assert room.view(None)["impostorCount"] == impostors


def test_catching_one_of_two_impostors_lets_the_other_score(party):
    room = party(FIVE, impostorCount=2)
    odd, sly, one, two, three = room.deal()
    room.vote({one: odd, two: odd, three: sly, sly: odd, odd: one})
    assert room.result["caught"]
    assert room.result["points"] == {odd: 0, sly: 3, one: 1, two: 1, three: 1}


@pytest.mark.parametrize("how", ["leave", "kick", "timeout"])
def test_the_impostor_leaving_ends_the_round_and_scores_them_nothing(party, how):
    room = party(FOUR)
    odd, one, two, three = room.deal()
    room.vote({one: odd, two: one, odd: one})
    if how == "leave":
        room.send(odd, "leave")
    elif how == "kick":
        room.send("mia", "kick", target=odd)
    else:
        room.disconnect(odd)
        room.wait(600)
    [revealed] = room.pushes(one, "revealed")
    assert (revealed["reason"], revealed["scores"]) == ("impostor_left", {odd: 0, one: 1, two: 0, three: 0})


def test_votes_for_a_player_who_leaves_are_cast_again_whatever_their_role(party):
    for role in (0, -1):
        room = party(FIVE, impostorCount=2)
        players = room.deal()
        gone = players.pop(role)
        room.vote({players[0]: gone, players[1]: players[0], gone: players[0]})
        room.send(gone, "leave")
        state = room.pushes("tv", "state")[-1]
        assert (state["screen"], state["voted"], state["impostorCount"]) == ("play", [players[1]], 2)


def test_freeing_the_seat_that_everyone_waits_for_reveals(party):
    room = party(FOUR)
    odd, one, two, absent = room.deal()
    room.vote({one: odd, two: odd, odd: one})
    room.send("mia", "kick", target=absent, ban=False)
    assert (room.result["reason"], room.result["caught"]) == ("votes", True)


def test_a_round_ends_when_the_impostor_is_left_alone(party):
    room = party()
    odd, one, two = room.deal()
    room.send(one, "leave")
    assert room.result is None
    room.send(two, "leave")
    assert (room.result["reason"], room.result["points"]) == ("too_few", {odd: 2})


def test_a_score_survives_the_loss_of_its_seat(party):
    room = party()
    odd, *_ = room.deal()
    room.send("mia", "reveal")
    room.send("mia", "kick", target=odd, ban=False)
    state = room.pushes("tv", "state")[-1]
    assert (state["scores"][odd], state["formerNames"]) == (2, {odd: odd.title()})
    room.join(odd)
    room.deal()
    assert (room.view(odd)["scores"][odd], room.view(odd)["formerNames"]) == (2, {})


def test_the_scoreboard_forgets_whoever_has_sat_out_longest(party):
    room = party(["ann", "bob"])
    for number in range(70):
        room.join(f"p{number}")
        room.deal()
        room.send(f"p{number}", "leave")
    assert set(room.view(None)["scores"]) == {"ann", "bob", *(f"p{number}" for number in range(8, 70))}
