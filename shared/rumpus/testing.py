"""Play a game in a test: no Redis, no sockets, and a clock that moves only when told to."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, Generic, Self, TypeVar, cast

from msgspec.structs import asdict
from pydantic import ValidationError
from pydantic_core import from_json, to_json

from rumpus.autoplay import play_out
from rumpus.frames import Frame
from rumpus.game import Game, Model, Properties, Refused, Request, RoomSettings, Table
from rumpus.game.reserved import STATE_FIELDS
from rumpus.game.state import Account, Effects
from rumpus.messages.requests import ROOM_REQUESTS
from rumpus.records import pack
from rumpus.room import Room, bots, fields, snapshot, views

__all__ = ["Playtest"]

Rules = TypeVar("Rules", bound=Game)

_GID = "TRY234"
_MOST_TIMERS = 100_000
_ROOM_ACTIONS = {request.type for request in ROOM_REQUESTS}


class Playtest(Generic[Rules]):
    """One room. A device is named by its player's uid, `"ann"`; a further one by `"ann/phone"`.

    After every step it checks that the state survives being stored and loaded, that a refusal changed
    nothing, that looking changes nothing, that every view (a spectator's too) can be made and offers
    only the game's requests, and that no device is left on an outdated screen.
    """

    def __init__(
        self,
        rules: type[Rules],
        *,
        creator: str = "ann",
        matched: Sequence[str] = (),
        properties: dict[str, Any] | None = None,
        settings: RoomSettings | None = None,
        seed: int = 0,
    ) -> None:
        """A private room of `creator`'s, or one in which the `matched` have seats reserved."""
        self.now = 0.0
        self.closed = False
        self.frames: dict[str, list[Frame]] = defaultdict(list)
        """What each device has been pushed and has not yet taken."""
        self.results: list[dict[str, Any]] = []
        """Of each round that has ended: its `round`, `seconds` and `players`."""
        self._accounts: dict[str, Account] = {}
        self._rules = rules
        self._random = Random(seed)
        self._settings = settings or RoomSettings()
        self._on_screen: dict[str, tuple[int, str]] = {}
        self._room = Room.create(
            self.now,
            _GID,
            rules,
            _read_properties(rules, to_json(properties or {})),
            self._random,
            self._settings,
            creator=None if matched else (creator, creator.title()),
            reserved=[(uid, uid.title()) for uid in matched],
        )
        self._reload()
        self._check_views()

    @classmethod
    def play_games(
        cls,
        rules: type[Rules],
        games: int = 20,
        *,
        players: int | None = None,
        properties: dict[str, Any] | None = None,
        seed: int = 0,
    ) -> list[Self]:
        """Play two rounds in each of so many rooms by `Spec.bot`, through drops and restarts."""
        rooms = [cls(rules, properties=properties, seed=each) for each in range(seed, seed + games)]
        for each, room in enumerate(rooms, seed):
            try:
                play_out(room, players, Random(f"players {each}"))
            except Exception as error:
                error.add_note(f"To play just this game again: games=1, seed={each}")
                raise
        return rooms

    @property
    def game(self) -> Rules:
        """The game's fields now. Change them to set up a position; every step makes a new object."""
        return cast(Rules, self._room.game)

    @property
    def table(self) -> Table:
        """For reading: what a test does to it is sent to nobody."""
        return self._room.step(self.now).table

    @property
    def timers(self) -> dict[str, float]:
        """The seconds left of each, the room's own included."""
        return {name: deadline - self.now for name, deadline in self._room.state.timers.items()}

    def sign_in(self, uid: str, account: str, /, **claims: Any) -> None:
        self._accounts[uid] = Account(account, to_json(claims).decode())

    def join(self, *devices: str, watch: bool = False) -> None:
        for device in devices:
            self.send(device, "join", watch=watch)

    def send(self, device: str, request: Request | str, /, **data: Any) -> dict[str, Any]:
        """Send a request, or a type and its data as on the wire. Returns the reply, or raises `Refused`."""
        kind, data = (request, data) if isinstance(request, str) else (request.type, request.to_wire())
        uid = device.partition("/")[0]
        if kind == "join" and uid in self._accounts:
            self._room.state.identify(uid, self._accounts[uid])
        effects = self._take_step(
            lambda room: room.request(self.now, device, uid, uid.title(), kind, to_json(data))
        )
        if effects.refused:
            raise effects.refused
        return effects.reply or {}

    def refusal(self, device: str, request: Request | str, /, **data: Any) -> Refused:
        """Send a request that must be refused, and return why it was."""
        try:
            self.send(device, request, **data)
        except Refused as refused:
            return refused
        raise AssertionError(f"{request!r} from {device} was not refused")

    def disconnect(self, device: str, *, by_server: bool = False) -> None:
        self._take_step(lambda room: room.disconnect(self.now, [device], by_server))

    def rename(self, uid: str, name: str) -> None:
        self._take_step(lambda room: room.rename(self.now, uid, name))

    def wait(self, seconds: float) -> None:
        """Move the clock, running each timer at its time."""
        until = self.now + seconds
        for _ in range(_MOST_TIMERS):
            deadline = self._room.deadline
            if self.closed or deadline is None or deadline > until:
                self.now = until
                return
            self.now = max(self.now, deadline)
            self._take_step(lambda room: room.tick(self.now))
        raise AssertionError("the game's timers never come to rest")

    def run_timer(self, name: str | None = None) -> None:
        """Move the clock to this timer, or to the earliest, and run it alone."""
        timers = self._room.state.timers
        assert name in timers if name else timers, f"no timer {name or 'at all'} is set"
        name = name or self._room.next_timer
        self.now = max(self.now, timers[name])
        timers[name] = min(timers.values()) - 1
        self._take_step(lambda room: room.tick(self.now))

    def view(self, viewer: str | None) -> dict[str, Any]:
        """The `state` that this uid, or a spectator (`None`), would be sent now."""
        return bots.view_of(self._room.step(self.now), viewer)

    def suggest(self, uid: str, random: Random) -> Request | None:
        """What `Spec.bot` would send in this member's place."""
        return bots.choose(self._room.step(self.now), uid, random)

    def take(self, device: str) -> list[Frame]:
        """The device's pushes since they were last taken."""
        return self.frames.pop(device, [])

    def pushes(self, device: str, kind: str) -> list[dict[str, Any]]:
        """The data of the device's untaken pushes of one type."""
        return [frame["data"] for frame in self.frames[device] if frame["type"] == kind]

    def stored(self) -> bytes:
        """The room as it would be stored. Keep a sample, and `restore` it in a test of each later version."""
        return snapshot.dump(self._room.state, self._room.game)

    def restore(self, stored: bytes) -> None:
        self._room = Room(*snapshot.load(stored, self._rules), self._random, self._settings)
        self._on_screen.clear()

    def _take_step(self, step: Callable[[Room], Effects]) -> Effects:
        if self.closed:
            raise Refused("not_found", "The room has closed.")
        before, people = self.stored(), pack(snapshot.stored_members(self._room.state))
        try:
            effects = step(self._room)
        except Refused as refused:
            assert self.stored() == before, f"the room changed before the refusal ({refused})"
            raise
        self.closed = effects.closed
        for ending in effects.endings:
            self.results.append(asdict(ending) | {"players": [*map(asdict, ending.players)]})
        for json, devices in effects.frames:
            for device in devices:
                self.frames[device].append(frame := from_json(json))
                if frame["type"] == "state":
                    self._on_screen[device] = frame["data"]["round"], frame["data"]["screen"]
        if not self.closed:
            unchanged = people == pack(snapshot.stored_members(self._room.state))
            assert effects.reseated or unchanged, "a rule changed a member, which only the room may do"
            self._reload()
            self._check_views(effects.entered)
        return effects

    def _reload(self) -> None:
        try:
            state, game = snapshot.load(self.stored(), self._rules)
        except (ValueError, TypeError, OverflowError) as error:
            raise AssertionError(f"the game does not survive being stored and loaded: {error}") from error
        assert state == self._room.state, "the room does not survive being stored and loaded"
        kept = _attributes(game)
        lost = [
            name
            for name, value in _attributes(self._room.game).items()
            if fields.differences(value, kept.get(name)) and kept.get(name) != value
        ]
        assert not lost, f"these fields do not survive being stored and loaded: {', '.join(lost)}"
        self._room = Room(state, game, self._random, self._settings)

    def _check_views(self, joined: str | None = None) -> None:
        before = self.stored()
        step = self._room.step(self.now)
        spec = self._rules.spec
        audience = {None: [], **views.audience(step)}
        for viewer, json in views.states(step, audience).items():
            data = from_json(json)["data"]
            unlisted = set(data["actions"]) - _ROOM_ACTIONS - spec.request_models.keys()
            assert not unlisted, f"`view` offers {min(unlisted)!r}, which is not in the spec's requests"
            if spec.waits_for_players and data["round"] == 0:
                assert data["screen"] == "waiting", 'before the first round, the screen must be "waiting"'
            if spec.view:
                _check_fields(spec.view, data)
            current = data["round"], data["screen"]
            for device in audience[viewer]:
                shown = self._on_screen.get(device, current)
                assert shown == current, f"{device} still shows {shown}, not {current}: call table.refresh()"
            if joined in audience[viewer]:
                list(step.game.catch_up(step.table, viewer))
        assert self.stored() == before, "`view` or `catch_up` changed the room"


def _check_fields(model: type[Model], state: dict[str, Any]) -> None:
    own = {name: value for name, value in state.items() if name not in STATE_FIELDS}
    if own or state["screen"] != "waiting":
        try:
            model.model_validate_json(to_json(own), strict=True, by_name=False, extra="forbid")
        except ValidationError as error:
            raise AssertionError(f"a view does not fit `Spec.view`: {error}") from None


def _read_properties(rules: type[Game], json: bytes) -> Properties:
    """A server ignores a property that it does not know. In a test, that is more likely a slip."""
    model = rules.properties_model()
    properties = model.from_wire(json)
    try:
        model.model_validate_json(json, strict=True, by_name=False, extra="forbid")
    except ValidationError as error:
        known = ", ".join(field.alias or name for name, field in model.model_fields.items()) or "none"
        for path in (each["loc"] for each in error.errors() if each["type"] == "extra_forbidden"):
            if path[0] not in (properties.model_extra or ()):
                unknown = ".".join(map(str, path))
                warnings.warn(f"{rules.__name__} has no property {unknown!r}: it has {known}", stacklevel=3)
    return properties


def _attributes(game: Game) -> dict[str, Any]:
    """Private ones too, which pydantic lets a rule set and does not store."""
    declared = {name: value for name, value in vars(game).items() if name in type(game).model_fields}
    return declared | (game.__pydantic_private__ or {})
