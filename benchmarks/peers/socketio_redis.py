"""python-socketio as it is scaled out: its Redis manager carries the events, and Redis holds the rooms."""

import json
import sys
from typing import Any

import socketio
import uvicorn
from redis.asyncio import BlockingConnectionPool, Redis

PORT, REDIS_URL = int(sys.argv[1]), f"unix://{sys.argv[2]}"
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]

# The default pool raises once 100 commands are out, which 500 busy games exceed.
channel = socketio.AsyncRedisManager(REDIS_URL, redis_options={"max_connections": 2000})
server = socketio.AsyncServer(async_mode="asgi", client_manager=channel)
rooms = Redis(connection_pool=BlockingConnectionPool.from_url(REDIS_URL, decode_responses=True))

Message = dict[str, Any]


async def begin(gid: str, seats: list[str]) -> None:
    room = {"seats": seats, "board": [0] * 9, "ply": 0, "turn": seats[0]}
    await rooms.set(gid, json.dumps(room))
    await server.emit("state", {"board": room["board"], "turn": room["turn"]}, to=gid)


@server.event
async def join(sid: str, data: Message) -> Message:
    gid = data["gid"]
    await server.enter_room(sid, gid)
    if await rooms.rpush(f"{gid}:seats", sid) == 2:
        await begin(gid, await rooms.lrange(f"{gid}:seats", 0, 1))
    return {"result": True}


@server.event
async def move(sid: str, data: Message) -> Message:
    gid, cell = data["gid"], data["cell"]
    room = json.loads(await rooms.get(gid))
    board = room["board"]
    if sid != room["turn"] or cell not in range(9) or board[cell]:
        return {"result": False}
    board[cell] = 1 + room["ply"] % 2
    room["ply"] += 1
    line = next(((a, b, c) for a, b, c in LINES if board[a] and board[a] == board[b] == board[c]), None)
    room["turn"] = None if line or room["ply"] == 9 else room["seats"][room["ply"] % 2]
    await rooms.set(gid, json.dumps(room))
    await server.emit("moved", {"board": board, "lastMove": cell, "turn": room["turn"]}, to=gid)
    if room["turn"] is None:
        await server.emit("gameover", {"winner": line and sid, "line": line}, to=gid)
    return {"result": True}


@server.event
async def restart(sid: str, data: Message) -> Message:
    gid = data["gid"]
    room = json.loads(await rooms.get(gid))
    if room["turn"] is not None or sid not in room["seats"]:
        return {"result": False}
    first_to_ask = await rooms.set(f"{gid}:rematch", sid, nx=True, get=True)
    if first_to_ask in (None, sid):
        await server.emit("rematch", {"uid": sid}, to=gid)
    else:
        await rooms.delete(f"{gid}:rematch")
        await begin(gid, room["seats"][::-1])
    return {"result": True}


uvicorn.run(socketio.ASGIApp(server), port=PORT, log_level="warning")
