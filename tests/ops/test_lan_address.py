from ipaddress import IPv4Address

import pytest

from rumpus_bus.errors import StartupError
from rumpus_ops.up.network import likeliest_address


def chosen(**interfaces):
    return str(likeliest_address((name, IPv4Address(address)) for name, address in interfaces.items()))


def test_wifi_beats_containers_and_vpns():
    assert (
        chosen(lo="127.0.0.1", virbr0="192.168.122.1", utun3="10.8.0.2", en0="172.20.10.4") == "172.20.10.4"
    )


def test_a_home_network_beats_another():
    assert chosen(eth0="10.0.0.5", wlan0="192.168.1.20") == "192.168.1.20"


def test_an_unplugged_cable_s_own_address_comes_last():
    assert chosen(eth0="169.254.3.3", wlan0="172.16.0.5") == "172.16.0.5"


def test_no_network_says_what_to_do():
    with pytest.raises(StartupError, match="RUMPUS_PUBLIC_URL"):
        chosen(lo="127.0.0.1")
