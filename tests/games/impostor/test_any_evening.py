"""Seeded evenings of random comings, goings and requests."""

from contextlib import suppress
from random import Random

from rumpus.game import Refused

PEOPLE = ("mia", "ann", "bob", "cy", "di", "ed")


def do_something(room, dice):
    someone, master = dice.choice(PEOPLE), room.table.owner
    target = dice.choice([*PEOPLE, *(room.game.deal.impostors * 6 if room.game.deal else ())])
    options = {"blank": dice.random() < 0.5, "impostorCount": dice.randint(1, 2), "talkSeconds": 5}
    moves = {
        lambda: room.send(someone, "vote", target=target): 14,
        lambda: room.join(someone): 8,
        lambda: room.send(master, "reveal" if room.game.deal else "newround"): 2,
        lambda: room.send(target, "guess", word="cat"): 1,
        lambda: room.send(target, "leave"): 1,
        lambda: room.disconnect(someone): 1,
        lambda: room.send(master, "kick", target=someone, ban=False): 1,
        lambda: room.send(master, "setplaying", playing=dice.random() < 0.5): 1,
        lambda: room.send(master, "handover", target=someone): 1,
        lambda: room.send(master, "setoptions", properties=options): 1,
        lambda: room.wait(3): 1,
    }
    with suppress(Refused):
        dice.choices(list(moves), list(moves.values()))[0]()


def test_a_round_never_waits_for_someone_with_no_seat_and_scores_are_the_sum_of_the_rounds(party):
    room, dice = party(PEOPLE[1:]), Random(0)
    screens = set()
    for _ in range(3000):
        do_something(room, dice)
        state = room.view(None)
        screens.add(state["screen"])
        assert set(state["order"]) <= set(room.table.players)
        assert state["screen"] != "play" or set(state["voted"]) < set(state["order"])
        assert (state["closesIn"] is None) == state["master"]["connected"]
    reveals = room.pushes("tv", "revealed")
    assert {"play", "guess", "reveal"} <= screens
    assert {"votes", "master", "impostor_left"} <= {revealed["reason"] for revealed in reveals}
    assert state["scores"] == {uid: sum(each["points"].get(uid, 0) for each in reveals) for uid in PEOPLE}
