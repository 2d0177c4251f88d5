"""Roman numerals, where the words around them say that they are numbers."""

from itertools import pairwise

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import END, GAP, ODD_WORD, Rule
from voicekit.text.languages.en import say
from voicekit.text.languages.en.vocabulary import words

_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
_NUMERAL = rf"(?=[IVXL])(?:XC|XL|L?X{{0,3}})(?:IX|IV|V?I{{0,3}})(?<=[IVXL]){END}"
_AFTER_ONE = words.prepositions | words.after_roman_one


def _value(numeral: str) -> int:
    values = [*(_VALUES[letter] for letter in numeral), 0]
    return sum(-a if a < b else a for a, b in pairwise(values))


def _read(match: Match, context: Context) -> str | None:
    numeral, last, following = match[1], context.last, match["next"]
    ruler = last.istitle() and last.lower() in words.rulers
    labelled = last.lower() in words.roman_labels
    if numeral == "I":  # mostly the pronoun: "the part I like", "tell Henry I called"
        titled = last.istitle() and context.count > 1 and labelled
        is_numeral = titled or following is None or following in _AFTER_ONE
        if not is_numeral or last.islower():
            return None
    if len(numeral) == 1 and match["initial"] and not labelled:
        return None
    if ruler:
        return f"the {say.ordinal(_value(numeral))}{match[2] or ''}"
    named = last.istitle() and context.count > 1 and last.lower() not in words.openers
    unmistakable = len(numeral) > 1 and "L" not in numeral and numeral not in ("XX", "XXX")
    if labelled or (unmistakable and named):
        return say.cardinal(_value(numeral)) + (match[2] or "")
    return None


RULES = (
    Rule(
        Kind.OTHER,
        rf"({_NUMERAL})(['’]s{END})?(?!['’]\p{{L}}|[-./]\p{{L}})"
        rf"(?=(?P<initial>\. \p{{Lu}})|{GAP}(?P<next>\p{{Ll}}+)|)",
        _read,
        at=[ODD_WORD],
        when=lambda c: c.last.lower() in words.roman_labels or c.last.istitle(),
    ),
    Rule(
        Kind.OTHER,
        rf"(?=[IVX]{{2}})(?!IV|VI{END}|XI{END}|XXX?{END}){_NUMERAL}",
        lambda m, c: say.cardinal(_value(m[0])),
        at=[ODD_WORD],
    ),
    Rule(
        Kind.OTHER,
        rf"WW(II?){END}",
        lambda m, c: f"World War {say.cardinal(len(m[1]))}",
        at=["wwi", "wwii"],
    ),
)
