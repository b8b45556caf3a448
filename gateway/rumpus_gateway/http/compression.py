"""Compressing the web client's files and texts."""

from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware

GZIP = Middleware(GZipMiddleware, compresslevel=4, thread_minimum_size=8192)
"""Only for what is the same for everyone, since a compressed answer's length can give away a secret in it.

A game's and a theme's files may be of any size, and would be compressed again for each request.
Below 8 kB, handing the work to a thread would save the loop nothing.
"""
