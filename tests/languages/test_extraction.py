"""Which texts are found in each kind of source."""

import pytest

from rumpus_ops.translating.found import GLUED, Problem, Text
from rumpus_ops.translating.javascript import texts_in_javascript
from rumpus_ops.translating.markup import texts_in_markup
from rumpus_ops.translating.python import texts_in_python


def texts(found):
    return [each.problem if isinstance(each, Problem) else each.text for each in found]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("""t("a {x}", { x: t('b'), y: tn("c", "cs", 2) })""", ["a {x}", "b", ("c", "cs")]),
        ('`${name}\'s ${t("a")} ${on ? `${t("b")}` : t("c")}`', ["a", "b", "c"]),
        ('class A { #x = a?.b ?? texts.t("a"); y = /["]/u.test(t(`b`)) }', ["a", "b"]),
        ('t(\n  // why\n  "Say \\"hi\\"\\u2026",\n)', ['Say "hi"…']),
        ('t(reply); format("a"); // t("b")\n/* t("c") */ "t(\'d\')"; const t = 1; t', []),
        ('t("Dice \\uD83C\\uDFB2")', ["Dice 🎲"]),
        ("t(`Hello ${name}`)", [GLUED]),
        ('t("Hello " + name)', [GLUED]),
        ('t("{a} {b}", { a: f(1), c }); b', ["{a} {b}", "no value is given for {b}"]),
        ('tn("{a}", "{count} {a}", n, { a }); t("{b}", { ...c })', [("{a}", "{count} {a}"), "{b}"]),
        ('`${t("{a}", { a: { b } }) + t("c")} t("d")`', ["{a}", "c"]),
        ('refusal("stale", "Too late.")', ["Too late."]),
    ],
)
def test_javascript(source, expected):
    assert texts(texts_in_javascript(source)) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('Refused("full", "a" if x else "b"); game.Refused("full", message="c")', ["a", "b", "c"]),
        ('Refused("full", Sentence.plural("a", "as", 2, x=Sentence("b " "c")))', [("a", "as"), "b c"]),
        ('Refused("full", "{a}", b=1); Sentence("{c}", **d)', ["{a}", "{c}", "no value is given for {a}"]),
        ('table.send(RoomFailed(message="a"))', ["a"]),
        ('Refused("full", error); Sentence(spec.title); print("a")', []),
        ('Refused("full", f"a {x}"); Refused("full", "a" + x); Sentence("{}".format(x))', [GLUED] * 3),
    ],
)
def test_python(source, expected):
    assert texts(texts_in_python(source)) == expected


MARKUP = [
    ('<p>\n  Signed in  as <b><bdi data-slot="name"></bdi></b>.\n</p>', ["Signed in as {name}."]),
    ('<p><b data-slot="a-b"></b> and <i data-slot="a-b"></i></p>', ["{a_b} and {a_b_}"]),
    ('<label>Name <input placeholder="Ann"></label>', ["Name", "Ann"]),
    (
        '<a title="Go"><svg><use href="#x"/></svg> Leave <small>For good.</small></a>',
        ["Go", "Leave", "For good."],
    ),
    ('<p>Use <code translate="no">--lan</code> &amp; wait&nbsp;here</p>', ["Use {code} & wait\xa0here"]),
    ("<p>One<br>two <!-- aside --> three</p>", ["One{br}two three"]),
    ('<p><b data-slot="score"></b> · 12 <img alt=""></p>', []),
]


@pytest.mark.parametrize(("source", "expected"), MARKUP)
def test_markup(source, expected):
    assert texts(texts_in_markup(f"<template>{source}</template>")) == expected


def test_contexts_and_notes_go_with_their_texts():
    expected = [Text(4, "Watch", "verb", "On a button, so be short."), Text(5, "Next")]
    script = '// Translators: On a button,\n// so be short.\nconst label =\n  tc("verb", "Watch");\nt("Next")'
    page = "<!-- Translators: On a button,\nso be short. -->\n<p>\n"
    page += '<b data-context="verb">Watch</b></p>\n<p>Next</p>'
    assert texts_in_javascript(script) == texts_in_markup(page) == expected
    rules = '# Translators: Be kind.\nraise Refused(\n    "full",\n    "No.",\n)'
    assert texts_in_python(rules) == [Text(2, "No.", None, "Be kind.")]
