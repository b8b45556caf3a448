"""Feeds mutated frames to the decoder and the request models, under caps on time and memory.

python -m tests.ops.fuzz_frames FRAMES SEED
"""

import json
import resource
import sys
import time
import tracemalloc
from contextlib import suppress
from random import Random

import msgpack
from pydantic_core import to_json

from rumpus import frames
from rumpus.catalog import installed_games
from rumpus.messages import Refused
from rumpus.messages.requests import LOBBY_REQUESTS, ROOM_REQUESTS
from rumpus_gateway.transport.decoding import decode, decode_in_full
from rumpus_gateway.transport.websocket import LARGEST_FRAME

MOST_BYTES = 24 * 2**20
"""Allocated for one frame."""
MOST_SECONDS = 2
"""Of CPU for one frame, with every allocation traced: a cap on runaways, and no measure of speed."""

MODELS = {model.type: model for model in (*LOBBY_REQUESTS, *ROOM_REQUESTS)}
for rules in installed_games().values():
    MODELS |= rules.spec.request_models

SAMPLES = [
    {"type": "move", "id": 3, "data": {"gid": "CDFGHJ", "to": {"x": 0, "y": 2.5}}},
    {"type": "login", "id": 1, "data": {"name": "Zoë", "token": None}},
    {"type": "newgame", "data": {"game": "minesweeper", "properties": {"xCount": 9, "noGuess": True}}},
    {"type": "click", "id": 2**40, "uid": "a", "data": {"gid": "CDFGHJ", "coordinates": {"x": 1, "y": -2}}},
    {"type": "signal", "data": {"gid": "CDFGHJ", "value": [0.5, {"a": [None, False]}]}},
    {"type": "chat", "data": {"gid": "CDFGHJ", "text": "hello \U0001f3b2"}},
    {"type": "newround", "data": {"round": 3, "words": {"secret": "tea", "impostor": "coffee"}}},
]
JSON_PIECES = [
    *b'[ ] { } , : " \\ - . e 9 0, [], {}, {"a": 1e999 NaN -Infinity null \\ud800 \\u0000 \\u0301'.split(),
    *(b"\xff", b"\xed\xa0\x80", b"\xef\xbb\xbf", b"\x00", b" "),
]
HEX_PIECES = (
    "90 80 91 81a0 8101 8190 c0 c1 dc7fff dcffff de7fff ddffffffff dfffffffff dbffffffff c40100 "
    "d40500 d6ff00000000 c70cffffffffffffffffffffffffff cb7ff8000000000000 cb7ff0000000000000 "
    "cfffffffffffffffff d38000000000000000 a3eda080 a1ff"
)
MESSAGEPACK_PIECES = [bytes.fromhex(piece) for piece in HEX_PIECES.split()]


def check(payload, binary):
    """Whatever arrives, it is answerable in either encoding, and what is let through is plain JSON."""
    request = decode(payload, binary)
    assert _contents(request) == _contents(decode_in_full(payload, binary)), (
        "the short way read it differently"
    )
    answer = frames.refusal(request.kind, request.id, request.problem or Refused("invalid", "No."))
    assert json.loads(answer) == msgpack.unpackb(frames.as_binary(answer))
    if not request.problem:
        json.loads(request.json(), parse_constant=_not_json)
        if model := MODELS.get(request.kind):
            with suppress(Refused):
                model.from_wire(request.json())
    return request


def check_within_caps(payload, binary):
    tracemalloc.start()
    started = time.thread_time()
    try:
        request = check(payload, binary)
        seconds, (_, peak) = time.thread_time() - started, tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < MOST_BYTES, f"it took {peak:,} bytes"
    assert seconds < MOST_SECONDS, f"it took {seconds:.1f} s"
    return request


def mutant(random, binary):
    payload = bytearray((msgpack.packb if binary else to_json)(random.choice(SAMPLES)))
    for _ in range(random.choice((1, 1, 2, 4))):
        start = random.randrange(len(payload) + 1)
        end = start + random.choice((0, 0, 1, 1, 3, 9, len(payload)))
        piece = random.choice(MESSAGEPACK_PIECES if binary else JSON_PIECES)
        piece = random.choice((piece, piece, random.randbytes(1), payload[start : start + 6], b""))
        payload[start:end] = piece * random.choices((1, 2, 190, 300, 4000, 30_000), (80, 8, 4, 4, 2, 2))[0]
    return bytes(payload[:LARGEST_FRAME])


def _contents(request):
    # As text, which tells 1 from 1.0 and from True.
    return repr((request.kind, request.id, request.data, request.problem))


def _not_json(constant):
    raise AssertionError(f"{constant} was let through")


def main(count, seed):
    # The kernel's caps, for a runaway that never comes back to be measured.
    resource.setrlimit(resource.RLIMIT_CPU, (60 + count // 200,) * 2)
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (2 * 2**30,) * 2)
    random, accepted = Random(seed), 0
    for number in range(count):
        binary = bool(number % 2)
        payload = mutant(random, binary)
        try:
            accepted += not check_within_caps(payload, binary).problem
        except Exception as error:
            sys.exit(f"frame {number}, {len(payload)} bytes, {payload[:120]!r}: {error!r}")
    print(f"{count} frames, {accepted} of them well formed")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
