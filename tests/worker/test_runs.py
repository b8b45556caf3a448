"""Requests that share an entry or a batch fare as they would alone."""

import json
from random import Random

import pytest

from rumpus.game import Game, Push, Refused, Request, Seats, Spec, View
from rumpus_bus.engine.batch import BYTES_A_REQUEST
from rumpus_bus.messages.commands import Ask, Gone, Renamed
from rumpus_bus.messages.updates import RESET
from tests.support.lane_on_paper import OTHER_GATEWAY, connection, worker

GIDS = [f"ROOM{number:02}" for number in range(20)]


class Add(Request):
    then: str = ""
    padding: int = 0


class Added(Push):
    count: int
    padding: str


class Sum(Game):
    spec = Spec(name="sum", title="Sum", seats=Seats(1, 9), requests=[Add], waits_for_players=False)
    count: int = 0

    def view(self, table, viewer):
        return View("play", count=self.count)

    def act(self, table, uid, request):
        self.count += 1
        table.send(Added(count=self.count, padding="x" * request.padding))
        if request.then == "refuse":
            raise Refused("illegal", "Too late.")
        if request.then == "spoil":
            self.properties = object()
        if request.then == "close":
            table.close()


def ask(gid, kind="add", device="ann", **data):
    return Ask(connection(device + gid), device, "Ann", gid, kind, None, json.dumps(data).encode())


def seated():
    lane = worker(Sum)
    lane.send(*(ask(gid, kind) for gid in GIDS for kind in ("newgame", "join")))
    lane.frames.clear()
    return lane


def stored_counts(lane, gids):
    again = worker(Sum, items=lane.items)
    for gid in gids:
        again.ask(f"bob{gid}", "join", gid, gateway=OTHER_GATEWAY)
    return [again.pushes(f"bob{gid}", "state", OTHER_GATEWAY)[-1]["count"] for gid in gids]


def any_command(random):
    gid, device = random.choice(GIDS), random.choice(["ann", "ann", "bob"])
    then = random.choices(["", "refuse", "spoil", "close"], [40, 4, 2, 1])[0]
    return random.choices(
        [
            ask(gid, "add", device, then=then, padding=random.choice([0, 0, 0, 5000])),
            ask(gid, random.choice(["newgame", "join", "join", "leave"]), device),
            Gone(connection(device + gid), gid, by_server=False),
            Renamed(gid, device, "Zed"),
        ],
        [12, 6, 1, 1],
    )[0]


@pytest.mark.parametrize("seed", range(3))
def test_one_entry_gives_what_an_entry_for_each_command_does(seed):
    random = Random(seed)
    commands = [any_command(random) for _ in range(300)]
    together, apart = seated(), seated()
    together.send(*commands)
    for command in commands:
        apart.send(command)
    assert together.frames == apart.frames
    assert (together.items, together.codes, together.figures) == (apart.items, apart.codes, apart.figures)


def test_a_room_that_cannot_be_stored_costs_only_its_own_request():
    lane = seated()
    lane.send(ask(GIDS[0]), ask(GIDS[1], then="spoil"), ask(GIDS[2]))
    assert [lane.pushes(f"ann{gid}", "add")[0].get("error") for gid in GIDS[:3]] == [None, "internal", None]
    assert lane.pushes(f"ann{GIDS[1]}", "added") == []
    assert stored_counts(lane, GIDS[:3]) == [1, 0, 1]


def test_a_batch_that_ends_within_an_entry_stores_all_that_it_applied():
    lane = seated()
    lane.write(lane.entry([ask(GIDS[0]), ask(GIDS[1])]))
    lane.turn(until=0)
    assert stored_counts(lane, GIDS[:2]) == [1, 0]


def test_a_large_answer_is_billed_to_its_own_sender():
    lane = seated()
    lane.send(ask(GIDS[0]), ask(GIDS[1], padding=50 * BYTES_A_REQUEST), ask(GIDS[2]))
    assert [cost.connection for cost in lane.updates[-1].costs if cost.requests >= 50] == [
        connection(f"ann{GIDS[1]}")
    ]


def test_an_entry_that_fails_partway_keeps_what_it_applied_and_resets_its_gateway():
    lane = seated()
    garbled = ["ask", "", "ann", "Ann", "NOROOM", "add", None, b"{}"]
    lane.send(ask(GIDS[0]), garbled, ask(GIDS[1]))
    assert lane.updates[-1].number == RESET
    assert stored_counts(lane, GIDS[:2]) == [1, 0]
