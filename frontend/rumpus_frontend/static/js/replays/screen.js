/** The screen that plays one viewer's frames. */
import { fill, find } from "../../kit.js";
import { listGames, loadClient, textsOf } from "../catalog.js";
import { session } from "../net/session.js";
import { show } from "../screens.js";
import { replaysTemplate } from "../templates.js";
import { showControls } from "./controls.js";
import { Playback } from "./playback.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";

/**
 * @param {import("../../client/index.js").Replay} replay
 * @param {{seat: string, time: number, subtitle: string, tools: HTMLElement}} view `tools` go beside the title
 * @param {AbortSignal} signal
 * @returns {Promise<Playback | null>} null if the viewer has moved on meanwhile
 */
export async function showReplayScreen(replay, { seat, time, subtitle, tools }, signal) {
  const game = await findGame(replay.game);
  // A replay may outlive its game, or the game's client. The default page can draw any frames.
  const client = (game && (await loadClient(game))) ?? {};
  if (signal.aborted) return null;

  const title = game ? textsOf(game.game).t(game.title) : replay.game;
  const screen = fill(replaysTemplate("replay"), { title, subtitle });
  screen.classList.toggle("wide", Boolean(client.wide));
  find(screen, ".room-bar").append(tools);
  const stage = new Stage(screen, { replay, seat, mount: client.mount }, signal);
  const playback = new Playback(new Timeline(replay.frames), stage, signal);
  showControls(find(screen, ".replay-controls"), playback, signal);
  // The screen stays in sight while another seat is fetched, and must not run the game again meanwhile.
  signal.addEventListener("abort", () => {
    for (const part of screen.querySelectorAll(":scope > :not(.room-bar)")) {
      part.toggleAttribute("inert", true);
    }
  });
  show(screen, `${subtitle} · ${title}`);
  playback.seek(time);
  return playback;
}

/** @param {string} name */
async function findGame(name) {
  // The list of games needs a login, which the holder of a shared link may not have.
  if (session.signInNeeded) return { game: name, title: name, web: true };
  return (await listGames()).find(({ game }) => game === name);
}
