/** What `LiarsDice.view` adds to `state`, on every screen but `waiting`. */
export interface Fields {
  dice: number[];
  counts: Record<string, number>;
  turn: string | null;
  clock: number | null;
  bids: Claim[];
  showdown: { cups: Record<string, number[]>; found: number; caller: string; loser: string } | null;
}

export interface Claim {
  uid: string;
  count: number;
  face: number;
}
