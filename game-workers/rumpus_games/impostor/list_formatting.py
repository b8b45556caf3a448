"""Takes off what a document, a note or a spreadsheet puts around the lines of a list."""

import re
from string import ascii_uppercase

_LABEL = r"(?:\d{1,3}(?:\.\d{1,2})*|[A-Za-z]|[ivx]{2,5}|[IVX]{2,5})"
_BULLET = "|".join(
    [
        rf"(?:[(\[（]{_LABEL}[)\]）]\.?|{_LABEL}\.?[)）])\s*",  # (2) [b] iv)
        r"(?:\d{1,3}(?:\.\d{1,2})*|[a-z]|[ivx]{2,5}|[IVX]{2,5})\.\s+",  # 2. 1.2. b. IV.
        r"\d{1,3}[.．](?=[^\W\d])|\d{1,3}．\s*",  # 2.fig
        r"(?:#\d{1,3}[.:]?|(?i:round |pair )?\d{1,2} ?[-–—:])\s+",  # #2, 2 -, Round 2:
        r"(?:[①-⒛❶-➓]|\d\ufe0f?\u20e3|\[[ xX]?\])\s*",  # ② and tick boxes
        r"[-*+>–—]\s+|[-–—](?=[^\W\d])|o\t",  # Word's second level of bullets is the letter o,
        r"[•◦‣⁃∙·・▪▫■□●○◆◇►▸➢➤→☐☑☒✓✔§\uf000-\uf0ff]\ufe0f?\s*",  # and its others are in a private font.
    ]
)
# Bullets and numbers are taken off only if a word follows, so "✅, ❌" is a pair.
_BULLETS = re.compile(rf"^\s*(?:{_BULLET}){{1,3}}(?=[^\s,;，；、])")
# These may begin a word, as in "7 Up" and "E. coli". They are taken off only if they count the lines.
_COUNTER = re.compile(r"\s*(?:(\d{1,3})[ \t,;、]|([A-Z])\.\s)\s*+(?=.+[\t,;，；、] ?[^\s,;])")
_BRACKETED = re.compile(r"\s*(?:\(([^()]*)\)|\[([^\[\]]*)\])[,;]?\s*")
_RULE_OR_FENCE = re.compile(r"(?=.*---)[-|: ]+|```\w*")
_COLUMN_BAR = re.compile(r"^ ?\||\| ?$| \| ")


def without_formatting(lines: list[str]) -> list[str]:
    """Return the same lines without numbers, bullets or brackets, and with tabs between a table's columns."""
    lines = [_plain_line(line) for line in lines]
    counters = {index: found for index, line in enumerate(lines) if (found := _COUNTER.match(line))}
    labels = [found[1] or found[2] for found in counters.values()]
    numbers = [str(number + 1) for number in range(len(labels))]
    letters = list(ascii_uppercase[: len(labels)])
    if len(labels) > 1 and labels in (numbers, letters):
        for index, found in counters.items():
            lines[index] = lines[index][found.end() :]
    return lines


def _plain_line(line: str) -> str:
    if _RULE_OR_FENCE.fullmatch(line.strip()):
        return ""
    line = _BULLETS.sub("", line)
    if bracketed := _BRACKETED.fullmatch(line):
        line = bracketed[1] or bracketed[2] or ""
    if line.count(".") + line.count("。") == 1:
        line = line.rstrip(" ").removesuffix(".").removesuffix("。")
    return _COLUMN_BAR.sub("\t", line)
