"""What a command takes from the process that started it."""

import resource
from contextlib import suppress

from pydantic import ValidationError

from rumpus_bus.errors import StartupError
from rumpus_bus.settings import Settings


def read_settings() -> Settings:
    """The error names each bad setting but not its value, which may be secret."""
    try:
        return Settings()
    except ValidationError as error:
        faults = (
            f"RUMPUS_{str(fault['loc'][0]).upper()}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()
        )
        raise StartupError("; ".join(faults)) from None


def raise_open_file_limit() -> None:
    """Each socket is an open file, and the usual allowance is 256 or 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    # macOS calls its hard limit infinite, yet refuses a large soft one.
    for wanted in (10_240, 1_048_576):
        with suppress(ValueError, OSError):
            limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, limit), hard))
