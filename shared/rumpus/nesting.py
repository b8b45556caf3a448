"""How deep new input may be. It is later wrapped in frames and results, whose readers stop near 200."""

from typing import Any

from rumpus.messages.sentences import Sentence

DEEPEST = 32
"""The most lists and objects that may lie inside one another, counting the outermost."""

TOO_DEEP = Sentence("Lists and objects may be nested at most {depth} deep.", depth=DEEPEST)


def is_too_deep(parsed: Any) -> bool:
    """Takes what a parser of JSON returned."""
    level = [parsed]
    for _ in range(DEEPEST):
        level = [
            inner
            for outer in level
            if isinstance(outer, list | dict)
            for inner in (outer.values() if isinstance(outer, dict) else outer)
        ]
        if not level:
            return False
    return any(isinstance(each, list | dict) for each in level)
