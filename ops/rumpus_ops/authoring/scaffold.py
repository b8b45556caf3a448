"""Copies the starter game under a new name."""

import keyword
import re
import sys
from importlib.metadata import distribution, packages_distributions
from pathlib import Path

from rumpus_bus.errors import StartupError

_STARTER = Path(__file__).with_name("starter")


def write_game(typed: str) -> Path:
    name = re.sub(r"[\s_-]+", "-", typed.strip().removeprefix("./").rstrip("/").lower())
    if not re.fullmatch(r"[a-z]([a-z0-9-]{0,38}[a-z0-9])?", name):
        raise StartupError(
            f"{typed!r} cannot name a game: use up to 40 of a-z, 0-9 and dashes, starting with a letter"
        )
    if name in distribution("rumpus").entry_points.select(group="rumpus.games").names:
        raise StartupError(f"Rumpus has its own {name}: choose another name")
    folder, package = Path(name), _package_name(name)
    if folder.is_file() or any(folder.glob("*")):
        raise StartupError(f"./{name} is already there: choose another name, or move it away")
    words = {
        "starter_package": package,
        "starter-name": name,
        "Starter title": name.replace("-", " ").capitalize(),
    }

    def renamed(text: str) -> str:
        return re.sub("|".join(words), lambda found: words[found[0]], text)

    try:
        for file in _STARTER.rglob("*"):
            if file.is_file() and "__pycache__" not in file.parts:
                copy = folder / renamed(str(file.relative_to(_STARTER)))
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_text(renamed(file.read_text("utf-8")), "utf-8")
    except OSError as error:
        raise StartupError(f"cannot write ./{name}: {error.strerror}") from None
    return folder


def _package_name(name: str) -> str:
    """Choose a name that can be imported, and that hides no other package."""
    package = name.replace("-", "_")
    others = set(packages_distributions().get(package, ())) - {f"rumpus-game-{name}"}
    taken = others or package.startswith(("rumpus", "test")) or package in sys.stdlib_module_names
    return f"game_{package}" if taken or keyword.iskeyword(package) else package
