"""Where `rumpus up` listens, and how other devices reach it."""

import errno
import json
import socket
from collections.abc import Iterable
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from ipaddress import IPv4Address, IPv4Network
from typing import Any

import psutil

from rumpus_bus.errors import StartupError

# Containers, virtual machines and VPNs: their addresses mean nothing to a phone on the same Wi-Fi.
VIRTUAL_INTERFACES = (
    *("docker", "br-", "veth", "podman", "cni", "lxc", "lxd"),
    *("virbr", "vmnet", "vboxnet", "bridge"),
    *("tun", "utun", "tap", "wg", "tailscale", "zt"),
)
HOME_NETWORKS = IPv4Network("192.168.0.0/16")


def check_port(host: str, port: int) -> None:
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        cause = "is taken" if error.errno == errno.EADDRINUSE else "is not open to this user"
        raise StartupError(f"port {port} {cause}: choose another with --port") from None


def gateway_health(port: int) -> dict[str, Any] | None:
    """Return the body of a local gateway's `/readyz`, or None while it does not answer."""
    return gateway_json(port, "/readyz")


def gateway_json(port: int, path: str, host: str = "127.0.0.1") -> dict[str, Any] | None:
    try:
        with closing(HTTPConnection(host, port, timeout=2)) as gateway:
            gateway.request("GET", path)
            return dict(json.load(gateway.getresponse()))
    except (OSError, HTTPException, ValueError):
        return None


def lan_address() -> IPv4Address:
    """Read this machine's address on the local network from its interfaces without sending anything."""
    running = {name for name, state in psutil.net_if_stats().items() if state.isup}
    return likeliest_address(
        (name, IPv4Address(entry.address))
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in running and entry.family == socket.AF_INET
    )


def likeliest_address(interfaces: Iterable[tuple[str, IPv4Address]]) -> IPv4Address:
    ranked = [
        (name.startswith(VIRTUAL_INTERFACES), address.is_link_local, address not in HOME_NETWORKS, address)
        for name, address in interfaces
        if not address.is_loopback
    ]
    if not ranked:
        raise StartupError("--lan found no network address: join a network, or set RUMPUS_PUBLIC_URL")
    return min(ranked)[-1]
