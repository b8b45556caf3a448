/** The owner's choice of the next game for everyone. */
import { fill, find } from "../../kit.js";
import { listGames, loadClient } from "../catalog.js";
import { withOptions } from "../home/new-game.js";
import { openDialog } from "../screens.js";
import { roomTemplate } from "../templates.js";

/** @param {import("./live-room.js").LiveRoom} room */
export async function chooseNextGame(room) {
  const people = room.state.players.filter(({ uid }) => !room.roster.person(uid)?.bot).length;
  const menu = roomTemplate("next-games");
  const games = await listGames();
  const dialog = openDialog("Change the game", menu);
  for (const game of games) {
    const { min, max } = game.seats;
    let note = game.description;
    if (people > max) note = `${max} play, and the rest watch.`;
    else if (people < min) note = `It needs ${min} players.`;
    const button = fill(roomTemplate("next-game"), { title: game.title, note });
    button.onclick = async () => {
      const client = (await loadClient(game)) ?? {};
      dialog.close();
      if (!room.state.$room.underWay || (await confirmEnding(game.title))) {
        withOptions(game, client, "Take everyone there", async (properties) => {
          const reply = await room.requestAnyRound(
            "room.switch",
            { game: game.game, properties },
            { quiet: true },
          );
          return reply.message;
        });
      }
    };
    menu.append(button);
  }
}

/** @param {string} title */
function confirmEnding(title) {
  const question = fill(roomTemplate("end-round"), { title });
  const dialog = openDialog("End this round?", question);
  find(question, ".danger").onclick = () => dialog.close("end");
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "end")),
  );
}
