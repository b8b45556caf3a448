"""The leaderboards that a game keeps."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json, to_json


@dataclass(frozen=True, kw_only=True)
class Leaderboard:
    """Each player's best score, for this week and for all time."""

    name: str
    """The leaderboard's name in routes and in the database: lower-case letters, digits and dashes."""
    title: str
    lowest_wins: bool = False
    unit: str = ""
    properties: Mapping[str, Any] = field(default_factory=dict)
    """A round counts only if it has these options, as they are on the wire."""
    team: bool | None = None
    """Whether it counts only when several players scored, or only when one did."""

    def __post_init__(self) -> None:
        for name, kind in {
            "name": str,
            "title": str,
            "unit": str,
            "lowest_wins": bool,
            "properties": Mapping,
        }.items():
            if not isinstance(getattr(self, name), kind):
                raise TypeError(f"a Leaderboard's {name} must be a {kind.__name__}: {getattr(self, name)!r}")
        if not isinstance(self.team, bool | None):
            raise TypeError(f"a Leaderboard's team must be True, False or None: {self.team!r}")
        # Text that cannot be sent raises here, and a value such as a tuple would never equal an option's.
        shown = [self.title, self.unit, dict(self.properties)]
        if from_json(to_json(shown)) != shown:
            raise TypeError(f"a Leaderboard's properties must be as on the wire: {self.properties!r}")

    def counts(self, properties: Mapping[str, Any], scorers: int) -> bool:
        fits = all(properties.get(name) == value for name, value in self.properties.items())
        return fits and scorers > 0 and self.team in (None, scorers > 1)
