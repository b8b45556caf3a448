"""The routes of the backend's API, and the check of its key. With no key set there are no routes."""

import hmac
from functools import partial

from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from rumpus.messages import Refused
from rumpus_bus.errors import BusError
from rumpus_gateway.backend.openapi import document
from rumpus_gateway.backend.operations import OPERATIONS, Operation
from rumpus_gateway.gateway import Gateway
from rumpus_gateway.http.problems import problem, refusal

LARGEST_BODY = 256 * 1024


async def _describe(gateway: Gateway, request: Request, _: None) -> object:
    return document()


def backend_routes(gateway: Gateway) -> list[Route]:
    if gateway.settings.api_key is None:
        return []
    key = gateway.settings.api_key.get_secret_value().encode()
    operations = [*OPERATIONS, Operation("GET", "/api/openapi.json", _describe, 200)]
    return [
        Route(each.path, partial(_answer, gateway, key, each), methods=[each.method]) for each in operations
    ]


async def _answer(gateway: Gateway, key: bytes, operation: Operation, request: Request) -> Response:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode("latin-1"), key):
        refused = Refused("unauthorized", "Send RUMPUS_API_KEY as `Authorization: Bearer KEY`.")
        return refusal(refused, {"WWW-Authenticate": "Bearer"})
    try:
        answer = await operation.run(gateway, request, await _read(operation.takes, request))
    except Refused as refused:
        return refusal(refused)
    except (BusError, TimeoutError) as error:
        return problem(504, "unknown", f"It may or may not have been done, so ask again: {error}.")
    if answer is None:
        return Response(status_code=operation.status)
    return JSONResponse(answer, operation.status)


async def _read(model: type[BaseModel] | None, request: Request) -> BaseModel | None:
    if model is None:
        return None
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_BODY:
            raise Refused("invalid", f"The body takes over {LARGEST_BODY} bytes.")
    try:
        if request.method == "POST":
            return model.model_validate_json(body, strict=True)
        return model.model_validate(dict(request.query_params))
    except ValidationError as error:
        raise Refused.because_of(error) from None
