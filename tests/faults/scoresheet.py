"""Each player's record, as far as the bots' frames tell it, beside the scorekeeper's."""

import json
from collections import Counter, defaultdict

from rumpus_ops.up.network import gateway_json


class Scoresheet:
    """Every round of tic-tac-toe ends, if only by someone leaving, so its count is exact.

    A round of another game may be dropped, or end with nobody there to see it, so that count has two bounds.
    """

    def __init__(self, history):
        self._rounds = defaultdict(set)
        """By uid and game, those begun in the player's rooms."""
        self._seen_to_end = defaultdict(set)
        self._winners = {}
        uids, begun, members = {}, defaultdict(set), defaultdict(set)
        for record in history:
            frame = json.loads(record.detail) if record.what == "got" else {"type": None}
            data = frame.get("data", {})
            if frame["type"] == "login" and data["result"]:
                uids[record.connection] = data["uid"]
            elif frame["type"] == "state":
                uid, game, gid = uids[record.connection], data["game"], data["gid"]
                members[gid, game].add(uid)
                begun[gid].update(range(1, data["round"] + 1))
                self._see(uid, game, (gid, data["round"]), data)
        for (gid, game), seated in members.items():
            for uid in seated:
                self._rounds[uid, game].update((gid, number) for number in begun[gid])

    def _see(self, uid, game, round_id, state):
        result, summary = state.get("result") or {}, state.get("summary") or {"players": []}
        if "winner" in result:
            self._winners[round_id] = result["winner"] and result["winner"]["uid"]
        if uid in result.get("points", ()) or any(each["uid"] == uid for each in summary["players"]):
            self._seen_to_end[uid, game].add(round_id)

    def __len__(self):
        return len(self._winners)

    def differences(self, port):
        found = []
        for (uid, game), rounds in self._rounds.items():
            record = gateway_json(port, f"/api/players/{uid}") or {}
            counts = Counter(record.get("games", {}).get(game, {}))
            bounds = {"played": (len(self._seen_to_end[uid, game]), len(rounds))}
            if game == "tictactoe":
                seen = Counter(
                    {uid: "won", None: "drawn"}.get(self._winners[each], "lost")
                    for each in rounds & self._winners.keys()
                )
                unseen = len(rounds) - seen.total()
                bounds = {name: (seen[name], seen[name] + unseen) for name in ("won", "drawn", "lost")}
                bounds["played"] = len(rounds), len(rounds)
            for name, (least, most) in bounds.items():
                if not least <= counts[name] <= most:
                    found.append(f"{uid} has {name} {counts[name]} of {game}, and not {least} to {most}")
        return found
