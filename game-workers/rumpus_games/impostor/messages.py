"""Word impostor's options, requests and pushes."""

from typing import Literal

from pydantic import Field

from rumpus.game import Model, Properties, Push, Request
from rumpus_games.impostor.deck import PACKS, Language, Pack
from rumpus_games.impostor.wordlist import MAX_PREVIEWED, Line

Reason = Literal["votes", "master", "impostor_left", "too_few"]


class Options(Properties):
    impostor_count: int = Field(default=1, ge=1, le=5)
    """A round has fewer if they would be half of the players."""
    blank: bool = False
    """An impostor gets no word and, if caught, one guess at it."""
    talk_seconds: int = Field(default=0, ge=0, le=1800)
    """A timer for the clues. 0 is none."""
    packs: list[Pack] = Field(default=[], max_length=len(PACKS))
    """The word packs to deal from. None named means all."""
    language: Language = "en"
    """The language of the packs."""


class SetPlaying(Request):
    """The master takes a seat, or only hosts."""

    playing: bool


class Words(Model):
    secret: str
    impostor: str


class NewRound(Request):
    """The master deals. A round under way is dropped unscored."""

    words: Words | None = None
    """Deal these, in place of a pair from the packs."""


class Vote(Request):
    """Name the impostor. A vote may be changed until the last one is cast."""

    target: str


class Reveal(Request):
    """The master ends the vote, or a caught impostor's chance to guess."""


class Guess(Request):
    """In blank mode, a caught impostor names the secret word."""

    word: str


class SetOptions(Request):
    """The master changes the options, from the next round on."""

    properties: Options


class SetWords(Request):
    """The master's own list replaces the packs."""

    text: str | None
    """A pair a line: up to 500 pairs in 10,000 characters. Null goes back to the packs."""
    struck: list[int] | None = Field(default=None, max_length=MAX_PREVIEWED)
    """The numbers of the lines to leave out. Without it, those that look like headings are left out."""


class ReadWords(Request):
    """The master asks how a list would be read, and is sent `wordsread`. It is offered with `setwords`."""

    text: str | None = None
    """Without it, the list that is in use."""


class Finish(Request):
    """Between rounds, the master makes the scores final. The next deal starts the scores from 0."""


class HandOver(Request):
    """The master makes a connected player the master, and becomes a player."""

    target: str


class Word(Push):
    """To each connection of each player who is dealt in, and again when one joins."""

    round: int
    word: str | None
    """Null for an impostor in blank mode."""


class Ballot(Push):
    """To the voter's own connections after `vote`, and again when one joins."""

    target: str


class WordsRead(Push):
    """To the master's own connections, after `readwords`."""

    text: str
    in_use: bool
    """Whether this is the list in use, written out afresh."""
    lines: list[Line]


class MasterPlaying(Push):
    """To the master's connections, when they take or give up a seat."""

    playing: bool


class MasterJoined(Push):
    """To all players, whenever a connection of the master's joins. It cancels the closing."""


class MasterLeft(Push):
    """To all players, when the master's last connection drops."""

    closes_in: float
    """Seconds."""


class Revealed(Push):
    """To everyone, before the new `state`."""

    round: int
    impostors: list[str]
    secret_word: str
    impostor_word: str | None
    """Null in blank mode."""
    votes: dict[str, str]
    accused: str | None
    """Who alone has the most votes."""
    caught: bool
    """Whether the accused is an impostor."""
    guess: str | None
    guessed_right: bool
    points: dict[str, int]
    """Won in this round."""
    scores: dict[str, int]
    """Won in all rounds."""
    reason: Reason
    """What ended the vote."""


class Master(Model):
    uid: str
    name: str
    connected: bool
    playing: bool


class Count(Model):
    """Every screen shows the votes one by one, and holds the answer back until no time is `left`."""

    seconds: float
    left: float


class Fields(Model):
    master: Master
    closes_in: float | None
    properties: Options
    own_pairs: int
    word: str | None
    word_language: Language | None
    order: list[str]
    impostor_count: int | None
    voted: list[str]
    clock: float | None
    guesser: str | None
    votes: dict[str, str]
    count: Count | None
    result: Revealed | None
    scores: dict[str, int]
    former_names: dict[str, str]
