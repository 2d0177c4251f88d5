"""Titles and other abbreviations. Their last dot is left for the sentence rules to judge."""

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match, behind
from voicekit.text.engine.rule import END, ODD_WORD, Rule
from voicekit.text.languages.en import evidence, say, units
from voicekit.text.languages.en.vocabulary import tables, words

_NUMBERED_NOUNS = words.record | words.code | words.labels | {"item"}


def _title(match: Match, context: Context) -> str | None:
    word = match[0].lower()
    return (
        tables.titles.get(word)
        if match["dot"] or (word in words.sure_titles and match[0].istitle())
        else None
    )


def _numbered(match: Match, context: Context) -> str | None:
    word, following = match[0].lower(), match["next"] or ""
    if len(word) == 1 and not match[0].islower():
        return None
    unmistakable = word in ("pp", "vol", "ext", "apt", "ste", "rm", "n°")
    if word in words.numbered_lookalikes and match["gap"]:
        # The dot may end a sentence: "The answer is no. 5 mg is the limit."
        counted = evidence.counts(following) or units.is_unit(following)
        noun = context.after(_NUMBERED_NOUNS)
        bracketed = behind(match)[-1:] == "("
        dated = word == "c" and match["year"]
        opens = word != "no" and not context.last
        cited = context.after(words.citing) or bracketed or dated or opens
        titled = match[0].istitle() and context.last and not context.after(words.saying)
        long = bool(match["long"]) and not counted  # no sentence starts with such a number
        is_amount = counted and not context.after(words.determiners)
        is_reference = (cited or titled) and not is_amount
        if not (noun or long or is_reference):
            return None
    return tables.numbered.get(word) if match["dot"] or unmistakable or match[0] == "No" else None


RULES = (
    Rule(  # with its dot, since a noun or an amount follows; "Est. 1990" is established
        Kind.OTHER,
        r"[Ee]st\.(?= (?:\p{L}|[~$€£]|(?!(?:1\d|20)\d\d(?!\d))\d))",
        "estimated",
        at=["est"],
        when=lambda c: c.kind is not Kind.TIME,
    ),
    Rule(
        Kind.WORD,
        r"[Nn]o\.(?=:| is | was )",
        "number",
        at=["no"],
        when=lambda c: c.after(_NUMBERED_NOUNS),
    ),
    Rule(Kind.OTHER, r"\p{Lu}\p{L}+(?=(?P<dot>\.)|\s\p{Lu})", _title, at=tables.titles),
    Rule(
        Kind.NUMBERED,
        r"(?:[Nn]°|\p{L}++)(?=(?:(?P<dot>\.)(?P<gap> )?|(?<=\S\S)(?P<gap> ))"
        r"(?:(?<=o\. )[A-Z]+-?)?(?=(?P<year>1\d{3}(?!\d))|(?P<long>\d{4,})|)"
        r"\d[\d.,]* ?(?P<next>\p{L}+)?)",
        _numbered,
        at=[*tables.numbered, "n"],
    ),
    Rule(
        Kind.OTHER,
        rf"(?:\p{{L}}\p{{Ll}}+|VS){END}",
        lambda m, c: tables.phrases.get(m[0].lower()),
        at=tables.phrases,
    ),
    Rule(Kind.OTHER, r"Co(?=\.)", "Company", at=["co"]),
    Rule(Kind.OTHER, r"v(?=\.? \p{Lu})", "versus", at="v", when=lambda c: c.last.istitle()),
    Rule(
        Kind.OTHER,
        rf"\p{{L}}+(?:\.\p{{L}})+{END}",
        lambda m, c: tables.latin.get(m[0].lower()),
        at=["e", "i", "a", "ph"],
    ),
    Rule(
        Kind.OTHER,
        rf"\p{{L}}+/(?:\p{{L}}{{1,2}}{END}|(?= ))",
        lambda m, c: tables.slashed.get(m[0].lower()),
        at=(key.split("/")[0] for key in tables.slashed),
    ),
    Rule(Kind.OTHER, rf"\p{{L}}(?:\.\p{{L}})+{END}", lambda m, c: say.letters(m[0]), at=[ODD_WORD]),
)
