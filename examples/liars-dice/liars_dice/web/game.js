/** The client of liar's dice. The server decides everything; this shows it. */
import { fill, find, onClick } from "/static/kit.js";
import { bidForm } from "./bid-form.js";
import { showDice } from "./dice.js";
import { countDown, showSeats } from "./seats.js";
import { template } from "./templates.js";
import { narrate } from "./words.js";
/** @import { Room } from "/static/contract.js" */
/** @import { Fields } from "./fields.js" */

export const icon = new URL("icon.svg", import.meta.url);

/**
 * @param {HTMLElement} element
 * @param {Room<Fields>} room
 */
export function mount(element, room) {
  const page = template("table");
  const showForm = bidForm(find(page, "form"), room);
  let spoken = "";
  element.append(page);
  onClick(page, { call: () => room.request("call"), again: () => room.request("restart") });
  countDown(page, room);

  room.on("change", () => {
    const { state } = room;
    // The screen `waiting` has none of the game's fields.
    if (state.dice === undefined) return;
    const { screen, dice, bids } = state;
    const bid = bids.at(-1);
    const story = narrate(room, state);
    const focused = document.activeElement;
    page.dataset.screen = screen;
    fill(page, { ...story, count: bid?.count ?? "", hasBid: Boolean(bid), playing: dice.length > 0 });
    fill(page, { mayRestart: room.can("restart") });
    showSeats(find(page, ".seats"), room, state);
    showDice(find(page, ".claim .dice"), bid ? [bid.face] : []);
    showDice(find(page, ".cup .dice"), dice);
    showForm(state);
    if (focused?.closest("[hidden]")) find(page, "h2").focus();

    room.setTurn(room.can("bid"));
    const news = `${story.claim} ${story.headline} ${story.detail}`;
    if (news !== spoken) room.announce(news);
    spoken = news;
  });
}
