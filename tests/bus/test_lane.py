"""What an owner does with late, lost and repeated entries."""

import msgpack
import pytest
from structlog.testing import capture_logs

from rumpus.records import NewerFormat, pack
from rumpus_bus.engine import Machine
from rumpus_bus.keys import LaneId
from rumpus_bus.messages.commands import Ask, Command
from rumpus_bus.messages.entries import Entry, Farewell
from rumpus_bus.messages.letters import Letter
from rumpus_bus.messages.updates import RESET
from tests.support.lane_on_paper import GATEWAY, LaneOnPaper, connection, envelope

SENDER = LaneId("sender", 3)


class Note(Command, tag="note"):
    line: str
    detail: str | int = ""


class Greeting(Letter, tag="greeting"):
    text: str


class Recorder(Machine):
    """Stores all that happens to it."""

    commands = Note | Ask
    letters = Greeting

    def __init__(self, batch, stored):
        self.batch = batch
        self.lines = msgpack.unpackb(stored["lines"]) if stored else []

    def note(self, line):
        self.lines.append(line)
        self.batch.items["lines"] = msgpack.packb(self.lines)

    def handle(self, command):
        match command:
            case Note("post", text):
                self.batch.post(LaneId("receiver", 1), Greeting(text))
            case Note("fail"):
                raise ZeroDivisionError
            case Note("shout", size):
                self.batch.send(b'"%b"' % (b"x" * size), [connection("ann")])
            case Ask(asker):
                self.batch.answer(asker, b'"answered"')
                return
        self.note(command.line)

    def drop_gateway(self, gateway):
        self.note("dropped")

    def receive(self, letter):
        self.note(letter.text)
        return True

    def settle(self, letter, accepted):
        self.note(f"{letter.text}: {accepted}")

    def figures(self):
        return {}


@pytest.fixture
def lane():
    return LaneOnPaper(Recorder)


def recorded(lane):
    return msgpack.unpackb(lane.items.get("lines", b"\x90"))


def test_updates_are_numbered_across_owners(lane):
    lane.send()
    lane.fail_over()
    lane.send(Note("a"))
    assert [(update.incarnation, update.number) for update in lane.updates] == [(1, 1), (1, 2)]


def test_a_new_incarnation_drops_the_old_and_its_late_entries(lane):
    lane.send(Note("a"))
    lane.send(Note("b"), incarnation=2)
    lane.send(Note("late"), incarnation=1)
    assert recorded(lane) == ["a", "dropped", "b"]
    assert [(update.incarnation, update.number) for update in lane.updates] == [(1, 1), (2, 1)]


def test_a_missing_entry_resets_the_gateway(lane):
    lane.send(Note("a"))
    lane.send(Note("c"), number=3)
    assert recorded(lane) == ["a", "dropped"]
    assert lane.updates[-1].number == RESET


def test_a_silent_gateway_is_dropped_and_then_reset(lane):
    lane.send(Note("a"))
    lane.wait(7.5, hearts=())
    assert recorded(lane) == ["a"]
    lane.wait(0.5, hearts=())
    lane.send(Note("b"))
    assert recorded(lane) == ["a", "dropped"]
    assert lane.updates[-1].number == RESET


def beat_for(lane, seconds):
    for _ in range(seconds):
        lane.wait(1, hearts=())
        lane.owned.hear({GATEWAY})


def test_a_pulse_keeps_a_gateway_with_no_entry_and_no_update(lane):
    lane.send(Note("a"))
    beat_for(lane, 30)
    assert (recorded(lane), len(lane.updates)) == (["a"], 1)
    lane.wait(2.5, hearts=())
    assert lane.updates[-1].probe


def test_a_farewell_is_answered_and_leaves_nothing_behind(lane):
    lane.send(Note("a"))
    lane.write(pack(Farewell(gateway=GATEWAY, incarnation=1, number=2, commands=[])))
    lane.turn()
    assert (lane.owned.has_gateways, lane.updates[-1].number) == (False, RESET)


def test_a_pulse_is_no_answer_to_a_probe(lane):
    lane.send(Note("a"))
    lane.fail_over()
    beat_for(lane, 8)
    assert recorded(lane) == ["a", "dropped"]
    assert [(update.number, update.probe) for update in lane.updates] == [
        (1, False),
        (2, True),
        (RESET, False),
    ]


def test_a_batch_can_end_inside_an_entry_and_another_owner_finish_it(lane):
    lane.write(lane.entry([Note("a"), Note("b"), Note("c")]))
    [entry] = lane.owned.entries
    lane.turn(until=0)
    assert recorded(lane) == ["a"]
    lane.fail_over()
    lane.owned.entries.append(entry)
    lane.turn()
    assert recorded(lane) == ["a", "b", "c"]


def test_the_place_in_a_lost_entry_is_not_taken_for_a_place_in_the_next(lane):
    lane.write(lane.entry([Note("a"), Note("lost")]))
    lane.turn(until=0)
    lane.fail_over()
    lane.send(Note("b"), Note("c"), incarnation=2)
    assert recorded(lane) == ["a", "dropped", "b", "c"]


def test_a_batch_ends_at_about_a_megabyte_for_one_gateway(lane):
    lane.send(*[Note("shout", 400_000)] * 5)
    lane.turn()
    assert [len(update.deliveries) for update in lane.updates] == [3, 2]


def test_a_garbled_entry_is_skipped_but_a_newer_one_is_left(lane):
    lane.write(b"\xc1")
    lane.send(Note("a"))
    assert recorded(lane) == ["a"]
    lane.write(msgpack.packb([Entry.NEWEST + 1, "commands", GATEWAY]))
    with pytest.raises(NewerFormat):
        lane.turn()


def test_a_gateway_whose_entry_could_not_be_finished_is_reset(lane):
    lane.send(Note("a"), Note("fail"), Note("b"))
    assert recorded(lane) == ["a", "dropped"]
    assert [update.number for update in lane.updates] == [RESET]


def test_a_letter_is_applied_once_and_forgotten_only_when_it_would_be_refused(lane):
    letter = envelope(Greeting("hello"), lane.redis_ms + 1000, SENDER)
    for _ in range(2):
        lane.write(letter)
        lane.turn()
        lane.fail_over()
    lane.wait(1.5)
    assert lane.progress.keys() - {"wary"} == {"fence", "position", "cursor_ms"}
    lane.write(letter)
    lane.turn()
    assert recorded(lane) == ["hello"]
    assert lane.mail == [(SENDER, ["receipt", "id", accepted]) for accepted in (True, True, False)]


def test_a_letter_is_sent_until_its_deadline(lane):
    lane.send(Note("post", "hello"))
    lane.wait(9.5)
    assert len(lane.mail) == 20
    assert len({repr(each) for each in lane.mail}) == 1
    lane.wait(5)
    assert (len(lane.mail), recorded(lane)) == (20, ["post", "hello: False"])
    assert lane.progress.keys() - {"wary"} == {"fence", "position", "cursor_ms"}


ASKED = [connection("ann"), "ann", "Ann", "K7M4QX", "move", 7, b"{}"]


def test_a_message_may_have_more_fields_than_are_known(lane):
    lane.write(msgpack.packb([1, "commands", GATEWAY, 1, 1, [["ask", *ASKED, "more"]], "more"]))
    lane.turn()
    assert lane.frames == {connection("ann"): ["answered"]}


def test_an_unknown_command_is_refused_and_spoils_no_other(lane):
    with capture_logs() as logged:
        lane.send(Note("a"), ["plead", *ASKED], ["wave"], Note("b"))
    [refusal] = lane.frames[connection("ann")]
    assert (refusal["type"], refusal["id"], refusal["data"]["error"]) == ("move", 7, "unavailable")
    assert (recorded(lane), lane.updates[-1].answered) == (["a", "b"], [connection("ann")])
    assert ["'plead'" in logged[0]["problem"], "'wave'" in logged[1]["problem"]] == [True, True]


def test_an_unknown_letter_is_refused(lane):
    lane.write(envelope(["parcel"], lane.redis_ms + 1000, SENDER))
    lane.turn()
    assert lane.mail == [(SENDER, ["receipt", "id", False])]


@pytest.mark.parametrize("extended", [lambda position: position, lambda position: position[4][GATEWAY]])
def test_a_stored_record_with_more_fields_is_left_for_a_newer_replica(lane, extended):
    lane.send()
    position = msgpack.unpackb(lane.progress["position"])
    extended(position).append("more")
    lane.progress["position"] = msgpack.packb(position)
    with pytest.raises(NewerFormat):
        lane.fail_over()
