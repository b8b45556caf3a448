"""The WebSocket against RFC 6455, byte by byte."""

import asyncio
from contextlib import asynccontextmanager, closing

import pytest

HEADERS = {
    "Upgrade": "websocket",
    "Connection": "Upgrade",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
    "Sec-WebSocket-Version": "13",
}


@asynccontextmanager
async def handshake(stack, **headers):
    port = stack.gateways[0].port
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    fields = (
        HEADERS | {"Host": f"127.0.0.1:{port}"} | {name.replace("_", "-"): headers[name] for name in headers}
    )
    with closing(writer):
        lines = ["GET /ws HTTP/1.1", *(f"{name}: {value}" for name, value in fields.items()), "", ""]
        writer.write("\r\n".join(lines).encode())
        yield (await reader.readuntil(b"\r\n\r\n")).decode(), reader, writer


def frame(first_byte, payload=b""):
    """Masked with zeros."""
    return bytes([first_byte, 0x80 | len(payload), 0, 0, 0, 0]) + payload


async def read_frame(reader):
    first_byte, length = await reader.readexactly(2)
    return first_byte, await reader.readexactly(length)


@pytest.mark.parametrize(
    "headers",
    [
        {"Connection": "keep-alive, Upgrade"},
        {"Connection": "upgrade,keep-alive"},
        {"Connection": "keep-alive\r\nConnection: Upgrade"},
        {"Upgrade": "WebSocket"},
        {"Sec_WebSocket_Extensions": "permessage-deflate"},
    ],
    ids=str,
)
async def test_a_handshake_that_the_rfc_allows(stack, headers):
    async with handshake(stack, **headers) as (response, _, _):
        assert response.startswith("HTTP/1.1 101") and "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=" in response


async def test_an_unknown_version_is_told_ours(stack):
    async with handshake(stack, Sec_WebSocket_Version="14") as (response, _, _):
        assert response.startswith("HTTP/1.1 426") and "Sec-WebSocket-Version: 13" in response


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        pytest.param(frame(0x81, b'"\xff"'), 1007, id="not UTF-8"),
        pytest.param(frame(0x81, b'"\xed\xa0\x80"'), 1007, id="a surrogate"),
        pytest.param(frame(0x01, b'"\xc3') + frame(0x80, b'"'), 1007, id="in fragments"),
        pytest.param(frame(0x88, b"\x03\xe8\xff"), 1007, id="in a close"),
        pytest.param(b"\x81\x02{}", 1002, id="unmasked"),
        pytest.param(frame(0xC1, b"{}"), 1002, id="a reserved bit"),
        pytest.param(frame(0x83), 1002, id="a reserved opcode"),
        pytest.param(frame(0x09), 1002, id="a fragmented ping"),
        pytest.param(frame(0x80), 1002, id="a stray continuation"),
        pytest.param(frame(0x88, b"\x03\xed"), 1002, id="a code that may not be sent"),
        pytest.param(frame(0x88, b"\x03"), 1002, id="half a code"),
        pytest.param(frame(0x88, b"\x03\xe8"), 1000, id="a close"),
    ],
)
async def test_the_close_code(stack, sent, code):
    async with handshake(stack) as (_, reader, writer):
        writer.write(sent)
        first_byte, payload = await read_frame(reader)
        assert (first_byte, int.from_bytes(payload[:2])) == (0x88, code)


async def test_a_character_may_be_split_around_a_ping(stack):
    async with handshake(stack) as (_, reader, writer):
        writer.write(frame(0x01, b'{"type":"\xc3') + frame(0x89, b"hi") + frame(0x80, b'\xa9"}'))
        assert await read_frame(reader) == (0x8A, b"hi")
        assert (await reader.readexactly(1)) == b"\x81"


async def test_a_refused_origin_is_logged_once_with_its_setting(stack):
    for _ in range(2):
        async with handshake(stack, Origin="https://stranger.example") as (response, _, _):
            assert response.startswith("HTTP/1.1 403")
    [line] = [line for line in stack.gateways[0].log().splitlines() if "stranger.example" in line]
    assert "RUMPUS_ORIGINS" in line
