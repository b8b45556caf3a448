from pathlib import Path


def test_a_round_stored_by_version_1_plays_on(party):
    """The sample is in round 2, with Cy the impostor, Ann's vote cast, and one of two own pairs used."""
    room = party()
    room.restore((Path(__file__).parent / "room-v1.msgpack").read_bytes())
    state = room.view("ann")
    assert (state["round"], state["word"], state["voted"], state["clock"]) == (2, "Teapot", ["ann"], 120)
    room.vote({"bob": "cy", "cy": "ann"})
    assert (room.result["impostorWord"], room.result["scores"]) == ("Samovar", {"ann": 3, "bob": 1, "cy": 0})
    assert {room.view(uid)["word"] for uid in room.deal(words=None)} == {"猫", "犬"}
