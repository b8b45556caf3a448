"""The wire protocol: `requests` lists what a client may send; `replies` and `pushes`, what it may receive."""

from rumpus.messages.model import Model, Push, Request
from rumpus.messages.refusals import ErrorCode, Refused
from rumpus.messages.sentences import Sentence

__all__ = ["ErrorCode", "Model", "Push", "Refused", "Request", "Sentence"]
