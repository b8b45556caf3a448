from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from rumpus.game import Refused
from tests.games.minesweeper.boards import Seen, at, mines_of, room, room_with
from tests.games.minesweeper.oracle import Oracle, neighbours

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
sides = st.integers(2, 12)


@quick
@given(sides, sides, st.integers(1, 4), st.randoms(use_true_random=True))
def test_any_game_goes_as_the_oracle_says(width, height, lives, random):
    cells = [(x, y) for x in range(width) for y in range(height)]
    mines = random.sample(cells, max(1, int(len(cells) * random.uniform(0.02, 0.3))))
    oracle = Oracle(width, height, mines, lives)
    test = room_with(width, height, mines, "ann", "bob", lives=lives)
    seen, opened_by = Seen(), Counter()

    for _ in range(60):
        player, kind = random.choice(["ann", "bob"]), random.choice(["click", "check", "chord"])
        # Mostly sensible moves, so that games last and some are won.
        sensible = {
            "click": oracle.cells - oracle.mines - oracle.opened.keys(),
            "check": mines,
            "chord": oracle.opened,
        }
        cell = random.choice(sorted(sensible[kind]) if sensible[kind] and random.random() < 0.8 else cells)
        state = [random.random() < 0.8] if kind == "check" else []
        opened_by[player] -= len(oracle.opened)
        legal = getattr(oracle, kind)(cell, *state)
        opened_by[player] += len(oracle.opened)
        try:
            test.send(player, kind, **at(*cell), checkState=all(state))
        except Refused as refused:
            assert (refused.error, legal) == ("illegal", False)
        else:
            assert legal
        for frame in test.take("bob"):
            seen.follow(frame)
        assert seen.opened == oracle.opened
        assert seen.flags.keys() == oracle.flags
        assert {(hit["x"], hit["y"]) for hit in seen.hits} == oracle.hits
        view = test.view("bob")
        assert (view["screen"], view["lives"]) == (oracle.screen, oracle.lives)
        assert (seen.end and seen.end["result"]) == {"play": None, "won": True, "lost": False}[oracle.screen]

    test.join("cy")
    assert Seen(test.frames["cy"]) == seen
    if summary := view["summary"]:
        assert summary["wrongFlags"] == len(oracle.flags - oracle.mines)
        assert {share["uid"]: share["opened"] for share in summary["players"]} == dict(opened_by)
        assert sum(share["hits"] for share in summary["players"]) == lives - oracle.lives
        assert summary["bbbv"] == Oracle(width, height, mines).clicks_to_finish()
        assert summary["bbbv"] - summary["bbbvDone"] == oracle.clicks_to_finish()
    if oracle.screen == "lost":
        assert sorted(map(tuple, seen.end["mine"])) == sorted(mines)


@quick
@given(st.integers(2, 40), st.integers(2, 40), st.integers(0, 2**32), st.data())
def test_any_deal_has_its_mines_and_a_safe_start(width, height, seed, data):
    size = width * height
    mine_count = data.draw(st.integers(1, size - 1) | st.integers(1, 1 + size // 8))
    first = data.draw(st.tuples(st.integers(0, width - 1), st.integers(0, height - 1)))
    test = room(xCount=width, yCount=height, mineCount=mine_count, seed=seed)
    test.send("ann", "click", **at(*first))

    mines, block = mines_of(test), {first} | neighbours(first, width, height)
    assert len(mines) == mine_count
    assert not mines & (block if mine_count <= size - len(block) else {first})
    oracle = Oracle(width, height, mines)
    oracle.click(first)
    assert Seen(test.frames["ann"]).opened == oracle.opened
    assert test.view("ann")["screen"] == oracle.screen
    assert test.game.play.board.three_bv()[0] == Oracle(width, height, mines).clicks_to_finish()
