import type { Readable } from "svelte/store";
import type { Room } from "rumpus-client";
import type { Game } from "./game";

export function mistakes(room: Room<Game>): Readable<{ pot?: number }> {
  // @ts-expect-error There is no such request.
  room.request("rol");
  // @ts-expect-error It needs its text.
  room.request("chat");
  // @ts-expect-error The pot is a number.
  room.state.pot?.trim();
  // @ts-expect-error There is no pot on `waiting`.
  room.state.pot.toFixed();
  return room;
}
