// Made by `rumpus types starter-name`. Do not edit.

export interface Options {
  /** The points that win. */
  goal?: number;
}

/** What `view` shows. */
export interface ViewFields {
  scores: { [key: string]: number };
  turn: string;
  pot: number;
  die: number | null;
  clock: number | null;
  winners: string[];
}

/** The view on `waiting`, where the game may send none of its fields. */
export type NoFields = { screen: "waiting" } & { [Name in keyof ViewFields]?: undefined };

/** Once a client has checked that one required field is not `undefined`, it may use them all. */
export type Fields = ViewFields | NoFields;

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
