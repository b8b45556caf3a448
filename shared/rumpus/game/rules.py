"""The class that a game fills in."""

import inspect
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Self, cast

from pydantic import BaseModel, GetCoreSchemaHandler, PydanticSchemaGenerationError, ValidationError
from pydantic_core import CoreSchema, to_json

from rumpus.game.events import Event
from rumpus.game.modes import ModeIndex
from rumpus.game.reserved import STATE_FIELDS
from rumpus.game.spec import Spec
from rumpus.game.table import Table
from rumpus.library_objects import with_advice
from rumpus.loose_options import as_meant
from rumpus.messages import Model, Push, Refused, Request

_RULES = ("view", "begin", "act", "react", "admit", "hold_seconds", "catch_up", "upgrade")
_ERRORS_OF_PARTIAL_OPTIONS = ("value_error", "assertion_error", "extra_forbidden", "missing")
"""A leaderboard gives only some of the options, so these errors do not show that it is wrong."""


class Properties(Model):
    """The options of `newgame`. Give each a default. Everyone who joins is shown them."""

    @classmethod
    def from_wire(cls, json: bytes) -> Self:
        try:
            return super().from_wire(json)
        except Refused:
            return super().from_wire(as_meant(cls, json))


class View:
    """What one viewer may know: the screen to show, the requests that it offers, and any fields."""

    __slots__ = ("actions", "fields", "screen")

    def __init__(self, screen: str, actions: Sequence[type[Request]] = (), /, **fields: Any) -> None:
        if not STATE_FIELDS.isdisjoint(fields):
            taken = min(STATE_FIELDS.intersection(fields))
            raise ValueError(f"every `state` already has {taken!r}: give the view's field another name")
        self.screen = screen
        self.actions = actions
        self.fields = fields


class Game(BaseModel):
    """A game's rules. Its fields are the stored state, and each needs a default."""

    spec: ClassVar[Spec]

    properties: Properties = Properties()
    """Declare it again, with your own subclass, to take options."""

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler, /) -> CoreSchema:
        try:
            return handler(source)
        except PydanticSchemaGenerationError as error:
            raise with_advice(error) from None

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        for name in _RULES:
            rule = getattr(cls, name, None)
            if inspect.iscoroutinefunction(rule) or inspect.isasyncgenfunction(rule):
                raise TypeError(
                    f"{cls.__name__}.{name} cannot be `async`, since a rule never waits. "
                    "Put what it awaits in a job: list that in `Spec(jobs=...)`, and call `table.start_job`"
                )
        if "spec" not in vars(cls):
            return
        for model in cls, cls.properties_model():
            if bare := [name for name, field in model.model_fields.items() if field.is_required()]:
                raise TypeError(f"{model.__name__}.{bare[0]} needs a default")
        ModeIndex(cls.spec.modes, cls.properties_model())  # It raises for a mode that no room could have.
        if unknown := set(cls.spec.party_keeps) - cls.model_fields.keys():
            raise TypeError(f"party_keeps names {min(unknown)!r}, which is not a field of {cls.__name__}")
        if cls.spec.leaderboards:
            _check_leaderboards(cls.spec, cls.properties_model())
        file = getattr(sys.modules.get(cls.__module__), "__file__", None)
        if cls.spec.web is None and file:
            beside = Path(file).absolute().with_name("web")
            if (beside / "game.js").is_file():
                cls.spec = replace(cls.spec, web=beside)
        if cls.spec.locales is None and file:
            cls.spec = replace(cls.spec, locales=Path(file).absolute().with_name("locales"))

    def view(self, table: Table, viewer: str | None) -> View:
        """What the member with this uid may know. A spectator is `None`. It must change nothing."""
        raise NotImplementedError(f"{type(self).__name__} needs a `view` method")

    def begin(self, table: Table) -> None:
        """Set up the round that has just begun."""

    def act(self, table: Table, uid: str, request: Request) -> None:
        """Apply a member's request, or raise `Refused` before changing anything."""

    def react(self, table: Table, event: Event) -> None:
        """Follow a timer, a job, or someone's coming and going."""

    def admit(self, table: Table, uid: str) -> None:
        """Raise `Refused` to deny a newcomer a free seat. They may still watch."""
        if self.spec.waits_for_players and table.under_way:
            raise Refused("full", "This game has already started.")

    def hold_seconds(self, table: Table, uid: str) -> float | None:
        """How long to keep the seat of a member who is away. None keeps it as long as the room lasts."""
        away_inviting_friends = self.spec.waits_for_players and table.round == 0 and not table.matched
        members = table.members
        only_bots_wait = len(members) > 1 and all(each.bot or each.uid == uid for each in members.values())
        return None if away_inviting_friends or only_bots_wait else table.settings.grace_seconds

    def catch_up(self, table: Table, viewer: str | None) -> Iterable[Push]:
        """The pushes that follow `state` on a join. It must change nothing."""
        return ()

    @classmethod
    def upgrade(cls, fields: dict[str, Any], version: int) -> dict[str, Any]:
        """Turn the fields that were stored by `version` into those of the next version."""
        return fields

    @classmethod
    def properties_model(cls) -> type[Properties]:
        return cast(type[Properties], cls.model_fields["properties"].annotation)


def _check_leaderboards(spec: Spec, options: type[Properties]) -> None:
    """One that needs an option, or a value, which no room can have would stay empty for ever."""
    fields = options.model_fields.items()
    known = {*(field.serialization_alias or name for name, field in fields), *options().to_wire()}
    for board in spec.leaderboards:
        unknown = board.properties.keys() - known
        if unknown and options.model_config.get("extra") != "allow":
            raise TypeError(
                f"the leaderboard {board.name} needs {min(unknown)!r}, which is not in {sorted(known)}"
            )
        try:
            options.model_validate_json(to_json(dict(board.properties)), strict=True)
        except ValidationError as error:
            for problem in error.errors():
                if problem["loc"] and problem["type"] not in _ERRORS_OF_PARTIAL_OPTIONS:
                    raise TypeError(
                        f"the leaderboard {board.name}: {problem['loc'][0]}: {problem['msg']}"
                    ) from None
