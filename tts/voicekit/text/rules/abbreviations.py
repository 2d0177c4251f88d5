"""Titles and other abbreviations. Their last dot is left for the sentence rules to judge."""

from voicekit.text import evidence
from voicekit.text import word_classes as classes
from voicekit.text.context import Context
from voicekit.text.cursor import Match, behind
from voicekit.text.rules import say, units
from voicekit.text.rules.rule import END, ODD_WORD, Rule
from voicekit.text.vocabulary import DETERMINERS, table, words

TITLES = table(
    "mr=Mister, mrs=Missus, ms=Miz, dr=Doctor, prof=Professor, st=Saint, mt=Mount, ft=Fort, "
    "rev=Reverend, fr=Father, hon=Honorable, gen=General, col=Colonel, maj=Major, capt=Captain, "
    "lt=Lieutenant, sgt=Sergeant, cpl=Corporal, adm=Admiral, cmdr=Commander, gov=Governor, "
    "sen=Senator, rep=Representative, pres=President, supt=Superintendent, messrs=Messers"
)
# These are titles even with no dot: "Dr Lee". The others are also words or names: "Gen Z".
_SURE = ("mr", "mrs", "ms", "dr", "prof", "st", "mt", "capt", "lt", "sgt")
PHRASES = table(
    "etc=et cetera, vs=versus, approx=approximately, jr=Junior, sr=Senior, inc=Incorporated, "
    "ltd=Limited, corp=Corporation, bros=Brothers, dept=department, govt=government, "
    "misc=miscellaneous, appt=appointment, cf=compare, viz=namely, blvd=Boulevard, hwy=Highway, "
    "acct=account, amt=amount, qty=quantity, pkg=package, avg=average, intl=international, "
    "attn=attention, ppl=people, pls=please, thx=thanks"
)
# These are abbreviations only before a number.
NUMBERED = table(
    "no=number, nos=numbers, nr=number, n°=number, p=page, pp=pages, vol=volume, vols=volumes, "
    "fig=figure, ch=chapter, sec=section, art=article, eq=equation, ext=extension, "
    "apt=apartment, ste=suite, rm=room, tel=telephone, est=established, ca=circa, c=circa, "
    "op=opus, ver=version, b=born, d=died"
)
_ALSO_WORDS = words("no art fig sec op est b c d")
_NUMBERED_NOUNS = classes.RECORD_WORDS | classes.CODE_WORDS | classes.LABEL_WORDS | words("item")
_CITING = words("see in under per of at from")
_SAYING = words("said say says answered answer replied or")
LATIN = table("e.g=for example, i.e=that is, a.k.a=also known as, ph.d=P H D")
SLASHED = table(
    "w/o=without, w/=with, n/a=N A, and/or=and or, c/o=care of, i/o=I O, b/c=because, a/c=A C"
)


def _title(match: Match, context: Context) -> str | None:
    word = match[0].lower()
    return TITLES.get(word) if match["dot"] or (word in _SURE and match[0].istitle()) else None


def _numbered(match: Match, context: Context) -> str | None:
    word, following = match[0].lower(), match["next"] or ""
    if len(word) == 1 and not match[0].islower():
        return None
    unmistakable = word in ("pp", "vol", "ext", "apt", "ste", "rm", "n°")
    if word in _ALSO_WORDS and match["gap"]:
        # The dot may end a sentence: "The answer is no. 5 mg is the limit."
        counted = evidence.counts(following) or units.is_unit(following)
        noun = context.after(_NUMBERED_NOUNS)
        bracketed = behind(match)[-1:] == "("
        dated = word == "c" and match["year"]
        cited = context.after(_CITING) or bracketed or dated or (word != "no" and not context.last)
        titled = match[0].istitle() and context.last and not context.after(_SAYING)
        long = bool(match["long"]) and not counted  # no sentence starts with such a number
        if not (
            noun or long or ((cited or titled) and not (counted and not context.after(DETERMINERS)))
        ):
            return None
    return NUMBERED.get(word) if match["dot"] or unmistakable or match[0] == "No" else None


RULES = (
    Rule(
        "word",
        ["no"],
        r"[Nn]o\.(?=:| is | was )",
        "number",
        when=lambda c: c.after(_NUMBERED_NOUNS),
    ),
    Rule("title", TITLES, r"\p{Lu}\p{L}+(?=(?P<dot>\.)|\s\p{Lu})", _title),
    Rule(
        "numbered",
        [*NUMBERED, "n"],
        r"(?:[Nn]°|\p{L}++)(?=(?:(?P<dot>\.)(?P<gap> )?|(?<=\S\S)(?P<gap> ))"
        r"(?:(?<=o\. )[A-Z]+-?)?(?=(?P<year>1\d{3}(?!\d))|(?P<long>\d{4,})|)"
        r"\d[\d.,]* ?(?P<next>\p{L}+)?)",
        _numbered,
    ),
    Rule(
        "phrase",
        PHRASES,
        rf"(?:\p{{L}}\p{{Ll}}+|VS){END}",
        lambda m, c: PHRASES.get(m[0].lower()),
    ),
    Rule("company", ["co"], r"Co(?=\.)", "Company"),
    Rule("versus", "v", r"v(?=\.? \p{Lu})", "versus", when=lambda c: c.last.istitle()),
    Rule(
        "latin",
        ["e", "i", "a", "ph"],
        rf"\p{{L}}+(?:\.\p{{L}})+{END}",
        lambda m, c: LATIN.get(m[0].lower()),
    ),
    Rule(
        "slashed",
        (key.split("/")[0] for key in SLASHED),
        rf"\p{{L}}+/(?:\p{{L}}{{1,2}}{END}|(?= ))",
        lambda m, c: SLASHED.get(m[0].lower()),
    ),
    Rule("dotted", [ODD_WORD], rf"\p{{L}}(?:\.\p{{L}})+{END}", lambda m, c: say.letters(m[0])),
)
