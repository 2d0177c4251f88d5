"""Capitals: an initialism, an acronym, or an ordinary word that is shouted."""

import regex

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match, behind
from voicekit.text.engine.rule import END, NEXT_WORD, ODD_WORD, Rule, RuleResult
from voicekit.text.languages.en import evidence, say
from voicekit.text.languages.en.vocabulary import words
from voicekit.text.pronunciation import dictionary

# These and `mostly_words` are words in a sentence of capitals, and letters after "the". Elsewhere
# each is what its list's name says.
MOSTLY_LETTERS = words.nouns_or_letters | {"us", "it", "am", "who", "led", "sat"}
_ARTICLES = words.determiners - {"this", "that"}
ORDINARY = (words.function | words.openers) | words.short

_CLUSTER = regex.compile(
    r"^(?!S?[BCFGKP][LR]|[DT]R|[CGPRSTW]H|S[CKLMNPQTW]|[DT]W|KN|WR|P[NS])[^AEIOUY]{2}"
    r"|(?!M[BNP]|W[DN]|(.)\1)[^AEIOUYLRNSHG][^AEIOUYHLRSTK]$|[AEIOU]{3}$|^([AIU])\2"
)


def has_no_vowel(word: str) -> bool:
    """Whether a word of Latin letters cannot be said."""
    return word.isascii() and not regex.search("(?i)[aeiouy]", word)


def read(word: str) -> str:
    """Capitals, with no regard to their neighbours."""
    if word.lower() in MOSTLY_LETTERS:
        return say.letters(word)
    if word.lower() in ORDINARY | words.mostly_words:
        return word.lower()
    is_sayable = _may_be_said(word) and (dictionary.is_word(word) or not _CLUSTER.search(word))
    said = word in words.acronyms or is_sayable
    return word if said else say.letters(word)


def _may_be_said(word: str) -> bool:
    """The dictionary has most runs of three letters as names, so it is no evidence for those."""
    is_initialism = word in words.initialisms or dictionary.is_initialism(word)
    return len(word) > 3 and not has_no_vowel(word) and not is_initialism


def _is_airport(match: Match, context: Context) -> bool:
    """For three capitals that are also a word, as SEA is. Any others are spelled anyway."""
    following = (match["next"] or "").lower()
    bracketed = behind(match).endswith("(") and match["closed"]
    if match[0] not in words.airports:
        after_name = context.count > 1 and context.recent[-1].istitle()
        return bool(bracketed and after_name) and match[0].lower() not in words.stressed
    beside_another = any(len(word) == 3 and word.isupper() for word in context.recent[-2:])
    placed = evidence.introducer(context) in words.before_airport or beside_another
    opens_route = following == "airport" or match["onward"]
    is_a_place = placed and following not in words.pronouns
    return bool(bracketed or opens_route or is_a_place)


def _is_word(capitals: str) -> bool:
    if not capitals.isupper() or len(capitals) < 2 or capitals in words.acronyms:
        return False
    return " " not in read(capitals) or capitals.lower() in MOSTLY_LETTERS


def _in_context(match: Match, context: Context) -> RuleResult:
    """Only what is read as Kind.CAPITALS is evidence of shouting for the next word."""
    word, following = match[0].replace("’", "'"), match["next"] or ""
    lower = word.lower()
    # One word in capitals may be only stressed, as in "NOT US citizens".
    noun_follows = following.islower() and evidence.is_noun(following)
    shouting = _is_word(following) or context.shouted > noun_follows
    if len(word) == 3 and not shouting and _is_airport(match, context):
        return Kind.WORD, say.letters(word)
    if lower in MOSTLY_LETTERS | words.mostly_words:
        is_noun = context.after(_ARTICLES) and not (shouting and lower in words.nouns_or_letters)
        is_degree = context.mark == "," and not following and not shouting
        may_be_word = shouting or lower in words.mostly_words
        is_word = may_be_word and not (is_noun or is_degree)
        return lower if is_word else (Kind.WORD, say.letters(word))
    is_shouted_word = shouting and _may_be_said(word)
    if "'" in word or lower in ORDINARY or is_shouted_word:
        return lower
    return Kind.WORD, read(word)


def _route(match: Match, context: Context) -> str | None:
    parts = match[0].split("-")
    is_route = all(part in words.airports or " " in read(part) for part in parts)
    return ", ".join(map(say.letters, parts)) if is_route else None


RULES = (
    Rule(Kind.WORD, rf"[A-Z]{{3}}(?:-[A-Z]{{3}})+{END}(?!-\w)", _route, at=[ODD_WORD]),
    Rule(
        Kind.CAPITALS,
        rf"(?:[A-Z]+['’](?:T|LL|RE|VE|M|D)|(?:IT|LET|THAT|WHAT|HERE|THERE)['’]S|[A-Z]{{2,}}+(?!['’-]\p{{L}})){END}"
        rf"(?=(?P<closed>\))|(?P<onward> to [A-Z]{{3}}{END})|){NEXT_WORD}",
        _in_context,
        at=[ODD_WORD],
    ),
)
