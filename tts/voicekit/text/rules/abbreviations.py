"""Titles and other abbreviations. Their last dot is left for the sentence rules to judge."""

from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.rules import say
from voicekit.text.rules.rule import END, ODD_WORD, Rule
from voicekit.text.vocabulary import table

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
    "misc=miscellaneous, appt=appointment, cf=compare, viz=namely, blvd=Boulevard"
)
# These are abbreviations only before a number.
NUMBERED = table(
    "no=number, nos=numbers, nr=number, n°=number, p=page, pp=pages, vol=volume, vols=volumes, "
    "fig=figure, ch=chapter, sec=section, art=article, eq=equation, ext=extension, "
    "apt=apartment, ste=suite, rm=room, tel=telephone, est=established, ca=circa, c=circa, "
    "op=opus, ver=version, b=born, d=died"
)
LATIN = table("e.g=for example, i.e=that is, a.k.a=also known as, ph.d=P H D")
SLASHED = table("w/o=without, w/=with, n/a=N A, and/or=and or, c/o=care of, i/o=I O")


def _title(match: Match, context: Context) -> str | None:
    word = match[0].lower()
    return TITLES.get(word) if match["dot"] or (word in _SURE and match[0].istitle()) else None


def _numbered(match: Match, context: Context) -> str | None:
    word = match[0].lower()
    if len(word) == 1 and not match[0].islower():
        return None
    unmistakable = word in ("pp", "vol", "ext", "apt", "ste", "n°") or match[0] == "No"
    return NUMBERED.get(word) if match["dot"] or unmistakable else None


RULES = (
    Rule("title", TITLES, r"\p{Lu}\p{L}+(?=(?P<dot>\.)|\s\p{Lu})", _title),
    Rule(
        "numbered",
        [*NUMBERED, "n"],
        r"(?:[Nn]°|\p{L}++)(?=(?:(?P<dot>\.) ?|(?<=\S\S) )\d)",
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
