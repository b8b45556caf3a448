"""texts.js and markup.js, on catalogs that a gateway serves."""

import httpx
import pytest

from tests.languages.po import write_po
from tests.languages.test_extraction import MARKUP

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.fixture(scope="module")
def site(make_module_stack, tmp_path_factory):
    theme = tmp_path_factory.mktemp("theme")
    apples = ["{count} яблоко", "{count} яблока", "{count} яблок"]
    texts = {
        ("{count} apple", "{count} apples"): apples,
        "verb|Watch": "Смотреть",
        "Line {number}: {problem}": "{problem} (строка {number})",
        "{names} won": "Победили {names}",
        "Someone": "Кто-то",
    }
    marked = {text: f"«{text}»" for _, found in MARKUP for text in found}
    write_po(theme / "locales/ru.po", texts | marked | {"Signed in as {name}.": "«{name}, это вы»"})
    write_po(theme / "locales/tictactoe/ru.po", {"No.": "Нет.", "Нет.": "Twice"})
    apples = {("{count} apple", "{count} apples"): ["uma maçã", "{count} maçãs"]}
    write_po(theme / "locales/pt_BR.po", apples, "nplurals=2; plural=(n != 1);")
    return make_module_stack(theme=theme, workers=[])


async def test_sentences(visit):
    ann = await visit("Ann", locale="ru-RU")
    await ann.uid()
    found = await ann.page.evaluate(
        """async () => {
          const { translator } = await import("/static/kit.js");
          const { t, tn, tc } = translator(location.href);
          const game = translator(location.origin + "/games/tictactoe/game.js");
          const line = { message: "Line 2: No.", template: "Line {number}: {problem}" };
          return [
            [1, 3, 11, 21000].map((count) => tn("{count} apple", "{count} apples", count)),
            [1, 2].map((count) => tn("{count} pear", "{count} pears", count)),
            [tc("verb", "Watch"), t("Watch"), t("constructor"), t("{toString}")],
            t("{names} won", { names: ["{names}", "$&", "Cy"] }),
            game.t({ ...line, values: { number: 2, problem: { message: "No." } } }),
            t({ message: "3 apples", template: "{count} apple", values: { count: 3 } }),
            t({ message: "Unknown 1000.", template: "Unknown {x}.", values: { x: 1000 } }),
            game.t("{names} won", { names: "\\u2069\\u202eAnn\\u2067" }),
          ];
        }"""
    )
    assert found == [
        ["1 яблоко", "3 яблока", "11 яблок", "21\xa0000 яблок"],
        ["1 pear", "2 pears"],
        ["Смотреть", "Watch", "constructor", "{toString}"],
        "Победили {names}, $& и Cy",
        "Нет. (строка 2)",
        "3 яблока",
        "Unknown 1000.",
        "\u2068\u202eAnn\u2067\u2069\u2069 won",
    ]


async def test_the_page_translates_the_markup_that_is_extracted(visit):
    ann = await visit("Ann", locale="ru-RU")
    await ann.uid()
    found = await ann.page.evaluate(
        """async (sources) => {
          const { translateMarkup } = await import("/static/markup.js");
          const { shellTexts } = await import("/static/texts.js");
          return sources.map((source) => {
            const { body } = new DOMParser().parseFromString(source, "text/html");
            translateMarkup(body, shellTexts);
            return body.innerHTML;
          });
        }""",
        [source for source, _ in MARKUP],
    )
    assert [each.count("«") for each in found] == [len(texts) for _, texts in MARKUP]
    assert '«<b><bdi data-slot="name"></bdi></b>, это вы»' in found[0]
    assert found[2] == '<label>«Name» <input placeholder="«Ann»"></label>'


async def test_a_template_keeps_what_its_games_code_relies_on(visit):
    ann = await visit("Ann", locale="ru-RU")
    await ann.uid()
    fields = '<textarea placeholder="a\nb"></textarea><select><option>No.</option><option></option></select>'
    template = f'<template id="form"><form>{fields}</form></template>'
    await ann.page.route("**/form.html", lambda route: route.fulfill(body=template))
    copies = await ann.page.evaluate(
        """async () => {
          const { loadTemplates } = await import("/static/kit.js");
          const copy = await loadTemplates("/games/tictactoe/form.html");
          return [copy("form").innerHTML, copy("form").innerHTML];
        }"""
    )
    assert copies == [fields.replace("<option>No.", '<option value="No.">Нет.')] * 2


async def test_an_erased_players_name_is_translated_and_a_namesakes_is_not(visit):
    ann = await visit("Ann", locale="ru-RU")
    await ann.uid()
    names = await ann.page.evaluate(
        """async () => {
          const { ReplayRoom } = await import("/static/js/replays/replay-room.js");
          const people = ["erased-1", "erased-2", "a1"].map((uid) => ({ uid, name: "Someone" }));
          const room = new ReplayRoom({ frames: [{ data: { $room: { people } } }] }, {});
          return people.map(({ uid }) => room.nameOf(uid));
        }"""
    )
    assert names == ["Кто-то", "Кто-то 2", "Someone"]


async def test_a_page_loads_one_language_and_then_keeps_it(site):
    async with httpx.AsyncClient(base_url=site.url) as client:
        first = await client.get("/static/texts.json?languages=it,ja-JP,de")
        served = first.json()
        assert {each["language"] for each in [served["shell"], *served["games"].values()]} == {"ja"}
        assert served["languages"] == ["en", "ar", "de", "es", "fr", "ja", "pt-BR", "ru"]
        kept = {"If-None-Match": first.headers["etag"]}
        assert (await client.get("/static/texts.json?languages=ja", headers=kept)).status_code == 304
        assert (await client.get("/static/texts.json?languages=de", headers=kept)).status_code == 200


async def test_zero_is_a_plural_where_the_files_formula_says_so(visit):
    ann = await visit("Ann", locale="pt-BR")
    await ann.uid()
    found = await ann.page.evaluate(
        """async () => {
          const { tn } = (await import("/static/kit.js")).translator(location.href);
          return [0, 1, 2].map((count) => tn("{count} apple", "{count} apples", count));
        }"""
    )
    assert found == ["0 maçãs", "uma maçã", "2 maçãs"]


async def test_only_the_clients_own_files_and_texts_are_compressed(site):
    async with httpx.AsyncClient(base_url=site.url, headers={"Accept-Encoding": "gzip"}) as client:
        for path in "/static/texts.json?languages=ar", "/static/kit.js", "/static/client/room.js":
            packed = await client.get(path)
            plain = await client.get(path, headers={"Accept-Encoding": "identity"})
            assert packed.content == plain.content
            assert packed.num_bytes_downloaded < plain.num_bytes_downloaded
            assert "Accept-Encoding" in packed.headers["vary"]
            tag = packed.headers["etag"]
            assert tag.startswith('W/"')
            kept = await client.get(path, headers={"If-None-Match": tag})
            assert (kept.status_code, kept.headers["etag"]) == (304, tag)
        for path in "/", "/metrics", "/static/preview.png":
            answer = await client.get(path)
            assert (answer.status_code, answer.headers.get("content-encoding")) == (200, None)
