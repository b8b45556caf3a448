"""What an owner does with late, lost and repeated entries."""

import msgpack
import pytest

from rumpus.records import NewerFormat
from rumpus_bus import envelopes
from rumpus_bus.engine import Machine
from rumpus_bus.keys import Lane
from tests.support.lane_on_paper import GATEWAY, LaneOnPaper, connection

SENDER = Lane("sender", 3)


class Diary(Machine):
    """Stores all that happens to it."""

    def __init__(self, batch, stored):
        self.batch = batch
        self.lines = msgpack.unpackb(stored["lines"]) if stored else []

    def note(self, line):
        self.lines.append(line)
        self.batch.items["lines"] = msgpack.packb(self.lines)

    def handle(self, command):
        match command:
            case ["post", text]:
                self.batch.post(Lane("receiver", 1), [text])
            case ["fail"]:
                raise ZeroDivisionError
            case ["shout", size]:
                self.batch.send(b'"%b"' % (b"x" * size), [connection("ann")])
        self.note(command[0])

    def drop_gateway(self, gateway):
        self.note("dropped")

    def receive(self, body):
        self.note(body[0])
        return True

    def settle(self, body, accepted):
        self.note(f"{body[0]}: {accepted}")

    def figures(self):
        return {}


@pytest.fixture
def lane():
    return LaneOnPaper(Diary)


def diary(lane):
    return msgpack.unpackb(lane.items.get("lines", b"\x90"))


def test_updates_are_numbered_across_owners(lane):
    lane.send()
    lane.fail_over()
    lane.send(["a"])
    assert [(update.incarnation, update.number) for update in lane.updates] == [(1, 1), (1, 2)]


def test_a_new_incarnation_drops_the_old_and_its_late_entries(lane):
    lane.send(["a"])
    lane.send(["b"], incarnation=2)
    lane.send(["late"], incarnation=1)
    assert diary(lane) == ["a", "dropped", "b"]
    assert [(update.incarnation, update.number) for update in lane.updates] == [(1, 1), (2, 1)]


def test_a_missing_entry_resets_the_gateway(lane):
    lane.send(["a"])
    lane.send(["c"], number=3)
    assert diary(lane) == ["a", "dropped"]
    assert lane.updates[-1].number == envelopes.RESET


def test_a_silent_gateway_is_dropped_and_then_reset(lane):
    lane.send(["a"])
    lane.wait(7.5, hearts=())
    assert diary(lane) == ["a"]
    lane.wait(0.5, hearts=())
    lane.send(["b"])
    assert diary(lane) == ["a", "dropped"]
    assert lane.updates[-1].number == envelopes.RESET


def test_a_batch_can_end_inside_an_entry_and_another_owner_finish_it(lane):
    lane.write(lane.entry([["a"], ["b"], ["c"]]))
    [entry] = lane.partition.entries
    lane.turn(until=0)
    assert diary(lane) == ["a"]
    lane.fail_over()
    lane.partition.entries.append(entry)
    lane.turn()
    assert diary(lane) == ["a", "b", "c"]


def test_the_place_in_a_lost_entry_is_not_taken_for_a_place_in_the_next(lane):
    lane.write(lane.entry([["a"], ["lost"]]))
    lane.turn(until=0)
    lane.fail_over()
    lane.send(["b"], ["c"], incarnation=2)
    assert diary(lane) == ["a", "dropped", "b", "c"]


def test_a_batch_ends_at_about_a_megabyte_for_one_gateway(lane):
    lane.send(*[["shout", 400_000]] * 5)
    lane.turn()
    assert [len(update.deliveries) for update in lane.updates] == [3, 2]


def test_a_garbled_entry_is_skipped_but_a_newer_one_is_left(lane):
    lane.write(b"\xc1")
    lane.send(["a"])
    assert diary(lane) == ["a"]
    lane.write(msgpack.packb([envelopes.FORMAT + 1, "commands", GATEWAY]))
    with pytest.raises(NewerFormat):
        lane.turn()


def test_a_gateway_whose_entry_could_not_be_finished_is_reset(lane):
    lane.send(["a"], ["fail"], ["b"])
    assert diary(lane) == ["a", "dropped"]
    assert [update.number for update in lane.updates] == [envelopes.RESET]


def test_a_letter_is_applied_once_and_forgotten_only_when_it_would_be_refused(lane):
    letter = envelopes.letter("id", lane.redis_ms + 1000, SENDER, ["hello"])
    for _ in range(2):
        lane.write(letter)
        lane.turn()
        lane.fail_over()
    lane.wait(1.5)
    assert lane.progress.keys() == {"fence", "position", "cursor_ms"}
    lane.write(letter)
    lane.turn()
    assert diary(lane) == ["hello"]
    assert lane.mail == [(SENDER, ["receipt", "id", accepted]) for accepted in (True, True, False)]


def test_a_letter_is_sent_until_its_deadline(lane):
    lane.send(["post", "hello"])
    lane.wait(9.5)
    assert len(lane.mail) == 20
    assert len({repr(each) for each in lane.mail}) == 1
    lane.wait(5)
    assert (len(lane.mail), diary(lane)) == (20, ["post", "hello: False"])
    assert lane.progress.keys() == {"fence", "position", "cursor_ms"}
