"""A reading rule, and an ordered table of them."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence

import regex

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Cursor, Match, Pattern

# Where a rule is tried, besides at a given lower-case word or a given symbol.
DIGIT = "<digit>"
ODD_WORD = "<odd word>"  # one with capitals inside, or with more than a pause after it
ANY_WORD = "<any word>"
ANY_SYMBOL = "<any symbol>"

END = r"(?![\p{L}\p{N}])"
SPACE = r"[ \xa0\u202f\u2009]"
GAP = r"[ \xa0\u202f\u2009\n]"  # a space, or a wrapped line

AFTER_OPENING_QUOTE = r"""(?<=(?<![\w.,!?])["'“„‘«])"""
NEXT_WORD = rf"(?=(?:{GAP}(?P<next>\p{{L}}[\p{{L}}\p{{M}}]*+))?)"
PAUSE = ","
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー"  # scripts with no space between words
LETTER = rf"(?:(?![{UNSPACED}])[\p{{L}}\p{{M}}\u200c\u200d])"

# A word's first letters. In a script without spaces it is only one, so that nothing is waited for.
_HEAD = Pattern(rf"([^\P{{L}}{UNSPACED}]{{1,40}})(?=([^\s,;!?)\"”])?)|([{UNSPACED}])")

# Words, or what was found and its words. A comma or colon at either end is a pause.
RuleResult = str | tuple[Kind, str]
Read = Callable[[Match, Context], RuleResult | None]


class Rule:
    """A pattern, and how to read it. `read` may give None, to leave a match to a later rule.

    It is tried `at` these places. `when` is asked first. That saves waiting for text that the
    context already rules out.
    """

    def __init__(
        self,
        kind: Kind,
        pattern: str,
        read: Read | str,
        *,
        at: Iterable[str] = (DIGIT,),
        when: Callable[[Context], object] | None = None,
    ) -> None:
        self.kind = kind
        self.at = frozenset(at)
        self.pattern = Pattern(pattern)
        self.read: Read = (lambda match, context: read) if isinstance(read, str) else read
        self.when = when


class Table:
    """Rules in order of priority, indexed by where they can start."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = rules
        # Numbers have the most rules, so the first one would wait the longest.
        self._uncompiled = deque(sorted(rules, key=lambda rule: DIGIT not in rule.at))
        self._keys = {key for rule in rules for key in rule.at}
        self._found: dict[tuple[str, ...], list[Rule]] = {}

    def candidates(self, text: Cursor) -> list[Rule]:
        """The rules to try at the cursor."""
        char = text.text[text.at]
        keys: tuple[str, ...]
        if char.isdecimal():
            keys = (DIGIT,)
        elif (head := text.match(_HEAD)) and head[3]:
            keys = (ANY_WORD, "" if char.isalpha() else ANY_SYMBOL)
        elif head:
            word = head[1]
            is_titled = len(word) > 1 and word.istitle()
            plain = not head[2] and (word.islower() or is_titled)
            keys = (ANY_WORD, "" if plain else ODD_WORD, self._known(word.lower()))
        else:
            keys = (ANY_SYMBOL, self._known(char))
        if keys not in self._found:
            self._found[keys] = [rule for rule in self.rules if not rule.at.isdisjoint(keys)]
        return self._found[keys]

    def compile_one(self) -> bool:
        """Compile a rule before it is needed, which takes milliseconds. False if none is left."""
        try:
            pattern = self._uncompiled.popleft().pattern
        except IndexError:
            return False
        return bool(pattern.whole and pattern.probe)

    def _known(self, key: str) -> str:
        return key if key in self._keys else ""


def as_written(match: Match, context: Context) -> str:
    """A `read` function that leaves the match as it is."""
    return match[0]


UNSPACED_RUN = Rule(Kind.WORD, rf"(?:(?!\d)[{UNSPACED}]){{1,20}}", as_written, at=[ANY_WORD])


def either(options: Iterable[str]) -> str:
    """A pattern for any of these plain words, the longest first."""
    return "(?:" + "|".join(sorted(options, key=lambda word: (-len(word), word))) + ")"


def any_of(options: Iterable[str]) -> str:
    """Like `either`, for words that may have signs in them."""
    return either(map(regex.escape, options))


def starts_of(options: Iterable[str]) -> set[str]:
    """Where a rule for these words must be tried: at their first letters, or their first sign."""
    return {regex.findall(r"\p{L}+|.", option)[0].lower() for option in options}
