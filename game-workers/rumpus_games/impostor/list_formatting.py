"""Takes off what a document, a note or a spreadsheet puts around the lines of a list."""

import re
from string import ascii_uppercase

from rumpus_games.impostor.columns import has_separator

_HAN_NUMBER = "[一二三四五六七八九十百〇零壹贰貳叁參肆伍陆陸柒捌玖拾壱弐参]{1,5}"
# What Chinese and Japanese lists count with in place of A, B, C.
_SEQUENCES = [
    "甲乙丙丁戊己庚辛壬癸",
    "アイウエオカキクケコサシスセソ",
    "あいうえおかきくけこさしすせそ",
    "イロハニホヘトチリヌルヲ",
]
_HAN_OR_KANA = f"(?:{_HAN_NUMBER}|[{''.join(_SEQUENCES)}])"
_LABEL = rf"(?:\d{{1,3}}(?:\.\d{{1,2}})*|[A-Za-zＡ-Ｚａ-ｚ]|[ivx]{{2,5}}|[IVX]{{2,5}}|{_HAN_OR_KANA})"
_ABJAD = "أبجدهوزحطي"
_ARABIC_LETTER = f"[{_ABJAD}]ـ?"
_STOP = "[.．、､：]?"
_BULLET = "|".join(
    [
        # (2) [b] iv) 【二】
        rf"(?:[(\[（［【〔〈《] ?{_LABEL} ?[)\]）］】〕〉》]|{_LABEL}\.?[)）]){_STOP}\s*",
        r"(?:\d{1,3}(?:\.\d{1,2})*|[a-z]|[ivx]{2,5}|[IVX]{2,5})\.\s+",  # 2. 1.2. b. IV.
        r"\d{1,3}[.:](?=[^\W\d]|[「『“])",  # 2.fig
        rf"(?![Ａ-Ｚａ-ｚ]．[Ａ-Ｚａ-ｚ]\b){_LABEL}[．。｡：](?!\d+\b)\s*",  # not initials or a decimal
        rf"(?:{_HAN_OR_KANA}|[Ⅰ-ⅻ])[.．:]\s*",  # 二.
        rf"(?:第 ?(?:\d{{1,3}}|{_HAN_NUMBER}) ?[组組对對题題問轮輪]|その\d{{1,3}})[ \t、.．:：]+",  # 第二组
        r"(?:#\d{1,3}[.:]?|(?i:round |pair )?\d{1,2} ?[-–—:])\s+",  # #2, 2 -, Round 2:
        # Arabic lists may leave out the space after a dash, or type a tatweel for the dash.
        rf"(?:\d{{1,3}} ?[-–—ـ]|\(?{_ARABIC_LETTER} ?[-–—)]|ـ+ )\s*(?=[ء-غف-ي])",
        # ② ㈡ and tick boxes
        rf"(?:[①-⒛⓫-⓾❶-➓㈠-㈩㊀-㊉㉑-㉟㊱-㊿㋐-㋾]|\d\ufe0f?\u20e3|\[[ xX]?\]){_STOP}\s*",
        r"[-*+>–—]\s+|[-–—](?=[^\W\d])|o\t",  # Word's second level of bullets is the letter o,
        r"[•◦‣⁃∙·・･※◎▪▫■□●○◆◇►▸➢➤→☐☑☒✓✔§\uf000-\uf0ff]\ufe0f?\s*",  # and its others are in a private font.
    ]
)
# Bullets and numbers are taken off only if a word follows, so "✅, ❌" is a pair.
_BULLETS = re.compile(rf"^\s*(?:{_BULLET}){{1,3}}(?=[^\s,;，；、،؛])")
# These may begin a word, as in "7 Up" and "E. coli". They are taken off only if they count the lines.
_COUNTER = re.compile(
    rf"\s*(?:(\d{{1,3}})[ \t,;，；،؛]|([A-Z{_ABJAD}])ـ?\.\s)\s*+(?=.+[\t,;，；、､،؛] ?[^\s,;])"
)
# "、" follows a line's number, but also stands between words.
# So "一、二" is a pair, and "一、猫、犬" is numbered.
_NUMBER_AND_COMMA = re.compile(rf"^\s*(?:第?{_LABEL}|[Ⅰ-ⅻ]) ?[、､]\s*+")
_NUMBERED_PAIR = re.compile(rf"{_NUMBER_AND_COMMA.pattern}.+[\t,;，；、､] ?[^\s,;，；、､]")
_SPACES = re.compile(r"[^\S\t]+")
_BRACKETED = re.compile(r"\s*(?:\(([^()]*)\)|\[([^\[\]]*)\])[,;]?\s*")
_RULE_OR_FENCE = re.compile(r"(?=.*---)[-|: ]+|```\w*")
_COLUMN_BAR = re.compile(r"^ ?\||\| ?$| \| ")


def without_formatting(lines: list[str]) -> list[str]:
    """Return the same lines without numbers, bullets or brackets, and with tabs between a table's columns."""
    lines = [_plain_spaces(line) for line in lines]
    # Once a list is numbered so, "2、猫" lacks a word, and is not the pair of "2" and "猫".
    if any(_NUMBERED_PAIR.match(line) for line in lines):
        lines = [_NUMBER_AND_COMMA.sub("", line) for line in lines]
    lines = [_plain_line(line) for line in lines]
    counters = {index: found for index, line in enumerate(lines) if (found := _COUNTER.match(line))}
    labels = [found[2] or str(int(found[1])) for found in counters.values()]
    numbers = [str(number + 1) for number in range(len(labels))]
    letters = [list(alphabet[: len(labels)]) for alphabet in (ascii_uppercase, _ABJAD)]
    if len(labels) > 1 and labels in (numbers, *letters):
        for index, found in counters.items():
            lines[index] = lines[index][found.end() :]
    return lines


def _plain_spaces(line: str) -> str:
    # A Japanese keyboard's full-width space stands between the words, if nothing else does.
    if "\u3000" in line.strip() and not has_separator(_NUMBER_AND_COMMA.sub("", line)):
        line = re.sub("\u3000+", "\t", line.strip())
    return _SPACES.sub(" ", line)


def _plain_line(line: str) -> str:
    if _RULE_OR_FENCE.fullmatch(line.strip()):
        return ""
    line = _BULLETS.sub("", line)
    if bracketed := _BRACKETED.fullmatch(line):
        line = bracketed[1] or bracketed[2] or ""
    if line.count(".") + line.count("。") == 1:
        line = line.rstrip(" ").removesuffix(".").removesuffix("。")
    return _COLUMN_BAR.sub("\t", line)
