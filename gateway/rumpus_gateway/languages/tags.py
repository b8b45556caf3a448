"""Language tags, such as `pt-BR`."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import lru_cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global, parse_locale

from rumpus.language_tags import read_tag

_MOST_WANTED = 20
_WEIGHT = re.compile(r"\s*q=([01](?:\.[0-9]*)?)\s*", re.IGNORECASE)


def wanted_in(listed: str) -> list[str]:
    """The tags in an `Accept-Language` header or a list like it, best first."""
    weights: dict[str, float] = {}
    for part in listed.split(",", _MOST_WANTED)[:_MOST_WANTED]:
        written, _, parameter = part.partition(";")
        if tag := read_tag(written):
            weight = _WEIGHT.fullmatch(parameter)
            weights.setdefault(tag, float(weight[1]) if weight else 1)
    return sorted((tag for tag in weights if weights[tag]), key=lambda tag: -weights[tag])


def best_match(wanted: Iterable[str], available: Collection[str]) -> str | None:
    """For each wanted tag in turn: itself, or else the same language in the same script, from any region."""
    for tag in wanted:
        if tag in available:
            return tag
        if alike := [each for each in available if _written_form(each) == _written_form(tag)]:
            return min(sorted(alike), key=len)
    return None


@lru_cache(256)
def _written_form(tag: str) -> tuple[str, str | None]:
    """`zh-TW` and `zh-HK` share theirs, and `zh-CN` has another."""
    language, region, script = parse_locale(tag, sep="-")[:3]
    language = get_global("language_aliases").get(language, language).partition("_")[0]
    likely = get_global("likely_subtags")
    in_full = likely.get(f"{language}_{region}") or likely.get(language) or language
    return language, script or parse_locale(in_full)[2]


@lru_cache(256)
def locale_of(tag: str) -> Locale:
    """What CLDR knows of a language. One that it lacks is taken to work like English."""
    for known in tag, tag.partition("-")[0]:
        with suppress(UnknownLocaleError, ValueError):
            return Locale.parse(known, sep="-")
    return Locale("en")
