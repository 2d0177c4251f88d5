"""Chinese and Japanese writing, which has no spaces and says more with each sign."""

import re
from collections.abc import Sequence
from itertools import pairwise

# For use inside a pattern's brackets.
HAN = "\u3005\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
KANA = "\u3041-\u3096\u309d\u309e\u30a1-\u30fa\u30fc-\u30fe"
MARKS = "。！？，、；："

# A word between spaces, or else one sign with whatever is attached to it.
WORD = rf"\S[^\s{HAN}{KANA}]*"
# None of these patterns is compiled ahead: that takes milliseconds, and most texts need none.
_JOINT = f"[{HAN}{KANA}{MARKS}][{HAN}{KANA}]"


def spoken_length(text: str) -> int:
    """How long a text takes to say, counted in Latin letters."""
    if text.isascii():
        return len(text)
    return len(text) + 2 * len(re.findall(f"[{HAN}]", text)) + len(re.findall(f"[{KANA}]", text))


def run_together(first: str, second: str) -> bool:
    """Whether two words are written with no space between them."""
    return not first[-1:].isascii() and bool(re.match(_JOINT, first[-1:] + second[:1]))


def may_be_one_word(first: str, second: str) -> bool:
    """Whether a dictionary may read across the two. Japanese words end where their kana do."""
    return run_together(first, second) and bool(re.match(f"[{HAN}]", first[-1]))


def with_spaces(words: Sequence[str]) -> list[str]:
    """Each word, after the space that parts it from the one before, if it takes one."""
    pairs = pairwise(words)
    return [*words[:1], *(word if run_together(last, word) else f" {word}" for last, word in pairs)]
