"""Amounts of money."""

from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.evidence import modifies
from voicekit.text.rules import say
from voicekit.text.rules.rule import DIGIT, END, GAP, NEXT_WORD, ODD_WORD, SPACE, Rule, either
from voicekit.text.vocabulary import table

# One/several, then the same for the hundredth part if it is in use.
CURRENCIES = table(
    "$=dollar/dollars/cent/cents, €=euro/euros/cent/cents, £=pound/pounds/penny/pence, "
    "¥=yen/yen, ₹=rupee/rupees/paisa/paise, ₩=won/won, ₽=ruble/rubles, ₿=bitcoin/bitcoins, "
    "₺=lira/lira, ₪=shekel/shekels, ₦=naira/naira, ₱=peso/pesos, ¢=cent/cents, "
    "R$=real/reais, CHF=Swiss franc/Swiss francs, CNY=yuan/yuan, RMB=yuan/yuan, "
    "MXN=Mexican peso/Mexican pesos, SEK=Swedish krona/Swedish kronor, Rs=rupee/rupees"
)
for _codes, _country in table(
    "US$ USD=U S, C$ CA$ CAD=Canadian, A$ AU$ AUD=Australian, NZ$ NZD=New Zealand, "
    "HK$ HKD=Hong Kong, S$ SGD=Singapore"
).items():
    _names = f"{_country} dollar/{_country} dollars/cent/cents"
    CURRENCIES |= dict.fromkeys(_codes.split(), _names)
for _code, _sign in table("EUR=€, GBP=£, JPY=¥, INR=₹, KRW=₩, RUB=₽, BTC=₿").items():
    CURRENCIES[_code] = CURRENCIES[_sign]

SCALES = table(
    "k=thousand, m=million, mn=million, mm=million, b=billion, bn=billion, t=trillion, tn=trillion"
)
SCALES |= {name: name for name in (*SCALES.values(), "lakh", "crore")}

_SIGNS = "$€£¥₹₩₽₿₺₪₦₱"
_CODES = either(code for code in CURRENCIES if code.isalpha())
_SIGN = rf"(?P<currency>(?:US|CA|AU|NZ|HK|[CASR])\$|[{_SIGNS}]|{_CODES})(?:(?<=Rs)\.)?{SPACE}?"
_SCALE = rf"(?:{GAP}?(?P<scale>(?i:{either(SCALES)})){END}(?![-'’]\p{{L}}))?"
# In "$5-10" the currency serves both. In "$5-$10" each has its own, and the dash is a symbol.
_AMOUNT = (
    rf"(?P<amount>{say.AMOUNT})"
    rf"(?:(?:[-–](?!\d+-\d)| to (?=[\d.]+ [mbt]r?illion))(?P<until>{say.NUMBER})(?!%))?{_SCALE}"
)
_BEFORE = rf"{_SIGN}{_AMOUNT}(?:{SPACE}(?P<code>{_CODES}){END})?"


def _money(match: Match, context: Context, as_adjective: bool = False) -> str:
    fields = match.groupdict()
    one, several, *small = CURRENCIES[fields.get("code") or match["currency"]].split("/")
    several = one if as_adjective else several
    amount, until, scale = match["amount"], match["until"], match["scale"]
    whole, _, fraction = say.plain(amount).partition(".")
    if until or scale or len(fraction.rstrip("0")) > (2 if small else 0):
        upper = until and f"to {say.decimal(until)}"
        return say.phrase(say.decimal(amount), upper, scale and SCALES[scale.lower()], several)
    units, cents = int(whole or 0), int(fraction.ljust(2, "0")[:2])
    main = f"{say.cardinal(units)} {one if units == 1 else several}"
    if not cents:
        return main
    change = f"{say.cardinal(cents)} {small[cents != 1 and not as_adjective]}"
    return f"{main} and {change}" if units else change


_STARTS = (*_SIGNS, ODD_WORD, "rs")
RULES = (
    Rule(
        "money",
        _STARTS,
        rf"(?>{_BEFORE}){NEXT_WORD}",
        lambda m, c: _money(m, c, as_adjective=modifies(c, m["next"])),
        when=lambda c: modifies(c, "noun"),
    ),
    Rule("money", _STARTS, _BEFORE, _money),
    Rule(
        "money",
        [DIGIT],
        rf"{_AMOUNT}{SPACE}?(?P<currency>[{_SIGNS}¢](?!{SPACE}?\d)|{_CODES}{END})",
        _money,
    ),
)
