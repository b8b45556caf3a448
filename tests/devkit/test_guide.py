"""The guide shows the examples as they are, and the reference shows the interface as it is."""

import importlib
import re

import pytest

import rumpus.game
from rumpus.client import Client
from rumpus.game import Game, RoomSettings, Spec
from rumpus.room.state import Person
from rumpus.testing import Playtest
from rumpus_frontend import STATIC
from tests.support.programs import ROOT

GUIDE = (ROOT / "docs" / "writing-a-game.md").read_text()
REFERENCE = (ROOT / "docs" / "game-reference.md").read_text()


class Empty(Game):
    spec = Spec(name="empty", title="Empty", seats=rumpus.game.Seats(1, 1))

    def view(self, table, viewer):
        return rumpus.game.View("waiting")


SAMPLES = {
    "Game": Empty(),
    "Spec": Empty.spec,
    "Table": Playtest(Empty).table,
    "Member": Person("ann", "Ann"),
    "RoomSettings": RoomSettings(),
    "Playtest": Playtest(Empty),
    "Client": Client("http://127.0.0.1"),
}


def excerpts():
    """(path, code) for each block of the guide whose fence names a file."""
    return re.findall(r"^```\w+ (\S+)\n(.*?)^```", GUIDE, re.MULTILINE | re.DOTALL)


def documented(heading):
    """The names in the first column of the reference's table with this heading."""
    rows = REFERENCE.split(f"\n| {heading} |")[1].split("\n\n")[0].splitlines()[2:]
    return {name for row in rows for name in re.findall(r"`(\w+)", row.split("|")[1])}


def test_each_block_of_code_in_the_guide_is_from_its_file():
    assert not re.search(r"^```(python|js|toml)$", GUIDE, re.MULTILINE)
    for path, code in excerpts():
        assert code in (ROOT / path).read_text()


@pytest.mark.parametrize("module", ["rumpus.game", "rumpus.messages", "rumpus.testing", "rumpus.client"])
def test_a_module_exports_the_names_that_the_reference_gives_it(module):
    [row] = re.findall(rf"^\| `{module}` \|(.*)", REFERENCE, re.MULTILINE)
    assert set(importlib.import_module(module).__all__) == set(re.findall(r"`(\w+)`", row))


@pytest.mark.parametrize("name", SAMPLES)
def test_a_class_has_the_members_that_the_reference_gives_it(name):
    members = documented(f"`{name}`")
    assert members
    assert not [member for member in members if not hasattr(SAMPLES[name], member)]


def test_the_reference_has_all_of_the_clients_contract():
    contract = (STATIC / "contract.d.ts").read_text()

    def members(interface):
        body = contract.split(f"export interface {interface}")[1].split("\n}")[0]
        return set(re.findall(r"^  (?:readonly )?(\w+)", body, re.MULTILINE))

    assert documented("Export") == members("GameModule")
    assert documented("`room`") == members("Room")
    kit = re.findall(r"^export (?:(?:async )?function|\{) (\w+)", (STATIC / "kit.js").read_text(), re.M)
    assert documented("`/static/kit.js`") == set(kit)
