/** The client of a Rumpus server. `rumpus types GAME` prints a `Game` for its type parameter. */

export interface ClientOptions {
  /** For a new player. */
  name?: string;
  /** An earlier client's `token`, to be the same player. */
  token?: string;
  /**
   * From the site that runs the server. A function is asked again at each reconnection. If it fails the first
   * time, `connect` rejects as `unauthorized`, with the error as `cause`. Later it is asked until it works.
   * If it throws or its JWT is refused, a seated player logs in by `token`, to finish the round.
   */
  jwt?: string | (() => string | Promise<string>);
  /** Logs in on each new socket, in place of `name`, `token` and `jwt`. It may fail as `jwt` may. */
  login?: Login;
  /** Where there is no global one, as before Node 22. */
  WebSocket?: any;
}

/** `attempt` sends `login` with this data. Try as many ways as you like, and return the last reply. */
export type Login = (attempt: (data: object) => Promise<Reply>) => Promise<Reply>;

export interface JoinSettings<G extends GameTypes = AnyGame> {
  /** Be a spectator. */
  watch?: boolean;
  /** If this spectator was waiting for a seat, as before a reload, they wait here now. A television leaves it out. */
  waiting?: boolean;
  /** Aborting it calls off the join, or later steps out of the room as a closed tab would: the seat is held. */
  signal?: AbortSignal;
  /**
   * Runs once the first `state` is known, before `join` resolves. The handlers that it adds then hear `join`,
   * `state` and every push since. If it throws, `join` rejects with its error.
   */
  setup?: (room: Room<G>, joinReply: Reply) => void | Promise<void>;
}

export interface SearchSettings {
  /** Aborting it gives up the search. */
  signal?: AbortSignal;
  /** Is called when the server has taken the search, and again after each reconnection. */
  onQueued?: (reply: { elsewhere: boolean }) => void;
}

/**
 * One player on one socket, in one room at a time. It reconnects, logs in and joins again by itself.
 * Its methods may be called in any order. A call that a later one overtakes rejects with `Refused`.
 */
export class Client {
  constructor(url: string | URL, options?: ClientOptions);
  readonly uid: string;
  readonly name: string;
  /** Keep it, and keep it secret, to come back as this player. */
  readonly token: string;
  readonly online: boolean;
  /** The refusal whose `message` the last `outage` event had, to translate it by. It is null once that is over. */
  readonly outage: Reply | null;
  /** Whether the sign-in had expired at the last login. The player may then only finish their round. */
  readonly expired: boolean;

  /** Logs in. Rejects with `Refused`, as `disconnected` after `timeout` milliseconds, which is 30 s unless given. */
  connect(settings?: { timeout?: number }): Promise<this>;
  /** Ends the room, the search and the socket. `connect` starts again, as the same player. */
  close(): void;
  /** Finds out now whether the socket is alive, as is wise when a page has been hidden. */
  checkConnection(): void;
  /** Replaces the socket, and so logs in again. The room and the search go on. After `close` or `refused`, use `connect`. */
  reconnect(): void;

  /** Makes a private room, and joins it. Like `search` and `join`, it rejects with `Refused`. */
  create: <G extends GameTypes = AnyGame>(game: string, properties?: G["options"]) => Promise<Room<G>>;
  /** Waits for strangers, and joins their room. It replaces any earlier search. */
  search: <G extends GameTypes = AnyGame>(
    game: string,
    properties?: G["options"],
    signal?: AbortSignal,
  ) => Promise<Room<G>>;
  /** Searches as `search` does, but resolves to the room's code, which must be joined within 15 s. */
  findMatch: (game: string, properties?: object, settings?: SearchSettings) => Promise<string>;
  /** Joins a room, and steps out of any other, where the seat is held. A refusal leaves that other room open. */
  join: <G extends GameTypes = AnyGame>(gid: string, settings?: JoinSettings<G>) => Promise<Room<G>>;

  /**
   * The replay of the round whose result has this id. Like the next three, it goes over HTTP with `token` as the
   * bearer, needs no `connect`, and rejects with `Refused`.
   */
  fetchReplay: (id: string, settings?: ReplaySettings) => Promise<Replay>;
  /** The round under way in a slow room, from this player's own seat. */
  fetchRoundSoFar: (gid: string, settings?: { signal?: AbortSignal }) => Promise<Replay>;
  /** Lets others watch a round that this player was in: `url` is the page, and `link` is for `fetchReplay`. */
  shareReplay: (id: string) => Promise<{ link: string; url: string }>;
  /** Revokes this player's link. */
  unshareReplay: (id: string) => Promise<void>;

  /** Any request that is not for a room, sent once. Like the next two, it never rejects. */
  request(type: "player.rooms"): Promise<Reply & { rooms?: YourRoom[] }>;
  request(type: string, data?: object): Promise<Reply>;
  /** Sends it again after a lost socket, as the same player, for up to 30 s. It must do no harm twice. */
  requestAtLeastOnce(type: string, data?: object): Promise<Reply>;
  /** Sends it again after a lost socket or a temporary refusal, until `signal` is aborted or the client closed. */
  requestUntilServed(type: string, data?: object, signal?: AbortSignal): Promise<Reply>;

  /**
   * Hears an event, until the function that it returns is called or `signal` is aborted. `outage` has a sentence
   * for the player, or "" once it is over. `ready` follows each login. `refused` follows a login that failed for
   * good, and the client then stays offline until `connect` is called. `unauthorized` follows any other request
   * that is refused because the sign-in has expired.
   */
  on(
    type: "outage" | "ready" | "refused" | "unauthorized",
    handler: (data: any) => void,
    signal?: AbortSignal,
  ): () => void;
  /** Hears a push that is not a room's, such as `stats`. It is ended as `on` is. */
  onPush<Type extends keyof PlayerPushes>(
    type: Type,
    handler: (data: PlayerPushes[Type]) => void,
    signal?: AbortSignal,
  ): () => void;
  onPush(type: string, handler: (data: any) => void, signal?: AbortSignal): () => void;
  /** Runs `task` now if the client is online, and after each later login, until `signal` is aborted. */
  whenReady(task: () => void, signal: AbortSignal): void;
}

export interface ReplaySettings {
  /** The uid whose frames you want. Without it, they are a spectator's. */
  seat?: string;
  /** The secret of a link that a player has shared. */
  link?: string;
  /** Aborting it rejects the call as `stale`. */
  signal?: AbortSignal;
}

/** What one viewer was sent in a round. */
export interface Replay {
  game: string;
  properties: Properties;
  /** As in the public records. */
  players: { uid: string | null; name: string; [field: string]: any }[];
  /** In seconds since 1970. A round so far has not `ended`. */
  started: number;
  ended: number | null;
  /** The uids that this caller may give as `seat`. */
  seats: string[];
  /** Whether this caller may use `shareReplay`. */
  canShare: boolean;
  /** Pushes, with no `gid`. The first is a `state`, and `at` is in seconds from the round's start. */
  frames: { at: number; type: string; data: any }[];
}

export interface PlayerPushes {
  /** A slow room has begun to wait for you. It need not be the room that the client is in. */
  "player.turn": { gid: string; game: string };
  /** It follows `lobby` with `watch: true`, and each change. */
  "lobby.tables": { tables: OpenTable[] };
}

/** One of your slow rooms that is waiting or under way. */
export interface YourRoom {
  gid: string;
  game: string;
  yourTurn: boolean;
  /** Those of the other players, up to 20. */
  names: string[];
  /** The indexes in `names` that are bots', if any are. */
  bots?: number[];
}

/** A room that its owner has listed, and that has a free seat. */
export interface OpenTable {
  gid: string;
  game: string;
  properties: Properties;
  /** The owner's name. */
  owner: string;
  seats: { taken: number; max: number };
  slow: boolean;
}

export class Refused extends Error {
  /** The protocol's code, or `disconnected`. */
  readonly error: string;
  /** The key of the message's translation, with `{placeholders}`. Without it, `message` is its own key. */
  readonly template?: string;
  /** What fills the placeholders: texts, numbers, and sentences with a `message` of their own. */
  readonly values?: Record<string, any>;
  /** Why a round that this player may watch has no replay, such as `too_large` or `expired`. */
  readonly reason?: string;
}

/** A store: `useSyncExternalStore(room.subscribe, room.getSnapshot)` in React, and `$room` in Svelte. */
export interface Room<G extends GameTypes = AnyGame> {
  readonly gid: string;
  readonly properties: G["options"];
  /** A new object after each change. */
  readonly state: State & G["fields"];
  /** How many players have a seat. In a crowd, that may be more than `state.players` lists. */
  readonly count: number;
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
  /** Has the whole room sent again. With `watch`, it takes a seat or turns to watching. A refusal changes nothing. */
  rejoin: (settings?: { watch?: boolean }) => Promise<Reply>;
  /** Gives up the seat. Once the room is `closed`, it sends nothing. */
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
  /** Takes back a `restart` that is waiting for the others. */
  "room.withdraw": {};
  /** The owner moves someone between the seats and the spectators. */
  "room.seat": { target: string; seated: boolean };
  /** With no `properties`, the party has the options that it last had in that game. */
  "room.switch": { game: string; properties?: Properties };
  "room.close": {};
  /** The owner shows the room among the open tables, or stops. */
  "room.list": { listed: boolean };
  /** A player whose page is hidden is notified of their turn, although they are connected. */
  "room.hidden": { hidden: boolean };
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
  /** It also follows `leave`, and a reconnection after which `join` met with a `refusal`. */
  roomclosed: { reason: string; banned?: boolean; refusal?: Reply };
  "room.person": { person: Person };
  "room.facts": { restarts: string[]; holds: Record<string, number>; freeSeat: boolean };
  "room.failed": { message: string; template?: string; values?: Record<string, any> };
  /** The party has moved: join `to`. */
  "room.switched": { to: string };
  /** Every push but `roomclosed` is also heard under this name. */
  "*": { type: string; data: any };
}

export interface State {
  gid: string;
  game: string;
  round: number;
  screen: string;
  actions: string[];
  /** In a crowd, a player who is not the owner finds only themself here. */
  players: Player[];
  /** The master, or the creator or their successor; null in a matched room. */
  owner: string | null;
  locked: boolean;
  matched: boolean;
  /** True if this connection is a spectator. The owner can change that, with `room.seat`. */
  watching: boolean;
  /** More about the room, under a key that no game's field can have. */
  $room: RoomFacts;
}

export interface RoomFacts {
  /** Members, those who have left, and spectators. The client keeps it current between two `state`s. */
  people: Person[];
  /**
   * How many players have a seat. Only a game with `crowd=True` has it. There a player who is not the owner finds
   * only themself in `people`, `wins`, `restarts` and `holds`.
   */
  count?: number;
  /** Whether a round is being played. */
  underWay: boolean;
  /** The game failed on a timer. Any player may send `restart`. */
  broken?: boolean;
  /** Whether the ranks of a round here change ratings. */
  rated?: boolean;
  /** Whether seats are held while their players are away, however long that is. */
  slow?: boolean;
  /** Whether strangers find the room in `lobby.tables`, whenever it has a free seat. */
  listed?: boolean;
  /** The name of the game's mode whose options the room has. */
  mode?: string;
  /** The rounds that each uid has won, over rematches among the same players. */
  wins?: Record<string, number>;
  /**
   * The round's result, once it has ended: its id in the records, the leaderboards that its scores count for,
   * and whether it was recorded for a replay.
   */
  result?: { id: string; boards: string[]; replay?: boolean };
  /** The uids of those whose `restart` is waiting for the others. Like the next two, the client keeps it current. */
  restarts?: string[];
  /** The seconds for which each absent player's seat was still held when the server last told of it, by uid. */
  holds?: Record<string, number>;
  /** Whether a spectator could take a seat now, with `rejoin({watch: false})`. */
  freeSeat?: boolean;
  /** The absent owner, who gets the room back from a stand-in on returning. */
  rightfulOwner?: string;
  /** The owner has given up their seat, and is in charge from among the spectators. */
  ownerWatches?: boolean;
  /** The other games whose options the party still has. */
  earlierGames?: string[];
}

export interface Person {
  uid: string;
  name: string;
  /** A number from 1 that stays theirs; null for one who has only watched. */
  seat: number | null;
  bot: boolean;
  watching: boolean;
  /** They wanted to play and have no seat. They get one in the party's next game that has room. */
  wantsSeat?: boolean;
}

export interface Player {
  uid: string;
  name: string;
  connected: boolean;
}

export type Properties = Record<string, any>;

/** With `result` false, `error` is the protocol's code and `message` a sentence for the player, as in `Refused`. */
export type Reply = {
  result: boolean;
  error?: string;
  message?: string;
  template?: string;
  values?: Record<string, any>;
  [field: string]: any;
};
