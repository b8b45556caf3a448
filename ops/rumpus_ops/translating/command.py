"""The options of `rumpus translate`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rumpus_bus.errors import StartupError
from rumpus_bus.setting_types import as_language
from rumpus_ops.environment import read_settings


def translate(
    game: Annotated[
        str | None, typer.Argument(metavar="[GAME]", help="The name, file or folder of the game.")
    ] = None,
    add: Annotated[
        list[str] | None,
        typer.Option(metavar="LANGUAGE", help="Start a file for this language, such as it. May be repeated."),
    ] = None,
    theme: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Work on this theme's files, for the shell and every installed game."
        ),
    ] = None,
    shell: Annotated[bool, typer.Option("--shell", help="Work on the files of Rumpus itself.")] = False,
    check: Annotated[
        bool,
        typer.Option(
            "--check", help="Change nothing. Fail on a missing or unused text, or a wrong placeholder."
        ),
    ] = False,
) -> None:
    """Find the texts that players read, and update their translations' files."""
    from rumpus.catalog import installed_games
    from rumpus_gateway.languages.po_files import BadCatalog
    from rumpus_ops.authoring.source import find_game
    from rumpus_ops.translating.extraction import game_texts, shell_texts
    from rumpus_ops.translating.translate import check_own, check_theme, update_own, update_theme

    if [game is not None, theme is not None, shell].count(True) != 1:
        raise StartupError("say what to translate: a game, --theme DIR or --shell")
    if check and add:
        raise StartupError("--check changes nothing, so it cannot go with --add")
    if theme and not theme.is_dir() and not add:
        raise StartupError(f"there is no folder {theme}")
    try:
        languages = [as_language(each) for typed in add or [] for each in typed.replace(",", " ").split()]
    except ValueError as error:
        raise StartupError(f"--add: {error}") from None
    try:
        if theme:
            games = installed_games(read_settings().game_files)
            problems = check_theme(theme, games) if check else update_theme(theme, games, languages)
        else:
            rules = None if game is None else find_game(game)
            extracted = game_texts(rules) if rules else shell_texts()
            source_language = rules.spec.language if rules else "en"
            if check:
                problems = check_own(extracted, source_language)
            else:
                problems = update_own(extracted, languages, source_language)
    except (BadCatalog, OSError) as error:
        raise StartupError(str(error)) from None
    for problem in problems:
        print(problem, file=sys.stderr)
    if check and problems:
        raise typer.Exit(1)
