import { useSyncExternalStore } from "react";
import { createRoot } from "react-dom/client";
import { Client, type Room } from "rumpus-client";
import type { Game } from "./game";

function Table({ room, me }: { room: Room<Game>; me: string }) {
  const { screen, winners, scores, players } = useSyncExternalStore(room.subscribe, room.getSnapshot);
  if (scores === undefined)
    return <button onClick={() => room.request("room.addbot", { start: true })}>Play a bot</button>;
  if (screen === "over") return <h1>{players.find(({ uid }) => winners.includes(uid))?.name} wins</h1>;
  return (
    <>
      <p>You have {scores[me]}</p>
      {room.can("bank") ? <button onClick={() => room.request("bank")}>Bank</button> : null}
      {room.can("roll") && !room.can("bank") ? (
        <button onClick={() => room.request("roll")}>Roll</button>
      ) : null}
    </>
  );
}

async function start() {
  const client = await new Client(new URLSearchParams(location.search).get("server")!, {
    name: "Ann",
  }).connect();
  const room = await client.create<Game>("push-your-luck", { goal: 10 });
  createRoot(document.getElementById("app")!).render(<Table room={room} me={client.uid} />);
}

start();
