"""Which languages there are, and each one's texts."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import structlog

from rumpus.game import Game
from rumpus.messages import Sentence
from rumpus_bus.errors import StartupError
from rumpus_bus.settings import Settings
from rumpus_frontend import LOCALES
from rumpus_gateway.languages.po_files import Texts, files_in, texts_in
from rumpus_gateway.languages.tags import best_match, locale_of

log = structlog.get_logger()


class Translation(NamedTuple):
    """The texts of the shell or of one game, in one language."""

    language: str
    direction: str
    texts: Texts

    def t(self, text: str, /, **values: object) -> str:
        found = self.texts.get(text)
        return str(Sentence(found if isinstance(found, str) else text, **values))


class Domain:
    """The shell's texts, or one game's. A theme's translations are laid over its own."""

    def __init__(self, source_language: str, own: Path | None, themed: Path | None) -> None:
        self.source_language = source_language
        self.themed = files_in(themed)
        self._layers = files_in(own), self.themed
        self.languages = {source_language}.union(*self._layers)
        self._reported: set[str] = set()

    def translation(self, language: str) -> Translation:
        texts: Texts = {}
        # A regional file, such as de_CH.po, need hold only what differs.
        tags = dict.fromkeys([language.partition("-")[0], language])
        for path in [layer[tag] for tag in tags for layer in self._layers if tag in layer]:
            found, problems = texts_in(path)
            texts |= found
            for problem in set(problems) - self._reported:
                self._reported.add(problem)
                log.warning("a translation is left out", problem=problem)
        return Translation(language, locale_of(language).text_direction, texts)


class Languages:
    def __init__(self, settings: Settings, games: dict[str, type[Game]]) -> None:
        themed = settings.theme / "locales" if settings.theme else None
        self._shell = Domain("en", LOCALES, themed)
        self._games = {
            name: Domain(rules.spec.language, rules.spec.locales, themed / name if themed else None)
            for name, rules in games.items()
        }
        domains = [self._shell, *self._games.values()]
        # The theme is the operator's to mend, so its faults stop the start. A game's cost only their texts.
        for domain in domains:
            for path in domain.themed.values():
                if problems := texts_in(path)[1]:
                    raise StartupError(f"RUMPUS_THEME: {problems[0]}")
        known = sorted(
            {tag for domain in domains for tag in domain.languages}, key=lambda tag: (tag != "en", tag)
        )
        self.offered = list(dict.fromkeys(_one_of(known, tag) for tag in settings.languages)) or known
        """The first is for a browser that asks for none of them."""

    def best_offered(self, wanted: Sequence[str]) -> str:
        return best_match(wanted, self.offered) or self.offered[0]

    def shell(self, wanted: Sequence[str]) -> Translation:
        return self._choose(self._shell, wanted)

    def game(self, name: str, wanted: Sequence[str]) -> Translation:
        return self._choose(self._games[name], wanted)

    def _choose(self, domain: Domain, wanted: Sequence[str]) -> Translation:
        """Each domain has its own choice, since a game may lack the shell's language, or have one more."""
        chosen = [match for tag in wanted if (match := best_match([tag], self.offered))]
        candidates = set(domain.languages)
        while True:
            language = best_match([*chosen, self.offered[0]], candidates) or domain.source_language
            translation = domain.translation(language)
            if translation.texts or language == domain.source_language:
                return translation
            # Nothing is translated in its file yet, so the reader's next language is better.
            candidates.remove(language)


def _one_of(known: list[str], tag: str) -> str:
    if found := best_match([tag], known):
        return found
    raise StartupError(f"RUMPUS_LANGUAGES: there are no texts in {tag!r}; choose from {', '.join(known)}")
