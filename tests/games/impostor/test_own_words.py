import pytest

LIST = "Our party\n动物，动物2\n\n1、猫、狗\n2、茶、咖啡\n3、狗、猫"


def read(room, device="mia", **data):
    room.send(device, "readwords", **data)
    return room.pushes(device, "wordsread")[-1]


def test_a_preview_shows_each_line_as_it_was_read_and_changes_nothing(party):
    room = party()
    lines = read(room, text=LIST)["lines"]
    assert [(line["number"], line["words"], line["repeats"]) for line in lines] == [
        (1, [], None),
        (2, ["动物", "动物2"], None),
        (4, ["猫", "狗"], None),
        (5, ["茶", "咖啡"], None),
        (6, ["狗", "猫"], 4),
    ]
    assert lines[0]["problem"].startswith("Two words are needed")
    assert room.view("mia")["ownPairs"] == 0


def test_struck_lines_are_left_out_and_the_rest_are_there_after_a_reload(party):
    room = party()
    assert room.refusal("mia", "setwords", text=LIST, struck=[2]).message.startswith("Line 1:")
    room.send("mia", "setwords", text=LIST, struck=[1, 2])
    room.disconnect("mia")
    room.join("mia/again")
    found = read(room, "mia/again")
    assert (found["text"], found["inUse"]) == ("猫, 狗\n茶, 咖啡", True)


def test_a_problem_comes_with_what_translates_it(party):
    room, text = party(), "tea, coffee\ncat, dog, fox"
    line = read(room, text=text)["lines"][1]
    assert line["problem"].startswith("There are 3 words") and "{count}" in line["template"]
    problem = {"message": line["problem"], "template": line["template"], "values": {"count": 3}}
    assert line["values"] == problem["values"]
    assert room.refusal("mia", "setwords", text=text).sentence.values == {"number": 2, "problem": problem}


def test_a_pair_that_looks_like_a_heading_can_be_kept(party):
    room, text = party(), "secret, impostor\ntea, coffee"
    assert [line["heading"] for line in read(room, text=text)["lines"]] == [True, False]
    room.send("mia", "setwords", text=text)
    assert room.view("mia")["ownPairs"] == 1
    room.send("mia", "setwords", text=text, struck=[])
    assert room.view("mia")["ownPairs"] == 2


@pytest.mark.parametrize("device", ["ann", "tv", "mia/tv"])
def test_nobody_but_the_master_is_sent_the_list(party, device):
    room = party()
    room.join("mia/tv", watch=True)
    room.send("mia", "setwords", text="Teapot, Samovar")
    assert "Teapot" in read(room)["text"]
    assert room.refusal(device, "readwords").error == "forbidden"
    assert "Teapot" not in str(room.take(device))


def test_a_preview_is_bounded(party):
    assert "at most 500 pairs" in party().refusal("mia", "readwords", text="a\n" * 1001).message
