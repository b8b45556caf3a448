"""Reading the body or the query of a backend's request."""

import json
from email.message import Message
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json
from starlette.requests import ClientDisconnect, Request

from rumpus.messages import Refused, Sentence
from rumpus.nesting import TOO_DEEP, is_too_deep

LARGEST_BODY = 256 * 1024


async def read(model: type[BaseModel], request: Request) -> BaseModel:
    if request.method == "POST":
        given = _parse(await _body(request), request.headers.get("Content-Type", ""))
    else:
        given = {name: value.strip() for name, value in request.query_params.items() if value.strip()}
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise Refused.because_of(error) from None


async def _body(request: Request) -> bytes:
    body = b""
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > LARGEST_BODY:
                raise Refused(
                    "invalid",
                    Sentence.plural(
                        "The body takes over {count} byte.",
                        "The body takes over {count} bytes.",
                        LARGEST_BODY,
                    ),
                )
    except ClientDisconnect:
        raise Refused("invalid", "The body was cut short.") from None
    return body


def _parse(body: bytes, content_type: str) -> Any:
    try:
        parsed = from_json(_decode(body, content_type), allow_inf_nan=False)
    except (ValueError, LookupError) as error:
        problem = TOO_DEEP if "recursion limit" in str(error) else f"The body is not JSON: {error}."
        raise Refused("invalid", problem) from None
    if is_too_deep(parsed):
        raise Refused("invalid", TOO_DEEP)
    return parsed


def _decode(body: bytes, content_type: str) -> bytes:
    """Returns UTF-8. The charset comes second, since some libraries call every body Latin-1."""
    try:
        return body.decode(json.detect_encoding(body)).encode()
    except UnicodeDecodeError:
        header = Message()
        header["Content-Type"] = content_type
        return body.decode(header.get_content_charset("utf-8")).encode()
