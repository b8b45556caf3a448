"""What a bot asks for next, given what it knows of its room: a request's type and data, or None."""

import itertools

_names = itertools.count(1)


def tictactoe(follower, chance):
    state = follower.state
    if state["screen"] == "winner" and follower.uid not in state["rematch"]:
        return "restart", {"round": state["round"]}
    if state["turn"] == follower.uid:
        free = [cell for cell, mark in enumerate(state["board"]) if not mark]
        return "move", {"round": state["round"], "cell": chance.choice(free)}
    return None


def minesweeper(follower, chance):
    round_ = follower.state["round"]
    if follower.state["screen"] != "play":
        return "restart", {"round": round_}
    free = [(x, y) for x in range(9) for y in range(9) if (round_, x, y) not in follower.facts]
    if not free:
        return None
    move = {"round": round_, "coordinates": dict(zip("xy", chance.choice(free), strict=True))}
    return ("click", move) if chance.random() < 0.4 else ("check", move | {"checkState": True})


def impostor(follower, chance):
    state, uid = follower.state, follower.uid
    if state["master"]["uid"] == uid:
        if not state["master"]["playing"]:
            return "setplaying", {"playing": True}
        if len(state["players"]) == 3 and (state["screen"] != "play" or chance.random() < 0.2):
            # With no `round`, so that nothing but the engine keeps it from being applied twice.
            name = next(_names)
            return "newround", {"words": {"secret": f"tea {name}", "impostor": f"coffee {name}"}}
    if "vote" in state["actions"] and uid not in state["voted"]:
        others = [other for other in state["order"] if other != uid]
        return "vote", {"round": state["round"], "target": chance.choice(others)}
    return None


def choose(follower, chance):
    if (move := MOVES[follower.state["game"]](follower, chance)) and chance.random() < 0.9:
        return move
    aside = chance.random()
    if aside < 0.1:
        return "chat", {"text": f"line {next(_names)}"}
    # The whole state again, to compare with what the pushes added up to.
    return ("join", {}) if aside < 0.15 else None


MOVES = {"tictactoe": tictactoe, "minesweeper": minesweeper, "impostor": impostor, "hostile": tictactoe}
