"""Why a request was turned down."""

from functools import cached_property
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from rumpus.messages.field_errors import sentence_for
from rumpus.messages.sentences import Sentence

ErrorCode = Literal[
    "invalid",
    "unauthorized",
    "forbidden",
    "not_found",
    "full",
    "not_your_turn",
    "stale",
    "illegal",
    "rate_limited",
    "unavailable",
    "internal",
]


class Refused(Exception):
    """A request that changed nothing. `message` is a sentence for the player.

    The values fill its `{placeholders}`, so that a page can translate it: see `Sentence`.
    """

    _given_sentence: Sentence | None = None
    """Most refusals are a plain text, and are quicker without one."""

    def __init__(self, error: ErrorCode, message: str | Sentence, **values: object) -> None:
        if isinstance(message, Sentence):
            if values:
                raise TypeError(f"give {', '.join(values)} to the Sentence, and not to Refused")
            self._given_sentence = message
        elif values:
            self._given_sentence = message = Sentence(str(message), **values)
        self.error = error
        # A rule may also pass on an exception that it has caught.
        self.message = str(message)
        super().__init__(error, self.message)

    @cached_property
    def sentence(self) -> Sentence:
        return self._given_sentence or Sentence(self.message)

    def __str__(self) -> str:
        return f"{self.error}: {self.message}"

    @classmethod
    def from_wire(cls, fields: dict[str, Any]) -> Self:
        return cls(fields["error"], Sentence.from_wire(fields))

    def to_wire(self) -> dict[str, Any]:
        # A game may have set `message` since, or have a subclass that sets only that and `error`.
        sentence = self._given_sentence
        if sentence and sentence.values and sentence.message == self.message:
            return {"error": self.error, **sentence.to_wire()}
        return {"error": self.error, "message": str(self.message)}

    @classmethod
    def because_of(cls, failure: ValidationError, model: type[BaseModel] | None = None) -> Self:
        """With the `model` that failed, a translation can name the field by its label."""
        errors = failure.errors(include_url=False, include_input=False)
        # A misspelt field is also a missing one, and its own name says more.
        unknown = [each for each in errors if each["type"] == "extra_forbidden"]
        first = unknown[0] if unknown and errors[0]["type"] == "missing" else errors[0]
        return cls("invalid", sentence_for(first, model))


def sign_in_expired() -> Refused:
    return Refused("unauthorized", "Your sign-in has expired. Sign in again.")


def internal_failure() -> Refused:
    return Refused("internal", "Something went wrong on the server. Nothing has changed.")


def sign_in_unavailable() -> Refused:
    return Refused("unavailable", "Signing in is not possible just now. Try again in a moment.")


def records_unavailable() -> Refused:
    # Translators: Records are all that is kept of past rounds: results, ratings and replays.
    return Refused(
        "unavailable",
        "That is not possible just now, as the server cannot reach its records. Try again later.",
    )


def not_searching() -> Refused:
    # Translators: They were searching for someone to play with.
    return Refused("not_found", "That player is no longer searching.")


def too_few_here(least: int) -> Refused:
    return Refused(
        "illegal",
        Sentence.plural(
            "The game needs at least {count} player, who must be here.",
            "The game needs at least {count} players, all of them here.",
            least,
        ),
    )
