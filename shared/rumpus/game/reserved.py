"""The names that a game cannot use. Never add one: some game has it already.

A new shared message takes a dotted name, and a new fact about the room goes into `RoomFacts`.
"""

MESSAGE_TYPES = frozenset(
    {
        *("error", "ping", "login", "games", "setname", "lobby", "search", "cancelsearch", "challenge"),
        *("newgame", "invite", "linkdevice", "stats", "seekers", "matched", "searchended"),
        *("join", "leave", "start", "chat", "signal", "kick", "lock"),
        *("state", "playerjoined", "playerleft", "renamed", "said", "signalled", "roomclosed"),
    }
)

STATE_FIELDS = frozenset(
    {"gid", "game", "round", "screen", "actions", "players", "owner", "locked", "matched", "watching"}
)
