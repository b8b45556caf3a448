"""A name that Rumpus or a game gave is translated wherever it stands, and one that was typed is not."""

import pytest
from playwright.async_api import expect

from rumpus.client import Client
from tests.browser.translated_theme import theme_with

pytestmark = pytest.mark.asyncio(loop_scope="session")

TEXTS = {
    "ru.po": {"Someone": "Кто-то", "Bot {number}": "Бот {number}"},
    "tictactoe/ru.po": {"Easy Bot": "Лёгкий бот"},
}
PEOPLE = [
    ("bot-1", "Bot 1", "Бот 1"),
    ("bot-5f3a", "Easy Bot", "Лёгкий бот"),
    ("erased-5f3a", "Someone", "Кто-то"),
    ("a1", "Bot 1", "Bot 1"),
    ("a2", "Easy Bot", "Easy Bot"),
    ("a3", "Someone", "Someone"),
]
# Each draws a player who has left, and whose name is in the game's view.
DRAWINGS = {
    "tictactoe": """
      const { verdict } = await import("/games/tictactoe/verdict.js");
      const view = { screen: "gameover", players: [], marks: {}, result: { winner: person, reason: "line" } };
      return verdict(view, roomWith(view)).headline;""",
    "impostor": """
      const { nameOf } = await import("/games/impostor/people.js");
      return nameOf(roomWith({ formerNames: { [person.uid]: person.name } }), person.uid);""",
    "minesweeper": """
      await import("/games/minesweeper/game.js");
      const { clone } = await import("/games/minesweeper/templates.js");
      const { showSummary } = await import("/games/minesweeper/summary.js");
      const players = [{ ...person, opened: 1, hits: 1, wrongFlags: 0 }];
      const summary = { seconds: 1, bbbv: 2, bbbvDone: 1, bbbvPerSecond: 1, wrongFlags: 0, players };
      return showSummary(clone("screen"), roomWith({}), { ...summary, hitBy: person.uid });""",
    "default page": """
      const { mountPlainGame } = await import("/static/js/room/plain-game.js");
      const view = { winner: person, names: { [person.uid]: person.name }, $room: { people: [person] } };
      const [room, page] = [roomWith(view), document.createElement("div")];
      mountPlainGame(page, room, { game: "nim", requests: {} });
      room.advance(0, false);
      return [...page.querySelectorAll(".view dd > bdi")].slice(1).map((each) => each.textContent).join();""",
}
SENTENCES = {
    "tictactoe": "{0} wins",
    "impostor": "{0} (left)",
    "minesweeper": "{0} hit a mine.",
    "default page": "{0},{0}",
}


@pytest.fixture(scope="module")
def site(make_module_stack, tmp_path_factory):
    theme = theme_with(tmp_path_factory.mktemp("theme"), TEXTS)
    return make_module_stack(theme=theme, workers=["tictactoe"])


async def test_a_name_in_a_games_view(visit):
    ann = await visit("Ann", locale="ru")
    await ann.uid()
    for game, drawing in DRAWINGS.items():
        script = """async (person) => {
          const { ReplayRoom } = await import("/static/js/replays/replay-room.js");
          const roomWith = (view) => {
            const empty = { round: 1, screen: "play", actions: [], players: [], $room: { people: [] } };
            const frames = [{ at: 0, type: "state", data: { ...empty, ...view } }];
            return new ReplayRoom({ properties: {}, frames }, { seat: "", onError: reportError });
          };
          DRAWING
        }""".replace("DRAWING", drawing)
        shown = [await ann.page.evaluate(script, {"uid": uid, "name": name}) for uid, name, _ in PEOPLE]
        assert shown == [SENTENCES[game].format(name) for *_, name in PEOPLE]


async def test_a_bot_in_the_list_of_slow_games(visit, site):
    ann = await visit("Ann", locale="ru")
    await ann.pick_slow_mode("tictactoe", "3 days a move")
    await ann.button("Add a bot").click()
    await expect(ann.player("Бот 1")).to_be_visible()
    async with Client(site.url, name="Bot 1") as namesake:
        gid = (await namesake.request("newgame", game="tictactoe", properties={"days": 3}))["gid"]
        await namesake.join(gid)
        await ann.open(f"/r/{gid}")
        await ann.in_room()
    await ann.open("/")
    for company in "With Бот 1", "With Bot 1":
        await expect(ann.page.locator(".your-games").get_by_text(company)).to_be_visible()
