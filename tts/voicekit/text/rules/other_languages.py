"""Languages that have no pack: numbers are the phonemizer's to read, and no sign is dropped."""

from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.rules.rule import ANY_SYMBOL, ANY_WORD, DIGIT, Rule
from voicekit.text.rules.words import LETTER, UNSPACED_RUN
from voicekit.text.vocabulary import words

# espeak is silent on < and > in most languages. These are for <, >, ≤ and ≥, and are model-written.
_COMPARISONS = {
    "ar": "أقل من|أكثر من|على الأكثر|على الأقل",
    "ca": "menys de|més de|com a màxim|com a mínim",
    "cs": "méně než|více než|nejvýše|nejméně",
    "da": "mindre end|mere end|højst|mindst",
    "el": "λιγότερο από|περισσότερο από|το πολύ|τουλάχιστον",
    "fi": "alle|yli|enintään|vähintään",
    "hu": "kevesebb mint|több mint|legfeljebb|legalább",
    "it": "meno di|più di|al massimo|almeno",
    "nb": "mindre enn|mer enn|høyst|minst",
    "nl": "minder dan|meer dan|hoogstens|minstens",
    "pl": "mniej niż|więcej niż|najwyżej|co najmniej",
    "pt": "menos de|mais de|no máximo|pelo menos",
    "ro": "mai puțin de|mai mult de|cel mult|cel puțin",
    "ru": "меньше|больше|не больше|не меньше",
    "sk": "menej ako|viac ako|najviac|najmenej",
    "sv": "mindre än|mer än|högst|minst",
    "uk": "менше|більше|не більше|не менше",
    "vi": "nhỏ hơn|lớn hơn|tối đa|tối thiểu",
    "zh": "小于|大于|小于等于|大于等于",
}
_SAME_LANGUAGE = {"cmn": "zh", "no": "nb"}
_SAME_SIGN = {"<=": "≤", ">=": "≥", "!=": "≠", "-": "−"}
_DOTTED_ORDINALS = words("cs da et fi hr hu is lb lv nb no pl sk sl sr tr")  # "3." is "third"
_PART = rf"(?:{LETTER}|\p{{N}}){{1,100}}+"


def _as_written(match: Match, context: Context) -> str:
    return match[0]


def _sign(match: Match, context: Context) -> str:
    """Each is a word of its own, so that it can be named if the phonemizer has no sound for it."""
    sign = _SAME_SIGN.get(match[0]) or match[0][0]
    names = _COMPARISONS.get(_SAME_LANGUAGE.get(context.language, context.language))
    return names.split("|")["<>≤≥".index(sign)] if names and sign in "<>≤≥" else sign


SIGN = Rule(
    "symbol",
    [ANY_SYMBOL],
    r"[<>!]=|(?<![^\s(])-(?=\p{Sc}?\d)|([\p{Sm}\p{Sc}\p{So}^\p{No}\p{Nl}%‰&@§#*/_])\1*",
    _sign,
)
RULES = (
    Rule(
        "ordinal",
        [DIGIT],
        r"\d\d?\.(?= \p{L})",
        _as_written,
        when=lambda c: c.language in _DOTTED_ORDINALS,
    ),
    Rule(
        "word",
        [ANY_WORD, DIGIT],
        rf"{_PART}(?:(?:['’-]|(?<=\d)[.,:](?=\d)|\.(?=\p{{Ll}}|\p{{Lu}}\.)){_PART})*",
        _as_written,
    ),
    UNSPACED_RUN,
    SIGN,
)
