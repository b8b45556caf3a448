"""Clients that misbehave, until they are cancelled or closed. Each counts its replies by error in `tally`."""

import asyncio
import json
from contextlib import asynccontextmanager, suppress

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from rumpus.client import Client

# One click opens all of it, and every `join` then carries 10,000 cells.
VAST = {"xCount": 100, "yCount": 100, "mineCount": 1}
CORNER = {"x": 0, "y": 0}


async def never_read(url, tally):
    async with _in_a_vast_room(url) as (socket, gid):
        await socket.send(_frame("click", gid=gid, coordinates=CORNER))
        socket.transport.pause_reading()
        with suppress(ConnectionClosed):
            while True:
                await socket.send(_frame("join", gid=gid))
                await asyncio.sleep(0.02)
        tally["closed"] += 1


async def flood(url, tally):
    async with _in_a_vast_room(url) as (socket, gid):
        await _repeat(socket, [_frame("check", gid=gid, coordinates=CORNER, checkState=True)] * 100, tally)


async def repeat_the_costliest(url, tally):
    async with _in_a_vast_room(url) as (socket, gid):
        frames = [_frame("click", gid=gid, coordinates=CORNER), _frame("restart", gid=gid, abandon=True)]
        await _repeat(socket, frames, tally)


NUISANCES = {
    "never reads": never_read,
    "floods": flood,
    "repeats the costliest request": repeat_the_costliest,
}


@asynccontextmanager
async def _in_a_vast_room(url):
    async with Client(url) as maker:
        gid = (await maker.request("newgame", game="minesweeper", properties=VAST))["gid"]
    socket = await connect(url, max_size=None, compression=None, ping_interval=None)
    try:
        await socket.send(_frame("login", token=maker.token))
        await socket.send(_frame("join", gid=gid))
        yield socket, gid
    finally:
        socket.transport.abort()


async def _repeat(socket, frames, tally):
    while True:
        for frame in frames:
            await socket.send(frame)
        unanswered = len(frames)
        while unanswered:
            # Decoding the large pushes would make this client the slow one.
            if len(text := await socket.recv()) < 1000 and "id" in (reply := json.loads(text)):
                tally[reply["data"].get("error", "served")] += 1
                unanswered -= 1


def _frame(kind, **data):
    return json.dumps({"type": kind, "data": data, "id": 1})
