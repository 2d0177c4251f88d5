"""Amounts of money."""

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import END, GAP, NEXT_WORD, SPACE, Rule, either
from voicekit.text.languages.en import evidence, say
from voicekit.text.languages.en.evidence import modifies
from voicekit.text.languages.en.vocabulary import rows, tables, words

_SIGNS = "$€£¥₹₩₽₿₺₪₦₱"
_LETTERED = [code for code in rows.currencies if code.isalpha()]
_DOLLARS = [code[:-1] for code in rows.currencies if code.endswith("$") and code != "$"]  # US$
_CODES = either(_LETTERED)
_SIGN = rf"(?P<currency>{either(_DOLLARS)}\$|[{_SIGNS}]|{_CODES})(?:(?<=Rs)\.)?{SPACE}?"
_SCALES = tables.scales | tables.short_indian_scales
_SCALE = rf"(?:{GAP}?(?P<scale>(?i:{either(_SCALES)})){END}(?![-'’]\p{{L}})|/-(?!\d))?"
# In "$5-10" the currency serves both. In "$5-$10" each has its own, and the dash is a symbol.
_AMOUNT = (
    rf"(?P<amount>{say.AMOUNT})"
    rf"(?:(?:[-–](?!\d+-\d)| to (?=[\d.]+ [mbt]r?illion))(?P<until>{say.NUMBER})(?!%))?{_SCALE}"
)
_BEFORE = rf"{_SIGN}(?P<minus>(?<! )[-−–])?{_AMOUNT}(?:{SPACE}(?P<code>{_CODES}){END})?"
_BARE = r"(?P<bare>\d{1,3}(?:,\d{3})+(?:\.\d\d)?|\d+\.\d\d)"  # an amount by its shape


def _money(match: Match, context: Context, as_adjective: bool = False) -> str:
    minus = "minus" if match.groupdict().get("minus") else ""
    return say.phrase(minus, _unsigned(match, as_adjective))


def _in_parentheses(match: Match, context: Context) -> str:
    """Accounts write a loss like this. Elsewhere the listener must judge."""
    amount = _money(match, context) if match["currency"] else say.decimal(match["bare"])
    is_loss = evidence.mentions(context, words.changes, words.accounting)
    return f"minus {amount}" if is_loss else f"{amount} in parentheses"


def _stands_for_a_value(context: Context) -> bool:
    """Whether brackets here can be no aside."""
    return context.mark in (":", ",") or context.after(words.auxiliaries | {"of", "=", "to"})


def _unsigned(match: Match, as_adjective: bool) -> str:
    fields = match.groupdict()
    one, several, *small = rows.currencies[fields.get("code") or match["currency"]]
    several = one if as_adjective else several
    amount, until, scale = match["amount"], match["until"], match["scale"]
    if one.endswith("rupee"):
        amount = say.in_lakhs(amount)
    elif scale and scale.lower() in tables.short_indian_scales:  # "$5 Cr" is a credit
        return say.phrase(say.decimal(amount), until and f"to {say.decimal(until)}", several, scale)
    whole, fraction = say.parts(amount)
    units, cents = int(whole.replace(",", "") or 0), int(fraction.ljust(2, "0")[:2])
    is_rate = match["currency"].isalpha() and not units  # "cents" would not say whose
    if until or scale or is_rate or len(fraction.rstrip("0")) > (2 if small else 0):
        upper = until and f"to {say.decimal(until)}"
        return say.phrase(say.decimal(amount), upper, scale and _SCALES[scale.lower()], several)
    main = f"{say.cardinal(whole or 0)} {one if units == 1 else several}"
    if not cents:
        return main
    is_plural = cents != 1 and not as_adjective
    change = f"{say.cardinal(cents)} {small[1] if is_plural else small[0]}"
    return f"{main} and {change}" if units else change


_STARTS = (*_SIGNS, *map(str.lower, (*_LETTERED, *_DOLLARS)))
RULES = (
    Rule(
        Kind.MONEY, rf"\((?:{_BEFORE}|{_BARE})\)", _in_parentheses, at="(", when=_stands_for_a_value
    ),
    Rule(  # a rating
        Kind.OTHER,
        r"\${2,5}+(?![\w\\])",
        lambda m, c: f"{say.cardinal(len(m[0]))} dollar signs",
        at="$",
    ),
    Rule(
        Kind.MONEY,
        rf"(?>{_BEFORE}){NEXT_WORD}",
        lambda m, c: _money(m, c, as_adjective=modifies(c, m["next"])),
        at=_STARTS,
        when=lambda c: modifies(c, "noun"),
    ),
    Rule(Kind.MONEY, _BEFORE, _money, at=_STARTS),
    Rule(
        Kind.MONEY,
        rf"{_AMOUNT}{SPACE}?(?P<currency>[{_SIGNS}¢](?!{SPACE}?\d)|{_CODES}{END})",
        _money,
    ),
)
# Elsewhere than in India, "Cr" with no rupees is more likely a credit or chromium.
CRORES = Rule(
    Kind.NUMBER,
    rf"({say.NUMBER}){SPACE}?[Cc]r{END}(?!{SPACE}?(?:{_CODES}{END}|[{_SIGNS}]))",
    lambda match, context: f"{say.decimal(match[1])} crore",
)
