"""Why a request was turned down."""

from typing import Literal, Self

from pydantic import ValidationError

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

    def __init__(self, error: ErrorCode, message: str | Sentence, **values: object) -> None:
        # A rule may pass on an exception that it has caught.
        self.sentence = message if isinstance(message, Sentence) else Sentence(str(message), **values)
        self.error = error
        self.message = self.sentence.message
        super().__init__(error, self.message)

    def __str__(self) -> str:
        return f"{self.error}: {self.message}"

    @classmethod
    def because_of(cls, failure: ValidationError) -> Self:
        errors = failure.errors(include_url=False, include_input=False)
        # A misspelt field is also a missing one, and its own name says more.
        unknown = [each for each in errors if each["type"] == "extra_forbidden"]
        first = unknown[0] if unknown and errors[0]["type"] == "missing" else errors[0]
        if first["type"] == "value_error":
            cause = first["ctx"]["error"]
            sentences = [each for each in getattr(cause, "args", ()) if isinstance(each, Sentence)]
            return cls("invalid", sentences[0] if sentences else str(cause))
        field = ".".join(str(part) for part in first["loc"])[:80] or "data"
        problem = "Input should be an object" if first["type"] == "model_type" else first["msg"]
        return cls("invalid", f"{field}: {problem}.")


def sign_in_expired() -> Refused:
    return Refused("unauthorized", "Your sign-in has expired. Sign in again.")


def internal_failure() -> Refused:
    return Refused("internal", "Something went wrong on the server. Nothing has changed.")
