"""Finding games: a file or a package that is broken says where and why, in one line."""

import subprocess
import sys

import pytest
from structlog.testing import capture_logs

from rumpus.catalog import BadGameFile, game_in, installed_games
from rumpus.testing import Playtest
from tests.support.ports import free_port
from tests.support.programs import ROOT, RUMPUS, environment

NIM = (ROOT / "examples" / "nim.py").read_text()


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes nim with one change."""
    monkeypatch.setattr(sys, "path", [*sys.path])

    def write(old="", new="", name="game.py"):
        assert old in NIM
        path = tmp_path / name
        path.write_text(NIM.replace(old, new, 1))
        return path

    return write


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("class Nim(Game):", "class Nim(Game)", "class Nim", "SyntaxError: expected ':'"),
        ("from pydantic", "from pedantic", "from pydantic", "No module named 'pedantic'"),
        ("from pydantic", "raise SystemExit\nfrom pydantic", "from pydantic", "SystemExit"),
        ("[Take], bot=bot, bot_stands_in=True)", "[Tkae])", "spec =", "NameError: name 'Tkae'"),
        ("[Take], bot=bot, bot_stands_in=True)", "[Take, Take])", "spec =", "two messages are named 'take'"),
        (
            "[Take], bot=bot, bot_stands_in=True)",
            "['take'])",
            "spec =",
            "'take' is not a subclass of Request",
        ),
        (
            "[Take], bot=bot, bot_stands_in=True)",
            "[Take], web='nowhere')",
            "spec =",
            "there is no game.js in nowhere",
        ),
        (
            "[Take], bot=bot, bot_stands_in=True)",
            "[Take], match_size=Seats(2, 5))",
            "spec =",
            "match_size must be",
        ),
        ('name="nim"', 'name="My Nim"', "spec =", "lower-case letters"),
        ('title="Nim", ', "", "spec =", "'title'"),
        ("Seats(2, 4)", "(2, 4)", "spec =", "such as Seats(2, 6)"),
        ("Seats(2, 4)", "Seats(4, 2)", "spec =", "Seats(least, most)"),
        ("count: int = Field(ge=1, le=3)", "type = 'challenge'", "spec =", "own message named 'challenge'"),
        ("count: int", "uid: int", "spec =", "uses the field 'uid': rename it in Take"),
        ("stones: int = 0", "stones: int", "class Nim", "Nim.stones needs a default"),
        ("def view", "def veiw", None, "Nim needs a `view` method"),
        ("count: int = Field(ge=1, le=3)", "count: 'Heap'", None, "define `Heap`"),
        ("    spec = Spec(", "    # Spec(", None, "one subclass of Game with a spec, and it defines 0"),
        ("class Nim(Game):", "class Nim:", None, "and it defines 0"),
    ],
)
def test_a_broken_file(write, old, new, line, cause):
    path = write(old, new)
    with pytest.raises(BadGameFile) as raised:
        game_in(path)
    [said] = str(raised.value).splitlines()
    number = line and NIM[: NIM.index(line)].count("\n") + 1
    assert said.startswith(f"{path}, line {number}: " if line else str(path))
    assert cause in said


def test_rumpus_up_says_it_and_starts_nothing(write, tmp_path):
    write("[Take], bot=bot, bot_stands_in=True)", "[Tkae])")
    command = [RUMPUS, "up", "--port", str(free_port()), "--data", "data", "--game", "game.py"]
    ran = subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, text=True, timeout=60)
    assert (ran.returncode, ran.stdout) == (1, "")
    assert ran.stderr == f"rumpus: {tmp_path}/game.py, line 19: NameError: name 'Tkae' is not defined\n"
    assert not (tmp_path / "data").exists()


def test_a_file_may_import_its_neighbours(write, tmp_path):
    (tmp_path / "nim_broken.py").write_text("\n1 / 0")
    with pytest.raises(BadGameFile, match=r"nim_broken\.py, line 2: ZeroDivisionError"):
        game_in(write("from pydantic", "import nim_broken\nfrom pydantic"))


def test_a_web_folder_beside_the_file_is_its_client_once_it_has_game_js(write, tmp_path):
    (tmp_path / "web").mkdir()
    assert game_in(write()).spec.web is None
    (tmp_path / "web" / "game.js").touch()
    assert game_in(write()).spec.web == tmp_path / "web"


def test_two_files_cannot_share_a_name(write):
    first, second = write(), write(name="other.py")
    assert "nim" in installed_games([first, first])
    with pytest.raises(BadGameFile, match="both name their game nim"):
        installed_games([first, second])


def test_a_broken_package_is_reported_and_the_other_games_go_on(tmp_path, monkeypatch):
    sound = installed_games()
    (tmp_path / "broken-1.dist-info").mkdir()
    (tmp_path / "broken-1.dist-info" / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (tmp_path / "broken-1.dist-info" / "entry_points.txt").write_text(
        "[rumpus.games]\ngone = no_such_module:Game\nodd = json:loads\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    with capture_logs() as logged:
        assert installed_games() == sound
    assert [entry["game"] for entry in logged] == ["gone", "odd"]
    assert "No module named 'no_such_module'" in logged[0]["error"]
    assert "is not a subclass of Game" in logged[1]["error"]


def test_nim_goes_on_without_a_removed_player_and_ends_with_the_last_player(write):
    room = Playtest(game_in(write()))
    room.join("ann", "bob", "cy")
    assert room.refusal("ann", "take", count=1).error == "not_your_turn"
    room.send("ann", "start")
    room.send("ann", "room.handover", target="bob")
    room.send("bob", "kick", target="ann")
    room.game.stones = 2
    assert room.refusal("bob", "take", count=3).error == "illegal"
    room.send("bob", "take", count=1)
    room.send("bob", "kick", target="cy")
    assert room.view(None)["winner"] == "bob"
