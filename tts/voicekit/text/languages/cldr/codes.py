"""Phone numbers, codes and addresses, which are read sign by sign."""

from functools import partial

import regex

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import DIGIT, END, NEXT_WORD, ODD_WORD, SPACE, Rule, RuleResult
from voicekit.text.languages import web
from voicekit.text.languages.cldr.pack import Pack

_ENDS = r"(?![\p{L}\p{N}]|[.,:]\d)"
_PART = r"(?:\(\d{1,5}\)|\d+)"
_GROUPS = rf"\+?{_PART}(?:(?:{SPACE}?[-/]{SPACE}?|{SPACE}|\.|(?<=\))){_PART})*"


def in_groups(text: str, pack: Pack) -> str:
    """Read the groups with a pause between them."""
    groups = regex.findall(r"\d+", text)
    say = pack.phone_group if sum(map(len, groups)) > 7 else pack.digits
    said = ", ".join(map(say, groups))
    return f"{pack.names['+']} {said}" if text.startswith("+") else said


def character(char: str, pack: Pack) -> str:
    """A character's name. A lone capital is left to the phonemizer."""
    return pack.digits(char) if char.isdecimal() else pack.names.get(char) or char.upper()


def _announced(pack: Pack, context: Context) -> bool:
    """Whether a word such as "code" leads to here, or the last number was one."""
    if context.kind is Kind.CODE and not context.mark:
        return True
    for word in reversed(context.recent[-5:]):
        last = regex.split("[-'’]", word.lower().rstrip("."))[-1]
        in_compound = pack.capital_nouns and last.endswith(tuple(pack.words.code))
        if in_compound or last in pack.words.code:
            return True
        if last not in pack.words.links:
            break
    return False


def _number(pack: Pack, match: Match, context: Context) -> RuleResult | None:
    text = match[0]
    groups, signs = regex.findall(r"\d+", text), regex.sub(r"\d", "", text)
    count = sum(map(len, groups))
    lengths = [len(group) for group in groups]
    has_dialling_code = count >= 7 and text[0] in "+(0" and not regex.fullmatch(r"0\.\d+", text)
    in_even_groups = len(groups) > 3 and lengths[0] == lengths[1] and lengths[0] != 3
    is_long_run = len(groups) == 1 and count > 10 and not text.endswith("000")
    is_local_number = signs == "-" and lengths == [3, 4] and not text.endswith("00")
    is_grouped = signs.count("-") > 1 or (in_even_groups and "." not in signs)
    by_shape = has_dialling_code or is_grouped or is_long_run or is_local_number
    counted = match["measure"] or pack.is_noun(match["next"])
    decimal = "." in signs and len(groups) == 2
    announced = count >= 3 and not counted and not decimal and _announced(pack, context)
    return (
        (Kind.CODE, in_groups(text, pack))
        if announced or (by_shape and not match["measure"])
        else None
    )


def _mixed(pack: Pack, match: Match, context: Context) -> RuleResult:
    """A short one is a name, such as B12. In a long one each digit counts."""
    parts = regex.findall(r"\d+|\p{L}+", match[0])
    short = sum(map(str.isdecimal, match[0])) < 3 and len(parts) < 3
    short = short and not _announced(pack, context)
    say = pack.whole if short else pack.digits
    said = (say(p) if p.isdecimal() else " ".join(p) if p.isupper() else p for p in parts)
    return (Kind.WORD if short else Kind.CODE), " ".join(said)


def _address(pack: Pack, match: Match, context: Context) -> str:
    parts = regex.findall(r"\p{L}+|.", web.without_scheme(match[0]))
    return " ".join(part if part.isalpha() else character(part, pack) for part in parts)


def address_rules(pack: Pack) -> list[Rule]:
    """The rules for addresses, which go before all others."""
    return web.rules(partial(_address, pack), web.words.domains | web.words.other_domains)


def rules(pack: Pack) -> list[Rule]:
    """The rules for codes, which go after dates and before quantities."""
    measure = rf"(?=(?P<measure>{SPACE}?(?:[%°\p{{Sc}}]|[A-Z]{{3}}{END}|k?m?[glm]{END}))?)"
    mixed = r"\p{L}{1,20}+(?:-(?=\d{3}))?\d[\p{Lu}\d]{0,40}+|\d{1,20}+\p{Lu}++\d[\p{Lu}\d]{0,40}+"
    return [
        Rule(
            Kind.CODE,
            rf"(?>{_GROUPS}){_ENDS}{measure}{NEXT_WORD}",
            partial(_number, pack),
            at=[DIGIT, "+", "("],
        ),
        Rule(Kind.CODE, rf"(?:{mixed}){_ENDS}", partial(_mixed, pack), at=[DIGIT, ODD_WORD]),
    ]
