"""Compressing the web client's files and texts."""

from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.types import Message, Receive, Scope, Send


class _Gzip(GZipMiddleware):
    """Makes ETags weak. A strong one would let a client resume a compressed download with plain bytes."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_weak_tag(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if "etag" in headers:
                    headers["etag"] = f"W/{headers['etag']}"
            await send(message)

        await super().__call__(scope, receive, send_with_weak_tag)


GZIP = Middleware(_Gzip, compresslevel=4, thread_minimum_size=8192)
"""Only for what is the same for everyone, since a compressed answer's length can give away a secret in it.

A game's and a theme's files may be of any size, and would be compressed again for each request.
Below 8 kB, handing the work to a thread would save the loop nothing.
"""
