import json
import subprocess
import sys

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rumpus_gateway.transport.decoding import read_if_simple
from tests.ops.fuzz_frames import check, check_within_caps
from tests.support.programs import ROOT

SCALARS = st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.text()
VALUES = st.recursive(
    SCALARS | st.floats(allow_nan=False, allow_infinity=False),
    lambda values: st.lists(values) | st.dictionaries(st.text(), values),
    max_leaves=8,
)


def as_json(value):
    return b'{"type":"signal","id":7,"data":{"value":%b}}' % value, False


def as_messagepack(value):
    return b"\x83\xa4type\xa6signal\xa2id\x07\xa4data\x81\xa5value" + value, True


def test_mutated_frames_stay_within_the_caps():
    subprocess.run([sys.executable, "-m", "tests.ops.fuzz_frames", "3000", "1"], cwd=ROOT, check=True)


@given(VALUES)
@settings(derandomize=True, deadline=None, max_examples=100, database=None)
def test_both_encodings_read_the_same(value):
    for frame in (as_json(json.dumps(value).encode()), as_messagepack(msgpack.packb(value))):
        request = check(*frame)
        assert (request.problem, request.data) == (None, {"value": value})


@pytest.mark.parametrize("data", [{}, {"gid": "CDFGHJ", "cell": 4}, {"coordinates": {"x": 1, "y": 2}}])
def test_the_frames_of_play_are_read_the_short_way(data):
    request = read_if_simple(json.dumps({"type": "click", "id": 7, "data": data}).encode())
    assert (request.kind, request.id, request.data, request.problem) == ("click", 7, data, None)


FOUND = {
    "a float that parses as infinity": as_json(b"[1e999]"),
    "the same, in digits": as_json(b"9" * 400 + b".0"),
    "an integer that MessagePack cannot hold": as_json(b"%d" % 2**64),
    "the same, below zero": as_json(b"%d" % (-(2**63) - 1)),
    "arrays that only claim to be long": as_messagepack((b"\xdc\xff\x00" * 1000).ljust(65_400, b"\0")),
}


@pytest.mark.parametrize("name", FOUND)
def test_what_the_fuzzer_found_is_refused(name):
    assert check_within_caps(*FOUND[name]).problem.error == "invalid"
