"""A name that the server makes up is in its player's language, and is valid whatever a translator wrote."""

import httpx
import pytest

from rumpus.names import ANIMALS, ENGLISH, MOODS, PATTERN, NameParts, friendly_name
from rumpus_gateway.limits.blocked_words import BlockedWords
from rumpus_gateway.made_up_names import Namer
from tests.studio.signing import MEMBERS_ONLY, login, token

KEY = "the key of the backend"
CATALOGS = {"it": ("allegra", "Lontra", "{animal} {mood}"), "nl": ("Blije", "Das", "{mood} {animal}")}


@pytest.fixture(scope="module")
def stack(make_module_stack, tmp_path_factory):
    theme = tmp_path_factory.mktemp("theme")
    (theme / "locales").mkdir()
    for language, texts in CATALOGS.items():
        pairs = zip((MOODS, ANIMALS, PATTERN), texts, strict=True)
        entries = "\n".join(f'msgid "{english}"\nmsgstr "{text}"\n' for english, text in pairs)
        (theme / "locales" / f"{language}.po").write_text(entries)
    (words := theme / "blocked.txt").write_text("rude")
    settings = MEMBERS_ONLY | {"guests": True, "api_key": KEY, "blocked_words": words}
    return make_module_stack(workers=["tictactoe"], theme=theme, languages="nl,it,en", **settings)


@pytest.mark.parametrize("language", ["it", "it-CH", "IT_it"])
async def test_a_new_guest_is_named_in_their_language_and_keeps_the_name(stack, language):
    first = await login(stack, language=language)
    again = await login(stack, token=first["token"], language="nl")
    assert first["name"] == again["name"] == "Lontra allegra"


@pytest.mark.parametrize("language", [None, "", "xx", "de", "../it", "x" * 1000, 7, ["it"], {}])
async def test_any_other_language_stands_for_the_first_on_offer(stack, language):
    assert (await login(stack, language=language))["name"] == "Blije Das"


async def test_a_blocked_name_is_replaced_in_the_players_language(stack):
    assert (await login(stack, jwt=token(sub="rude", name="Rude"), language="it"))["name"] == "Lontra allegra"


async def test_an_account_keeps_its_first_made_up_name_until_its_site_gives_one(stack):
    for language in "it", "nl", None:
        reply = await login(stack, jwt=token(sub="nameless", name=None), language=language)
        assert reply["name"] == "Lontra allegra"
    assert (await login(stack, jwt=token(sub="nameless", name="Nemo"), language="it"))["name"] == "Nemo"


async def test_an_invitee_is_named_in_the_first_language(stack):
    headers = {"Authorization": f"Bearer {KEY}"}
    async with httpx.AsyncClient(base_url=stack.gateways[0].url, headers=headers) as api:
        asked = {"game": "tictactoe", "players": [{"account": "a"}, {"account": "b", "name": "Bo"}]}
        gid = (await api.post("/api/rooms", json=asked)).json()["gid"]
        room = (await api.get(f"/api/rooms/{gid}")).json()
    assert {each["name"] for each in room["players"]} == {"Blije Das", "Bo"}


def test_a_seed_gives_the_english_name_that_earlier_releases_gave():
    seeds, names = ["ann", "bob", "0123456789abcdef"], ["Nimble Badger", "Sunny Newt", "Breezy Lynx"]
    assert list(map(friendly_name, seeds)) == names
    assert list(map(Namer(ENGLISH, BlockedWords([])).make_up, seeds)) == names


@pytest.mark.parametrize("moods", ["", " , ,", "x" * 30, "a\x07", "\u202ea", "rude", "a@b"])
def test_english_stands_in_for_a_translation_that_gives_no_valid_name(moods):
    namer = Namer(NameParts.read(moods, "Das", "{mood} {animal}"), BlockedWords(["rude"]))
    assert namer.make_up("ann") == "Nimble Badger"


def test_a_bad_word_costs_only_itself_and_any_scripts_comma_separates():
    namer = Namer(
        NameParts.read("rude、元気な，陽気な", "ネコ، イヌ", "{mood}{animal}"), BlockedWords(["rude*"])
    )
    names = {namer.make_up(str(seed)) for seed in range(50)}
    assert names == {"元気なネコ", "元気なイヌ", "陽気なネコ", "陽気なイヌ"}
