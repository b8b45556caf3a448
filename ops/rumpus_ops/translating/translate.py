"""What `rumpus translate` does for the shell, a game or a theme. Each returns the problems that it finds."""

from pathlib import Path

from rumpus.game import Game
from rumpus_bus.errors import StartupError
from rumpus_frontend import LOCALES
from rumpus_gateway.languages.po_files import files_in
from rumpus_ops.authoring.source import is_installed
from rumpus_ops.translating import catalogs
from rumpus_ops.translating.extraction import Extracted, game_texts, shell_texts


def update_own(extracted: Extracted, new_languages: list[str], source_language: str = "en") -> list[str]:
    _check_is_ours_to_change(extracted.folder, extracted.template.project)
    catalogs.write_template(extracted.folder, extracted.template)
    print(f"{extracted.folder / catalogs.TEMPLATE}: {len(extracted.template)} texts")
    for line in catalogs.update(extracted.folder, extracted.template, new_languages, {source_language}):
        print(line)
    return extracted.problems


def _check_is_ours_to_change(folder: Path, name: str) -> None:
    if is_installed(folder):
        raise StartupError(
            f"{folder} is part of an installed package: use --theme DIR, or work in its source"
        )
    # A subclass inherits the folder with the spec, and two games in one folder both look beside themselves.
    if (owner := catalogs.owner_of(folder)) not in (None, name):
        raise StartupError(
            f"{folder} has the texts of {owner}: give {name} a folder of its own with Spec(locales=...), "
            f"or use --theme DIR. If {owner} is its old name, delete {catalogs.TEMPLATE}"
        )


def check_own(extracted: Extracted, source_language: str = "en") -> list[str]:
    folder, template = extracted.folder, extracted.template
    problems = [*extracted.problems, *catalogs.check_template(folder, template), *_misnamed(folder)]
    files = files_in(folder)
    for language, path in files.items():
        whole = not catalogs.is_rewording(language, {source_language}, files)
        problems += catalogs.check(path, template, must_be_whole=whole)
    return problems


def update_theme(theme: Path, games: dict[str, type[Game]], new_languages: list[str]) -> list[str]:
    for folder, extracted, underneath in _parts_of(theme, games):
        for line in catalogs.update(folder, extracted.template, new_languages, underneath):
            print(line)
        listed = extracted.folder / catalogs.TEMPLATE
        if listed.is_file() and any(catalogs.is_rewording(each, underneath, ()) for each in new_languages):
            print(f"Copy the texts to reword from {listed}")
    return []


def check_theme(theme: Path, games: dict[str, type[Game]]) -> list[str]:
    """A file for a language that is there already need hold only what it rewords."""
    strays = [each for each in (theme / "locales").glob("*/") if each.is_dir() and each.name not in games]
    problems = [f"{folder}: no installed game has this name" for folder in strays]
    for folder, extracted, underneath in _parts_of(theme, games):
        problems += _misnamed(folder)
        files = files_in(folder)
        for language, path in files.items():
            whole = not catalogs.is_rewording(language, underneath, files)
            problems += catalogs.check(path, extracted.template, must_be_whole=whole)
    return problems


def _parts_of(theme: Path, games: dict[str, type[Game]]) -> list[tuple[Path, Extracted, set[str]]]:
    """Each of a theme's folders, with its texts and the languages that they have without the theme."""
    folder = theme / LOCALES.name
    of_games = [(folder / name, game_texts(rules), rules.spec.language) for name, rules in games.items()]
    return [
        (part, extracted, {source_language, *files_in(extracted.folder)})
        for part, extracted, source_language in [(folder, shell_texts(), "en"), *of_games]
    ]


def _misnamed(folder: Path) -> list[str]:
    strays = sorted({*folder.glob("*.po")} - {*files_in(folder).values()})
    return [
        f"{path}: name it after its language, as in de.po or pt_BR.po, and keep one for each"
        for path in strays
    ]
