/** What word impostor adds to `state`. */

import type { Room } from "/static/contract.js";

export type Party = Room<Fields>;

export interface Fields {
  master: { uid: string; name: string; connected: boolean; playing: boolean };
  closesIn: number | null;
  properties: { impostorCount: number; blank: boolean; talkSeconds: number; packs: string[] };
  ownPairs: number;
  word: string | null;
  order: string[];
  impostorCount: number | null;
  voted: string[];
  clock: number | null;
  guesser: string | null;
  result: Result | null;
  scores: Record<string, number>;
  formerNames: Record<string, string>;
}

export interface Result {
  impostors: string[];
  secretWord: string;
  impostorWord: string | null;
  votes: Record<string, string>;
  accused: string | null;
  caught: boolean;
  guess: string | null;
  guessedRight: boolean;
  points: Record<string, number>;
  reason: "votes" | "master" | "impostor_left" | "too_few";
}
