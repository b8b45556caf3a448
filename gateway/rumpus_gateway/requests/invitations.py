"""A room's URL and its QR code, to send to a friend or to scan."""

from ipaddress import ip_address
from urllib.parse import urlsplit

import segno

from rumpus.codes import read_code
from rumpus.messages import Refused
from rumpus.messages.replies import Invitation


def room_path(typed: str) -> str:
    gid = read_code(typed)
    if gid is None:
        raise Refused("not_found", "There is no room with that code.")
    return f"/r/{gid}"


def invitation(site: str, path: str) -> Invitation:
    url = site + path
    # Trying all eight masks would be most of the work, and any of them scans.
    code = segno.make_qr(url, error="m", mask=2)
    rows = ["".join(map(str, row)) for row in code.matrix]
    return Invitation(url=url, qr=rows, reachable=not _is_this_machine(urlsplit(site).hostname or ""))


def _is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
