"""What the script that freezes a data folder shares with the tests that open it."""

from pathlib import Path

import httpx

from tests.games.minesweeper.boards import Seen

FROZEN = Path(__file__).with_name("frozen")

API_KEY = "the key of a frozen folder"
JWT_SECRET = "the secret of a frozen folder's accounts"
SETTINGS = {
    "api_key": API_KEY,
    "jwt_secret": JWT_SECRET,
    "rate_limit": 0,
    "move_seconds": 3600,
    "grace_seconds": 3600,
    # The results are as old as the release, and would be deleted after a year.
    "history_days": 100 * 365,
}


def backend(url):
    headers = {"Authorization": f"Bearer {API_KEY}"}
    return httpx.Client(base_url=f"{url}/api", headers=headers, trust_env=False, timeout=30)


def results(api):
    return api.get("/results", params={"limit": 1000}).json().get("results", [])


async def look(player):
    """All that a player is shown of their room, as plain data."""
    # A room has one order, so by this reply every earlier push has come.
    await player.request("signal", gid=player.gid, value=None)
    player.unread.clear()
    view = {"state": await player.join(player.gid)}
    if view["state"]["game"] == "minesweeper":
        await player.next("gameinfo")  # It follows the board.
        board = Seen(player.unread)
        view["opened"] = sorted([x, y, tip] for (x, y), tip in board.opened.items())
        view["flags"] = sorted([x, y, uid] for (x, y), uid in board.flags.items())
    return view
