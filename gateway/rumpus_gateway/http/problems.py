"""Errors as JSON that names the cause."""

from starlette.responses import JSONResponse

from rumpus.messages import Refused, Sentence

_STATUSES = {
    "invalid": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "illegal": 409,
    "rate_limited": 429,
    "unavailable": 503,
}


def problem(
    status: int, error: str, message: str | Sentence, headers: dict[str, str] | None = None
) -> JSONResponse:
    sentence = message if isinstance(message, Sentence) else Sentence(message)
    return JSONResponse({"error": error, **sentence.to_wire()}, status, headers)


def refusal(refused: Refused, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse(refused.to_wire(), _STATUSES.get(refused.error, 500), headers)
