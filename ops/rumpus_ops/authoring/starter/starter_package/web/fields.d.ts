// Made by `rumpus types starter-name`. Do not edit.

export interface Options {
  /** The points that win. */
  goal?: number;
}

/** What `view` shows. */
export interface Fields {
  scores: { [key: string]: number };
  turn: string;
  pot: number;
  die: number | null;
}

export interface Requests {
  roll: Roll;
  bank: Bank;
}

export interface Pushes {}

export interface Game {
  options: Options;
  fields: Fields;
  requests: Requests;
  pushes: Pushes;
}

/** Add a die to the pot. A one empties it, and ends your turn. */
export interface Roll {}

/** Keep the pot, and end your turn. */
export interface Bank {}
