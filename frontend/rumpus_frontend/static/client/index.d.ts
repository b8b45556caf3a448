/** The client of a Rumpus server. `rumpus types GAME` prints a `Game` for its type parameter. */

export interface ClientOptions {
  /** For a new player. */
  name?: string;
  /** An earlier client's `token`, to be the same player. */
  token?: string;
  /** From the site that runs the server. A function is asked again at each reconnection. */
  jwt?: string | (() => string | Promise<string>);
  /** Where there is no global one, as before Node 22. */
  WebSocket?: any;
}

/** One player on one socket, in one room at a time. It reconnects, logs in and joins again by itself. */
export class Client {
  constructor(url: string | URL, options?: ClientOptions);
  readonly uid: string;
  readonly name: string;
  /** Keep it, and keep it secret, to come back as this player. */
  readonly token: string;
  readonly online: boolean;

  /** Logs in. Rejects with `Refused`, as `disconnected` if the server cannot be reached in 30 s. */
  connect(): Promise<this>;
  close(): void;
  /** Makes a private room, and joins it. Like `search` and `join`, it rejects with `Refused`. */
  create: <G extends GameTypes = AnyGame>(game: string, properties?: G["options"]) => Promise<Room<G>>;
  /** Waits for strangers, and joins their room. */
  search: <G extends GameTypes = AnyGame>(
    game: string,
    properties?: G["options"],
    signal?: AbortSignal,
  ) => Promise<Room<G>>;
  join: <G extends GameTypes = AnyGame>(gid: string, settings?: { watch?: boolean }) => Promise<Room<G>>;
  /** Any request that is not for a room, sent once. It never rejects. */
  request(type: string, data?: object): Promise<Reply>;
  /** `outage` has a sentence for the player, or "" once it is over. `ready` follows each login, and `refused` is the end. */
  on(type: "outage" | "ready" | "refused", handler: (data: any) => void, signal?: AbortSignal): void;
}

export class Refused extends Error {
  /** The protocol's code, or `disconnected`. */
  readonly error: string;
}

/** A store: `useSyncExternalStore(room.subscribe, room.getSnapshot)` in React, and `$room` in Svelte. */
export interface Room<G extends GameTypes = AnyGame> {
  readonly gid: string;
  readonly properties: G["options"];
  /** A new object after each change. */
  readonly state: State & G["fields"];
  /** Aborted once this client is out of the room. */
  readonly closed: AbortSignal;

  getSnapshot: () => State & G["fields"];
  /** Calls `listener` at once, and after each change, until the function that it returns is called. */
  subscribe: (listener: (state: State & G["fields"]) => void) => () => void;
  /** Hears a push, until the function that it returns is called. `join` comes before the whole room is sent again. */
  on: <Type extends keyof AllPushes<G> & string>(
    type: Type,
    handler: (data: AllPushes<G>[Type]) => void,
  ) => () => void;
  can: (action: keyof AllRequests<G> & string) => boolean;
  /** Applied once, however often the socket is lost. It never rejects: after 30 s offline it is the refusal `disconnected`. */
  request: <Type extends keyof AllRequests<G> & string>(
    type: Type,
    ...data: Data<AllRequests<G>[Type]>
  ) => Promise<Reply>;
  leave: () => Promise<Reply>;
}

export interface GameTypes {
  options: object;
  fields: object;
  requests: object;
  pushes: object;
}

export interface AnyGame {
  options: Properties;
  fields: Record<string, any>;
  requests: Record<string, any>;
  pushes: Record<string, any>;
}

type Data<Fields> = {} extends Fields ? [data?: Fields] : [data: Fields];
type AllRequests<G extends GameTypes> = G["requests"] & Omit<RoomRequests, keyof G["requests"]>;
type AllPushes<G extends GameTypes> = G["pushes"] & Omit<RoomPushes, keyof G["pushes"]>;

export interface RoomRequests {
  start: {};
  restart: {};
  chat: { text: string };
  signal: { value: unknown };
  kick: { target: string; ban?: boolean };
  lock: { locked: boolean };
  "room.addbot": { start?: boolean };
  "room.handover": { target: string };
  "room.switch": { game: string; properties?: Properties };
  "room.close": {};
}

export interface RoomPushes {
  join: { game: string; properties: Properties };
  state: State;
  change: State;
  playerjoined: { uid: string; name: string };
  playerleft: { uid: string; reason: string };
  renamed: { uid: string; name: string };
  said: { uid: string; name: string; text: string };
  signalled: { uid: string; value: unknown };
  /** Also after `leave`, and when the room is found gone after a reconnection. */
  roomclosed: { reason: string };
  "room.failed": { message: string };
  /** The party has moved: join `to`. */
  "room.switched": { to: string };
}

export interface State {
  gid: string;
  game: string;
  round: number;
  screen: string;
  actions: string[];
  players: Player[];
  /** The master, or the creator or their successor; null in a matched room. */
  owner: string | null;
  locked: boolean;
  matched: boolean;
  /** True if this connection is a spectator. */
  watching: boolean;
  /** More about the room, under a key that no game's field can have. Version 0.1 sends none. */
  $room?: RoomFacts;
}

export interface RoomFacts {
  /** Members, those who have left, and spectators. As of the last `state`. */
  people: Person[];
  /** Whether a round is being played. */
  underWay: boolean;
  /** The game failed on a timer. Any player may send `restart`. */
  broken?: boolean;
}

export interface Person {
  uid: string;
  name: string;
  /** A number from 1 that stays theirs; null for one who has only watched. */
  seat: number | null;
  bot: boolean;
  watching: boolean;
}

export interface Player {
  uid: string;
  name: string;
  connected: boolean;
}

export type Properties = Record<string, any>;

/** With `result` false, `error` is the protocol's code and `message` a sentence for the player. */
export type Reply = { result: boolean; error?: string; message?: string; [field: string]: any };
