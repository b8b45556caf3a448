// Made by `rumpus types liarsdice`. Do not edit.

export interface Options {
  /** For each player. Fewer make a shorter game. */
  dice?: number;
}

export interface ViewFields {
  dice: number[];
  counts: { [key: string]: number };
  turn: string | null;
  clock: number | null;
  bids: Claim[];
  showdown: Showdown | null;
  winner: string | null;
}

/** The view on `waiting`, where the game may send none of its fields. */
export type NoFields = { screen: "waiting" } & { [Name in keyof ViewFields]?: undefined };

/** Once a client has checked that one required field is not `undefined`, it may use them all. */
export type Fields = ViewFields | NoFields;

export interface Requests {
  bid: Bid;
  call: Call;
}

export interface Pushes {}

export interface Game {
  options: Options;
  fields: Fields;
  requests: Requests;
  pushes: Pushes;
}

export interface Claim {
  uid: string;
  count: number;
  face: number;
}

export interface Showdown {
  cups: { [key: string]: number[] };
  found: number;
  caller: string;
  loser: string;
}

/** Claim that the table holds at least this many dice of this face. Ones are wild. */
export interface Bid {
  count: number;
  face: number;
}

/** Call the last bid a lie. */
export interface Call {}
