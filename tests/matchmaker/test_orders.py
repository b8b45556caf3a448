"""Players, gateways, letters, workers and shards act in random orders, and the lobby keeps its promises."""

import itertools
import random
from functools import partial
from pathlib import Path

import msgpack
import pytest

from rumpus.game import Seats
from rumpus.records import pack
from rumpus_bus import keys
from rumpus_bus.keys import LaneId
from rumpus_bus.messages.commands import Ask, Gone
from rumpus_bus.messages.entries import Entry, Receipt
from rumpus_bus.stored.seeks import Seek, pool_partition
from rumpus_matchmaker.seeks import Seeks
from tests.support.lane_on_paper import GATEWAY, OTHER_GATEWAY, LaneOnPaper, connection

SIZES = {"duel": Seats(2, 2), "other": Seats(2, 2), "party": Seats(3, 3)}
PARTITIONS = range(3)
UIDS = ["a0", "b0", "c1", "d1", "e2", "f2"]
GATEWAYS = GATEWAY, OTHER_GATEWAY
SAMPLE = Path(__file__).with_name("homes-v2.msgpack")


def lane_of(service, name):
    """A uid ends with its partition."""
    return LaneId(service, int(name[-1]) if service == keys.SEEKS else keys.partition_of(name, 3))


class Socket:
    def __init__(self, uid, gateway, number):
        self.uid, self.gateway, self.home = uid, gateway, int(uid[-1])
        self.id = connection(f"{uid}/{number}", gateway)
        self.asking = None
        self.searching = False
        self.matches = []

    def hear(self, frame):
        if "id" in frame:
            assert frame["type"] == self.asking, "a reply that nobody awaits"
            self.asking = None
            if frame["data"]["result"]:
                self.searching = frame["type"] != "cancelsearch"
        else:
            assert self.searching, f"{frame['type']} came before its search's reply, or after its end"
            self.searching = False
            if frame["type"] == "matched":
                self.matches.append(frame["data"]["gid"])


class World:
    """Three lanes of seeks. A dead one does nothing, and the others learn of that in their own time."""

    def __init__(self):
        self.beliefs = [frozenset() for _ in PARTITIONS]
        self.lanes = [
            LaneOnPaper(
                partial(Seeks, SIZES, lane_of, down=lambda at=at: self.beliefs[at]), keys.SEEKS, partition=at
            )
            for at in PARTITIONS
        ]
        self.dead = frozenset()
        self.has_worker = True
        self.sockets, self.post, self.rooms = [], [], {}
        self._incarnations = dict.fromkeys(itertools.product(GATEWAYS, PARTITIONS), 1)
        self._numbers = itertools.count()

    @property
    def living(self):
        return [lane for lane in self.lanes if lane.id.partition not in self.dead]

    @property
    def listed(self):
        return self.lanes[pool_partition(self.dead)].figures["seekers"]

    def connect(self, uid, gateway=GATEWAY):
        self.sockets.append(Socket(uid, gateway, next(self._numbers)))
        return self.sockets[-1]

    def send(self, home, gateway, *commands):
        self.lanes[home].send(*commands, gateway=gateway, incarnation=self._incarnations[gateway, home])
        self.deliver()

    def ask(self, socket, kind, data=b"{}"):
        socket.asking = kind
        self.send(socket.home, socket.gateway, Ask(socket.id, *[socket.uid] * 3, kind, 1, data))

    def search(self, socket, game="duel"):
        self.ask(socket, "search", b'{"game":"%b"}' % game.encode())

    def challenge(self, socket, target):
        stored = self.lanes[int(target[-1])].items.get(target)
        if stored and target != socket.uid:
            self.ask(socket, "challenge", stored)

    def close(self, socket):
        self.sockets.remove(socket)
        self.send(socket.home, socket.gateway, Gone(socket.id, socket.uid, by_server=False))

    def reset_link(self, gateway, home):
        self.sockets = [each for each in self.sockets if (each.gateway, each.home) != (gateway, home)]
        self._incarnations[gateway, home] += 1
        self.send(home, gateway)

    def deliver(self):
        for lane in self.lanes:
            self.post += lane.mail
            lane.mail.clear()
        for socket in self.sockets:
            for frame in self.lanes[socket.home].frames.pop(socket.id, ()):
                socket.hear(frame)

    def carry(self, place=0):
        to, entry = self.post.pop(place)
        if to.partition in self.dead:
            return
        if to.service == keys.SEEKS:
            lane, packed = self.lanes[to.partition], msgpack.packb([Entry.NEWEST, *entry])
        else:
            _, letter_id, _, (_, sender), (_, gid, players, *_) = entry
            if not self.has_worker or sender in self.dead:
                return
            self.rooms[gid] = [uid for uid, _ in players]
            lane, packed = self.lanes[sender], pack(Receipt(id=letter_id, accepted=True))
        lane.write(packed)
        lane.turn()
        self.deliver()

    def tick(self):
        """Half a second passes."""
        for lane in self.living:
            lane.owned.batch.now += 0.5
            lane.redis_ms += 500
            for gateway in GATEWAYS:
                self.send(lane.id.partition, gateway)

    def settle(self, seconds=0):
        for _ in range(round(2 * seconds) + 1):
            while self.post:
                self.carry()
            if seconds:
                self.tick()
        while self.post:
            self.carry()

    def learn_the_truth(self):
        self.beliefs = [self.dead for _ in PARTITIONS]

    def check_at_rest(self):
        sockets = [each for each in self.sockets if each.home not in self.dead]
        assert not [each.id for each in sockets if each.asking]
        seeks = [Seek.unpack(each) for lane in self.living for each in lane.items.values()]
        assert not [seek for seek in seeks if seek.gid]
        assert {each for seek in seeks for each in seek.connections} == {
            each.id for each in sockets if each.searching
        }
        assert sorted(each["uid"] for each in self.listed) == sorted(seek.uid for seek in seeks)
        games = [seek.game for seek in seeks]
        assert all(games.count(game) < size.min for game, size in SIZES.items())
        for socket in sockets:
            assert len(set(socket.matches)) == len(socket.matches)
            assert all(socket.uid in self.rooms[gid] for gid in socket.matches)


def take_a_step(world, dice):
    home = dice.choice(world.living).id.partition
    idle = [each for each in world.sockets if each.home == home and not each.asking]
    here = [each for each in world.sockets if each.home == home]
    steps = {"carry": 30, "connect": 8, "search": 12, "challenge": 10, "cancel": 3, "close": 5, "tick": 3}
    steps |= {"learn": 4, "reset": 1, "crash": 2, "lose": 1, "worker": 1, "shard": 1, "doubt": 1}
    match dice.choices(list(steps), steps.values())[0]:
        case "carry" if world.post:
            world.carry(dice.randrange(len(world.post)))
        case "connect":
            world.connect(dice.choice(UIDS), dice.choice(GATEWAYS))
        case "search" if idle:
            world.search(dice.choice(idle), dice.choice(list(SIZES)))
        case "challenge" if idle:
            world.challenge(dice.choice(idle), dice.choice(UIDS))
        case "cancel" if idle:
            world.ask(dice.choice(idle), "cancelsearch")
        case "close" if here:
            world.close(dice.choice([each for each in here if each.asking] or here))
        case "tick":
            world.tick()
        case "reset":
            world.reset_link(dice.choice(GATEWAYS), home)
        case "crash":
            world.lanes[home].fail_over()
        case "lose":
            world.post.clear()
        case "worker":
            world.has_worker = not world.has_worker
        case "shard":
            world.dead = frozenset(() if world.dead else [home])
        case "learn":
            world.beliefs[home] = world.dead
        case "doubt":
            world.beliefs[home] = frozenset([dice.choice(PARTITIONS)])


@pytest.mark.parametrize("first_seed", range(0, 200, 50))
def test_in_any_order_replies_come_first_and_only_those_who_are_there_stay_listed(first_seed, monkeypatch):
    monkeypatch.setattr("secrets.randbelow", lambda limit: dice.randrange(limit))
    for seed in range(first_seed, first_seed + 50):
        print("seed", seed)
        dice, world = random.Random(seed), World()
        for _ in range(250):
            take_a_step(world, dice)
        world.has_worker = True
        for dead in world.dead, frozenset():
            world.dead = dead
            world.learn_the_truth()
            world.settle(3)
            world.check_at_rest()
        left = {
            name for lane in world.lanes for name in lane.progress if name.startswith(("note:", "posted:"))
        }
        assert left <= {"note:pool", *(f"note:listed:{each['uid']}" for each in world.listed)}


@pytest.mark.parametrize("dead", PARTITIONS)
@pytest.mark.parametrize("letters", range(12))
def test_two_players_meet_whenever_the_third_shard_dies(dead, letters):
    world = World()
    players = [world.connect(f"p{home}") for home in PARTITIONS if home != dead]
    for player in players:
        world.search(player)
    for _ in range(letters):
        if world.post:
            world.carry()
    world.dead = frozenset([dead])
    world.learn_the_truth()
    world.settle(1)
    world.check_at_rest()
    assert len(players[0].matches) == 1 and players[0].matches == players[1].matches


@pytest.mark.parametrize("dead", PARTITIONS)
@pytest.mark.parametrize("letters", range(5))
def test_a_challenge_is_taken_whenever_its_rooms_shard_dies(dead, letters, monkeypatch):
    world = World()
    target, challenger = (world.connect(f"p{home}") for home in PARTITIONS if home != dead)
    world.search(target)
    world.settle()
    codes = (f"ROOM{number}" for number in itertools.count())
    doomed = next(code for code in codes if lane_of("duel", code).partition == dead)
    draws = itertools.chain([doomed], codes)
    monkeypatch.setattr("rumpus_bus.redis_client.shards.new_code", lambda _length: next(draws))
    world.dead = frozenset([dead])
    world.challenge(challenger, target.uid)
    for _ in range(letters):
        if world.post:
            world.carry()
    world.learn_the_truth()
    world.tick()
    world.settle(1)
    world.check_at_rest()
    assert len(target.matches) == 1 and target.matches == challenger.matches


@pytest.mark.parametrize("leaves", ["close", "reset_link"])
@pytest.mark.parametrize("letters", range(6))
@pytest.mark.parametrize("who", ["challenger", "target"])
def test_whoever_leaves_a_challenge_before_its_room_exists_is_neither_listed_nor_matched(
    who, letters, leaves
):
    world = World()
    target, challenger = world.connect("ann1"), world.connect("bob2")
    world.search(target)
    world.settle()
    world.has_worker = False
    world.challenge(challenger, "ann1")
    for _ in range(letters):
        if world.post:
            world.carry()
    gone, staying = (challenger, target) if who == "challenger" else (target, challenger)
    if leaves == "close":
        world.close(gone)
    else:
        world.reset_link(gone.gateway, gone.home)
    world.settle()
    world.has_worker = True
    world.settle(1)
    world.check_at_rest()
    assert staying.matches == []


def halfway():
    """Partition 0 is down. ann1 and bob2 await their room, and cat1 the answer to a challenge to dan2."""
    world = World()
    world.dead, world.has_worker = frozenset([0]), False
    world.learn_the_truth()
    ann, bob, cat, dan, eve = map(world.connect, ["ann1", "bob2", "cat1", "dan2", "eve2"])
    world.search(ann)
    world.search(bob)
    world.search(dan, "other")
    world.settle()
    world.challenge(cat, "dan2")
    world.search(eve, "party")
    return world


def test_lanes_stored_halfway_in_format_2_go_on():
    """The sample is the progress and the items of each lane of `halfway`."""
    world = halfway()
    world.post.clear()
    for lane, stored in zip(world.lanes, msgpack.unpackb(SAMPLE.read_bytes()), strict=True):
        lane.progress, lane.items = stored
        lane.fail_over()
    world.has_worker = True
    world.settle(1)
    world.check_at_rest()
    assert sorted(world.rooms.values()) == [["ann1", "bob2"], ["dan2", "cat1"]]
    assert [each["uid"] for each in world.listed] == ["eve2"]
