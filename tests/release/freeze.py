"""Freezes a data folder of a release: `python -m tests.release.freeze COMMIT NAME`.

It runs that release's own `rumpus up`, plays in it, stops some services so that letters and results are left
waiting, and then kills every process, as a power cut would. `frozen/NAME` gets the folder, and what the
players knew at that moment. `test_frozen_folders.py` opens everything in `frozen`.

A folder that has been committed is never made again: it stands for what users have on their disks.
"""

import asyncio
import json
import subprocess
import sys
import tarfile
import tempfile
from contextlib import AsyncExitStack, closing, suppress
from pathlib import Path

import httpx
import jwt
import msgpack
import psutil
import redis

from rumpus.client import Client
from rumpus_bus.keys import partition_of
from tests.release import frozen_folder, releases
from tests.release.frozen_folder import JWT_SECRET
from tests.support.processes import Processes
from tests.support.programs import environment
from tests.support.up import child, children, start_up
from tests.support.waiting import eventually

OLDEST_REDIS = "7.0."
"""Every supported Redis and Valkey reads the files of this one."""
PARTITIONS = 4
YEAR_2200 = 7_258_118_400
HOUR_SECONDS = 3600
SEEKS_LEASES = "rumpus:leases:lobby.seeks"


class Installation:
    """A running release, and a record of what its players know."""

    def __init__(self, release, processes, cleanup):
        settings = {"game_files": release.game_files, "partitions": PARTITIONS, **frozen_folder.SETTINGS}
        self.env = environment(**settings) | release.env
        self.release = release
        self.processes = processes
        self.cleanup = cleanup
        self.up = start_up(processes, command=(release.rumpus, "up"), env=self.env)
        self.redis_url = f"unix://{self.up.data / 'redis.sock'}"
        self.redis = cleanup.enter_context(redis.Redis.from_url(self.redis_url))
        self.api = cleanup.enter_context(frozen_folder.backend(self.up.url))
        self.clients = {}
        self.known = {"players": {}, "rooms": {}, "promised": {}}

    async def player(self, name, **login):
        client = await self.cleanup.enter_async_context(Client(self.up.url, name=name, **login))
        self.clients[name] = client
        self.known["players"][name] = {"uid": client.uid, "token": client.token}
        return client

    async def player_in(self, partitions, name):
        """A player whose seek would live in one of these partitions."""
        while True:
            client = await self.player(name)
            if partition_of(client.uid, PARTITIONS) in partitions:
                return client
            await client.close()

    async def private_room(self, game, names, **properties):
        players = [await self.player(name) for name in names]
        gid = (await players[0].request("newgame", game=game, properties=properties))["gid"]
        for player in players:
            await player.join(gid)
        return players

    async def match(self, players):
        for player in players:
            await player.request("search", game="tictactoe")
        for player in players:
            await player.join((await player.next("matched"))["gid"])

    async def record_room(self, label, names):
        views = {name: await frozen_folder.look(self.clients[name]) for name in names}
        self.known["rooms"][label] = {"gid": self.clients[names[0]].gid, "views": views}

    def suspend(self, words):
        child(self.up, words).suspend()

    def letters_in_outboxes(self):
        return [
            msgpack.unpackb(stored)[-1]
            for key in self.redis.scan_iter("*:progress")
            for field, stored in self.redis.hgetall(key).items()
            if field.startswith(b"posted:")
        ]

    def letters_in_streams(self):
        entries = [
            msgpack.unpackb(fields[b"e"])
            for key in self.redis.scan_iter("*:stream")
            for _, fields in self.redis.xrange(key)
        ]
        return [entry[-1] for entry in entries if entry[1] == "letter"]

    async def waiting_letter(self, tag, also_in_an_outbox=True):
        """Returns one that has not been noted yet. A letter is its tag, and then its fields."""

        def find():
            stored = self.letters_in_outboxes()
            for letter in self.letters_in_streams():
                is_new = letter[1] not in self.known["promised"].values()
                # 0.1.0 tags a match with options `make_room_with`.
                if letter[0].startswith(tag) and is_new and (letter in stored or not also_in_an_outbox):
                    return letter
            return None

        return await eventually(find, f"a letter of the kind {tag}", timeout=5)

    async def results_in_database(self, count):
        await eventually(lambda: len(frozen_folder.results(self.api)) == count, f"{count} results")
        return frozen_folder.results(self.api)


async def ask(player, kind, **data):
    return await player.request(kind, gid=player.gid, **data)


async def play_cells(players, cells):
    for cell in cells:
        turn = (await players[0].join(players[0].gid))["turn"]
        [mover] = [player for player in players if player.uid == turn]
        await ask(mover, "move", cell=cell)


async def start_every_game(site):
    ann, bob = await site.private_room("tictactoe", ["Ann", "Bob"])
    await play_cells([ann, bob], [0, 3, 1])
    await ask(bob, "chat", text="Good luck!")
    await ann.request("setname", name="Annika")
    await site.record_room("tictactoe", ["Ann", "Bob"])

    matched = [await site.player("Cat"), await site.player("Dan")]
    await site.match(matched)
    await play_cells(matched, [0, 3, 1])
    await site.record_room("matched tictactoe", ["Cat", "Dan"])

    eve, fay = await site.private_room("minesweeper", ["Eve", "Fay"], mineCount=25, lives=30)
    await ask(eve, "click", coordinates={"x": 4, "y": 4})
    opened = {(x, y) for x, y, _ in (await frozen_folder.look(eve))["opened"]}
    x, y = min({(x, y) for x in range(9) for y in range(9)} - opened)
    await ask(fay, "check", coordinates={"x": x, "y": y}, checkState=True)
    await site.record_room("minesweeper", ["Eve", "Fay"])

    party = ["Gus", "Hal", "Ida", "Jon"]
    gus, hal, ida, _ = await site.private_room("impostor", party)
    await ask(gus, "newround", words={"secret": "Teapot", "impostor": "Samovar"})
    await ask(hal, "vote", target=ida.uid)
    await site.record_room("impostor", party)

    kim, _ = await site.private_room("nim", ["Kim", "Lou"])
    await ask(kim, "start")
    await ask(kim, "take", count=3)
    await site.record_room("nim", ["Kim", "Lou"])


async def ban_a_player(site):
    rogue = await site.player("Rogue")
    await rogue.close()
    command = [site.release.rumpus, "ban", rogue.uid, "--data", site.up.data]
    await asyncio.to_thread(subprocess.run, command, env=site.env, check=True)


async def leave_results(site):
    """An account beats a guest five times, which the database holds, and then loses twice, in Redis alone."""
    token = jwt.encode({"sub": "uma", "name": "Uma", "exp": YEAR_2200}, JWT_SECRET)
    uma, vic = await site.player("Uma", jwt=token), await site.player("Vic")
    await site.match([uma, vic])

    async def lose(loser, rounds):
        for _ in range(rounds):
            await ask(loser, "resign")
            await ask(uma, "restart")
            await ask(vic, "restart")

    await lose(vic, rounds=5)
    site.known["results"] = {"gid": uma.gid, "in_database": await site.results_in_database(5)}
    await eventually(lambda: site.redis.keys("*:ratings"), "settled ratings to be copied to Redis")
    site.suspend("scorekeeper")
    await lose(uma, rounds=2)
    assert sum(map(site.redis.xlen, site.redis.keys("*:results"))) == 2
    await site.record_room("rated tictactoe", ["Uma", "Vic"])


async def leave_a_signpost(site):
    players = await site.private_room("nim", ["Wes", "Xia"])
    old_code = players[0].gid
    await ask(players[0], "room.switch", game="tictactoe")
    for player in players:
        await player.join((await player.next("room.switched"))["to"])
    await play_cells(players, [0, 3, 1])
    await site.record_room("after a party's move", ["Wes", "Xia"])
    site.known["signpost"] = old_code


async def split_the_seeks(site):
    """Starts a second matchmaker. Returns the partitions of the one that lacks the pool, and its process."""

    def holders():
        return [site.redis.hget(SEEKS_LEASES, str(partition)) for partition in range(PARTITIONS)]

    [first] = set(holders())
    env = site.env | {"RUMPUS_REDIS_URL": site.redis_url}
    second = site.processes.start("matchmaker", [site.release.rumpus, "matchmaker"], env=env)
    await eventually(lambda: holders().count(first) == PARTITIONS // 2, "the matchmakers to share the seeks")
    pools_holder = holders()[0]
    partitions = {partition for partition, holder in enumerate(holders()) if holder != pools_holder}
    process = psutil.Process(second.pid) if pools_holder == first else child(site.up, "matchmaker")
    return partitions, process


async def leave_a_match_unmade(site, label, players, **search):
    for player in players:
        await player.request("search", **search)
    site.known["promised"][label] = (await site.waiting_letter("make_room"))[1]


async def rewrite_aof(site):
    """Streams reach the disk only in a rewrite, which Redis otherwise starts at a moment of its own."""
    expiring = {key: seconds for key in site.redis.scan_iter() if (seconds := site.redis.ttl(key)) >= 0}
    at_once = site.redis.pipeline(transaction=False)
    for key, seconds in expiring.items():
        if seconds > HOUR_SECONDS:
            # A changed name is kept for a year, and the tests must pass for longer than that.
            at_once.persist(key)
        else:
            # A lease, which any pause would end. It names this machine.
            at_once.delete(key)
    at_once.bgrewriteaof()
    at_once.execute()
    await eventually(lambda: not site.redis.info()["aof_rewrite_in_progress"], "the rewrite to end")


async def leave_first_releases_letters(site):
    pair = [await site.player("Max"), await site.player("Ned")]
    await (await site.player("Seeker")).request("search", game="nim")
    site.suspend("worker tictactoe")
    await leave_a_match_unmade(site, "search", pair, game="tictactoe")
    await rewrite_aof(site)


async def leave_letters(site):
    """This must take under 5 s, after which a gateway refuses requests for a service that has stopped."""
    far_partitions, far_matchmaker = await split_the_seeks(site)
    near_partitions = set(range(PARTITIONS)) - far_partitions
    pair = [await site.player("Max"), await site.player("Ned")]
    choosy_pair = [await site.player("Oli"), await site.player("Pam")]
    target = await site.player_in(far_partitions, "Quin")
    challenger = await site.player_in(near_partitions, "Rae")
    host, _ = await site.private_room("nim", ["Sam", "Tia"])
    late_host, _ = await site.private_room("nim", ["Yan", "Zoe"])
    invitee = await site.player("Invitee")
    await (await site.player("Seeker")).request("search", game="nim")
    await target.request("search", game="minesweeper", properties={"xCount": 14})
    promised = site.known["promised"]

    site.suspend("worker tictactoe")
    site.suspend("worker minesweeper")
    await leave_a_match_unmade(site, "search", pair, game="tictactoe")
    search = {"game": "minesweeper", "properties": {"xCount": 11}}
    await leave_a_match_unmade(site, "search with options", choosy_pair, **search)

    await ask(host, "room.switch", game="minesweeper", properties={"xCount": 12})
    await site.waiting_letter("move_party")
    promised["party"] = host.gid

    invitees = [{"account": "uma", "name": "Uma"}, {"uid": invitee.uid, "name": "Invitee"}]
    booking = {"game": "minesweeper", "properties": {"xCount": 13}, "players": invitees}
    site.known["booking"] = {"json": booking, "headers": {"Idempotency-Key": "frozen"}}
    try:
        await asyncio.to_thread(site.api.post, "/rooms", **site.known["booking"], timeout=0.5)
    except httpx.TimeoutException:
        promised["booking"] = (await site.waiting_letter("book_room", also_in_an_outbox=False))[1]

    far_matchmaker.suspend()
    challenging = asyncio.create_task(challenger.request("challenge", target=target.uid))
    site.cleanup.callback(challenging.cancel)
    _, group, _, challenge = await site.waiting_letter("claim")
    assert challenge
    promised["challenge"] = group[0]
    # Or the other matchmaker would take over, and finish the challenge.
    for process in services(site):
        if "matchmaker" in process.cmdline():
            process.suspend()
    await rewrite_aof(site)

    # After the rewrite, so the disk has this letter in its outbox but not in the stream.
    await ask(late_host, "room.switch", game="minesweeper", properties={"xCount": 15})
    promised["party, in the outbox alone"] = late_host.gid
    # Two matches, two parties and the challenge.
    assert len(site.letters_in_outboxes()) == 5, site.letters_in_outboxes()


def services(site):
    ours = [psutil.Process(process.pid) for process in site.processes.started]
    return [each for each in (*ours, *children(site.up)) if "redis" not in each.name()]


def cut_the_power(site):
    everything = {*services(site), *children(site.up)}
    for process in everything:
        process.suspend()
    for process in everything:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def pack_folder(data, archive):
    def anonymous(member):
        return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)

    with tarfile.open(archive, "w:gz") as tar:
        for path in [data / "appendonlydir", *sorted(data.glob("results.sqlite*"))]:
            tar.add(path, path.name, filter=anonymous)


async def freeze(commit, name):
    destination = frozen_folder.FROZEN / name
    if destination.exists():
        sys.exit(f"{name} is frozen already.")
    async with AsyncExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        processes = cleanup.enter_context(closing(Processes(folder)))
        site = Installation(releases.install(commit, folder), processes, cleanup)
        if not site.redis.info()["redis_version"].startswith(OLDEST_REDIS):
            sys.exit("Put Redis 7.0 first on PATH, so that every supported Redis opens the folder.")
        await start_every_game(site)
        await ban_a_player(site)
        if commit == releases.FIRST:
            await leave_first_releases_letters(site)
        else:
            await leave_results(site)
            await leave_a_signpost(site)
            await leave_letters(site)
        cut_the_power(site)
        destination.mkdir(parents=True)
        pack_folder(site.up.data, destination / "data.tar.gz")
        (destination / "known.json").write_text(json.dumps(site.known, indent=2) + "\n")


if __name__ == "__main__":
    asyncio.run(freeze(*sys.argv[1:]))
