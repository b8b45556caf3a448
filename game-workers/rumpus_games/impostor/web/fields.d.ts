// Made by `rumpus types impostor`. Do not edit.

export interface Options {
  /** A round has fewer if they would be half of the players. */
  impostorCount?: number;
  /** An impostor gets no word and, if caught, one guess at it. */
  blank?: boolean;
  /** A timer for the clues. 0 is none. */
  talkSeconds?: number;
  /** The word packs to deal from. None named means all. */
  packs?: ("animals" | "clothes" | "food" | "home" | "jobs" | "life" | "nature" | "places" | "play" | "sports" | "stories" | "things" | "travel" | "treats")[];
  /** The language of the packs. */
  language?: "en" | "de" | "es" | "fr" | "pt-BR" | "ja" | "ar";
}

export interface Fields {
  master: Master;
  closesIn: number | null;
  properties: OptionsOutput;
  ownPairs: number;
  word: string | null;
  wordLanguage: "en" | "de" | "es" | "fr" | "pt-BR" | "ja" | "ar" | null;
  order: string[];
  impostorCount: number | null;
  voted: string[];
  clock: number | null;
  guesser: string | null;
  votes: { [key: string]: string };
  count: Count | null;
  result: Revealed | null;
  scores: { [key: string]: number };
  formerNames: { [key: string]: string };
}

export interface Requests {
  newround: NewRound;
  setplaying: SetPlaying;
  setoptions: SetOptions;
  setwords: SetWords;
  handover: HandOver;
  readwords: ReadWords;
  reveal: Reveal;
  finish: Finish;
  vote: Vote;
  guess: Guess;
}

export interface Pushes {
  word: Word;
  ballot: Ballot;
  wordsread: WordsRead;
  masterplaying: MasterPlaying;
  masterjoined: MasterJoined;
  masterleft: MasterLeft;
  revealed: Revealed;
}

export interface Game {
  options: Options;
  fields: Fields;
  requests: Requests;
  pushes: Pushes;
}

export interface Master {
  uid: string;
  name: string;
  connected: boolean;
  playing: boolean;
}

export interface OptionsOutput {
  /** A round has fewer if they would be half of the players. */
  impostorCount: number;
  /** An impostor gets no word and, if caught, one guess at it. */
  blank: boolean;
  /** A timer for the clues. 0 is none. */
  talkSeconds: number;
  /** The word packs to deal from. None named means all. */
  packs: ("animals" | "clothes" | "food" | "home" | "jobs" | "life" | "nature" | "places" | "play" | "sports" | "stories" | "things" | "travel" | "treats")[];
  /** The language of the packs. */
  language: "en" | "de" | "es" | "fr" | "pt-BR" | "ja" | "ar";
}

/** Every screen shows the votes one by one, and holds the answer back until no time is `left`. */
export interface Count {
  seconds: number;
  left: number;
}

/** To everyone, before the new `state`. */
export interface Revealed {
  round: number;
  impostors: string[];
  secretWord: string;
  /** Null in blank mode. */
  impostorWord: string | null;
  votes: { [key: string]: string };
  /** Who alone has the most votes. */
  accused: string | null;
  /** Whether the accused is an impostor. */
  caught: boolean;
  guess: string | null;
  guessedRight: boolean;
  /** Won in this round. */
  points: { [key: string]: number };
  /** Won in all rounds. */
  scores: { [key: string]: number };
  /** What ended the vote. */
  reason: "votes" | "master" | "impostor_left" | "too_few";
}

/** The master deals. A round under way is dropped unscored. */
export interface NewRound {
  /** Deal these, in place of a pair from the packs. */
  words?: Words | null;
}

/** The master takes a seat, or only hosts. */
export interface SetPlaying {
  playing: boolean;
}

/** The master changes the options, from the next round on. */
export interface SetOptions {
  properties: OptionsInput;
}

/** The master's own list replaces the packs. */
export interface SetWords {
  /** A pair a line: up to 500 pairs in 10,000 characters. Null goes back to the packs. */
  text: string | null;
  /** The numbers of the lines to leave out. Without it, those that look like headings are left out. */
  struck?: number[] | null;
}

/** The master makes a connected player the master, and becomes a player. */
export interface HandOver {
  target: string;
}

/** The master asks how a list would be read, and is sent `wordsread`. It is offered with `setwords`. */
export interface ReadWords {
  /** Without it, the list that is in use. */
  text?: string | null;
}

/** The master ends the vote, or a caught impostor's chance to guess. */
export interface Reveal {}

/** Between rounds, the master makes the scores final. The next deal starts the scores from 0. */
export interface Finish {}

/** Name the impostor. A vote may be changed until the last one is cast. */
export interface Vote {
  target: string;
}

/** In blank mode, a caught impostor names the secret word. */
export interface Guess {
  word: string;
}

/** To each connection of each player who is dealt in, and again when one joins. */
export interface Word {
  round: number;
  /** Null for an impostor in blank mode. */
  word: string | null;
}

/** To the voter's own connections after `vote`, and again when one joins. */
export interface Ballot {
  target: string;
}

/** To the master's own connections, after `readwords`. */
export interface WordsRead {
  text: string;
  /** Whether this is the list in use, written out afresh. */
  inUse: boolean;
  lines: Line[];
}

/** To the master's connections, when they take or give up a seat. */
export interface MasterPlaying {
  playing: boolean;
}

/** To all players, whenever a connection of the master's joins. It cancels the closing. */
export interface MasterJoined {}

/** To all players, when the master's last connection drops. */
export interface MasterLeft {
  /** Seconds. */
  closesIn: number;
}

export interface Words {
  secret: string;
  impostor: string;
}

export interface OptionsInput {
  /** A round has fewer if they would be half of the players. */
  impostorCount?: number;
  /** An impostor gets no word and, if caught, one guess at it. */
  blank?: boolean;
  /** A timer for the clues. 0 is none. */
  talkSeconds?: number;
  /** The word packs to deal from. None named means all. */
  packs?: ("animals" | "clothes" | "food" | "home" | "jobs" | "life" | "nature" | "places" | "play" | "sports" | "stories" | "things" | "travel" | "treats")[];
  /** The language of the packs. */
  language?: "en" | "de" | "es" | "fr" | "pt-BR" | "ja" | "ar";
}

export interface Line {
  /** From 1, counting blank lines too. */
  number: number;
  /** As it was typed. */
  text: string;
  /** The pair, or nothing if the line has a problem. */
  words: string[];
  /** In English. */
  problem: string | null;
  /** With `values`, it translates `problem`, as it does a refusal's `message`. */
  template: string | null;
  values: { [key: string]: number };
  /** It looks like a heading, so it is left out unless `struck` is given. */
  heading: boolean;
  /** The number of an earlier line with the same pair. */
  repeats: number | null;
}
