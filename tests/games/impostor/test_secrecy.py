import json

import pytest

from rumpus_games.impostor.deal import Deal

PLAYERS = ("ann", "bob", "cy", "di", "ed")


def frames_when(impostors, party, monkeypatch, blank):
    """Play the same evening up to the last vote, and return every device's frames with its word masked."""

    def rigged(*arguments):
        return fair(*arguments).model_copy(update={"impostors": impostors})

    fair = Deal.at_random
    room = party(PLAYERS, impostorCount=2, blank=blank, talkSeconds=60)
    with monkeypatch.context() as patch:
        patch.setattr(Deal, "at_random", rigged)
        room.deal()
    room.vote({"ann": "bob", "bob": "ed", "cy": "ann"})
    room.join("ann/tablet", "late", "mia/phone")
    room.join("bob/tv", watch=True)
    room.wait(60)
    room.disconnect("cy")
    room.join("cy")
    room.send("ed", "leave")
    for uid in PLAYERS[:4]:
        assert room.refusal(uid, "guess", word="Teapot").error == "illegal"
    seen = {}
    for device, frames in room.frames.items():
        uid, text = device.removesuffix("/tablet"), json.dumps(frames)
        word = (None if blank else "Samovar") if uid in impostors else "Teapot"
        seen[device] = text.replace(f'"word": {json.dumps(word)}', "OWN") if uid in PLAYERS else text
    return seen


@pytest.mark.parametrize("blank", [False, True])
def test_nothing_but_a_players_own_word_depends_on_who_the_impostors_are(party, monkeypatch, blank):
    first, *others = (
        frames_when(impostors, party, monkeypatch, blank)
        for impostors in (["ann", "bob"], ["cy", "di"], ["ed", "ann"])
    )
    assert others == [first, first]
    assert len(first) == 11
    assert not [device for device, text in first.items() if "Teapot" in text or "Samovar" in text]
