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
_TAX_NUMBER = regex.compile(r"\d{1,3}\.\d{3}\.\d{3}(?:/\d{4})?-\d\d?")  # with its check digits


def in_groups(text: str, pack: Pack) -> str:
    """Read the groups with a pause between them."""
    groups = regex.findall(r"\d+", text)
    say = pack.phone_group if sum(map(len, groups)) > 7 else pack.digits
    said = ", ".join(map(say, groups))
    return f"{pack.names['+']} {said}" if text.startswith("+") else said


def character(char: str, pack: Pack) -> str:
    """A character's name. A lone capital is left to the phonemizer."""
    return pack.digits(char) if char.isdecimal() else pack.names.get(char.upper(), char.upper())


def _announced(pack: Pack, context: Context) -> bool:
    """Whether a word such as "code" leads to here, or the last number was one."""
    if context.kind is Kind.CODE and not context.mark:
        return True
    for word in reversed(context.recent[-5:]):
        last = regex.split("[-'’]", word.lower().rstrip("."))[-1]
        in_compound = pack.capital_nouns and last.endswith(tuple(pack.words.code))
        if in_compound or last in pack.words.code:
            return True
        if last not in pack.words.links and last != "#":
            break
    return False


def _has_shape_of_code(text: str, is_counted: bool) -> bool:
    """Whether these groups of digits can be no amount, and no range."""
    groups, signs = regex.findall(r"\d+", text), regex.sub(r"\d", "", text)
    lengths = [len(group) for group in groups]
    count, is_round = sum(lengths), text.endswith("00")
    if len(groups) == 1:
        is_long = count > 10 or (count >= 9 and not is_counted)
        return (text[0] in "+0" and count >= 7) or (is_long and not text.endswith("000"))
    if text[0] in "+(0" and count >= 7:  # a dialling code
        return not regex.fullmatch(r"0\.\d+", text)
    if signs == "-":  # a local number or a postal code
        is_years = all(1000 <= int(group[:5]) < 2200 for group in groups)
        return count >= 7 and min(lengths) >= 3 and not (is_round or is_years or is_counted)
    if signs.isspace():
        is_in_thousands = lengths[0] <= 3 and set(lengths[1:]) == {3}
        is_phone = count >= 9 and min(lengths) >= 2 and not (is_in_thousands or is_counted)
        if is_phone:
            return True
    in_even_groups = len(groups) > 3 and lengths[0] == lengths[1] != 3 and "." not in signs
    return signs.count("-") > 1 or in_even_groups or bool(_TAX_NUMBER.fullmatch(text))


def _number(pack: Pack, match: Match, context: Context) -> RuleResult | None:
    text, following = match[0], match["next"]
    is_counted = pack.is_noun(following) and following.endswith(pack.plural_endings)
    is_decimal = regex.fullmatch(r"\d+\.\d+", text)
    may_be_announced = sum(map(str.isdecimal, text)) >= 3 and not (is_counted or is_decimal)
    is_code = _has_shape_of_code(text, is_counted) or (
        may_be_announced and _announced(pack, context)
    )
    return (Kind.CODE, in_groups(text, pack)) if is_code and not match["measure"] else None


def _mixed(pack: Pack, match: Match, context: Context) -> RuleResult:
    """A short one is a name, such as B12. In a long one each digit counts."""
    parts = regex.findall(r"\d+|\p{L}+", match[0])
    short = sum(map(str.isdecimal, match[0])) < 3 and len(parts) < 3
    short = short and not _announced(pack, context)

    def said(part: str) -> str:
        if part.isdecimal():
            return pack.whole(part) if short else pack.digits(part)
        return " ".join(character(letter, pack) for letter in part) if part.isupper() else part

    return (Kind.WORD if short else Kind.CODE), " ".join(map(said, parts))


def address_rules(pack: Pack) -> list[Rule]:
    """The rules for addresses, which go before all others."""
    read = partial(web.sign_by_sign, partial(character, pack=pack))
    return web.rules(read, web.words.domains | web.words.other_domains)


def rules(pack: Pack) -> list[Rule]:
    """The rules for codes, which go after dates and before quantities."""
    measure = rf"(?=(?P<measure>{SPACE}?(?:[%°\p{{Sc}}]|[A-Z]{{3}}{END}|k?m?[glm]{END}))?)"
    mixed = (
        r"\p{Latin}{1,20}+(?:-(?=\d{3}))?\d[\p{Lu}\d]{0,40}+|\d{1,20}+\p{Lu}++\d[\p{Lu}\d]{0,40}+"
    )
    return [
        Rule(
            Kind.CODE,
            rf"(?>{_GROUPS}){_ENDS}{measure}{NEXT_WORD}",
            partial(_number, pack),
            at=[DIGIT, "+", "("],
        ),
        Rule(Kind.CODE, rf"(?:{mixed}){_ENDS}", partial(_mixed, pack), at=[DIGIT, ODD_WORD]),
    ]
