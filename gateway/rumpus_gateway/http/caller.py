"""Who sent an HTTP request."""

from starlette.requests import Request

from rumpus_gateway.gateway import Gateway
from rumpus_gateway.limits.forwarding import Caller, caller_of


def caller(gateway: Gateway, request: Request) -> Caller:
    peer, headers = request.client.host if request.client else "", request.headers
    hops, scheme = headers.getlist("X-Forwarded-For"), headers.get("X-Forwarded-Proto", "")
    return caller_of(peer, hops, scheme, gateway.settings.trusted_proxies)
