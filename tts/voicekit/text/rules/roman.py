"""Roman numerals, where the words around them say that they are numbers."""

from itertools import pairwise

from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.rules import say
from voicekit.text.rules.rule import END, GAP, ODD_WORD, Rule
from voicekit.text.vocabulary import OPENERS, PREPOSITIONS, words

LABELS = words(
    "chapter part book volume vol act scene section article title war bowl type class phase stage "
    "level grade tier division episode appendix schedule category mark mk table figure vatican "
    "quadrant"
)
RULERS = words(
    "henry edward george william charles james richard john elizabeth mary louis philip francis "
    "frederick napoleon nicholas alexander peter catherine ivan paul pius leo benedict gregory "
    "clement innocent urban ferdinand alfonso wilhelm otto ramesses ramses constantine darius "
    "felipe carlos gustav christian mehmed albert leopold joseph robert david victor emmanuel"
)
_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
_NUMERAL = rf"(?=[IVXL])(?:XC|XL|L?X{{0,3}})(?:IX|IV|V?I{{0,3}})(?<=[IVXL]){END}"
_AFTER_ONE = PREPOSITIONS | words("and or is ended began broke died reigned who")


def _value(numeral: str) -> int:
    values = [*(_VALUES[letter] for letter in numeral), 0]
    return sum(-a if a < b else a for a, b in pairwise(values))


def _read(match: Match, context: Context) -> str | None:
    numeral, last, following = match[1], context.last, match["next"]
    ruler = last.istitle() and last.lower() in RULERS
    labelled = last.lower() in LABELS
    if numeral == "I":  # mostly the pronoun: "the part I like", "tell Henry I called"
        titled = last.istitle() and context.count > 1 and labelled
        if not (titled or following is None or following in _AFTER_ONE) or last.islower():
            return None
    if len(numeral) == 1 and match["initial"] and not labelled:
        return None
    if ruler:
        return f"the {say.ordinal(_value(numeral))}{match[2] or ''}"
    named = last.istitle() and context.count > 1 and last.lower() not in OPENERS
    unmistakable = len(numeral) > 1 and "L" not in numeral and numeral not in ("XX", "XXX")
    if labelled or (unmistakable and named):
        return say.cardinal(_value(numeral)) + (match[2] or "")
    return None


RULES = (
    Rule(
        "roman numeral",
        [ODD_WORD],
        rf"({_NUMERAL})(['’]s{END})?(?!['’]\p{{L}}|[-./]\p{{L}})"
        rf"(?=(?P<initial>\. \p{{Lu}})|{GAP}(?P<next>\p{{Ll}}+)|)",
        _read,
        when=lambda c: c.last.lower() in LABELS or c.last.istitle(),
    ),
    Rule(
        "roman numeral",
        [ODD_WORD],
        rf"(?=[IVX]{{2}})(?!IV|VI{END}|XI{END}|XXX?{END}){_NUMERAL}",
        lambda m, c: say.cardinal(_value(m[0])),
    ),
    Rule(
        "world war",
        ["wwi", "wwii"],
        rf"WW(II?){END}",
        lambda m, c: f"World War {say.cardinal(len(m[1]))}",
    ),
)
