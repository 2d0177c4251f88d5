"""Capitals: an initialism, an acronym, or an ordinary word that is shouted."""

import regex

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import END, GAP, ODD_WORD, Rule, RuleResult
from voicekit.text.languages.en import evidence, say
from voicekit.text.languages.en.vocabulary import tables, words

# These and `mostly_words` are words in a sentence of capitals, and letters after "the". Elsewhere
# each is what its list's name says.
MOSTLY_LETTERS = words.nouns_or_letters | {"us", "it", "am", "who", "led", "sat"}
_ARTICLES = words.determiners - {"this", "that"}
ORDINARY = (words.function | words.openers) | words.short

_CLUSTER = regex.compile(
    r"^(?!S?[BCFGKP][LR]|[DT]R|[CGPRSTW]H|S[CKLMNPQTW]|[DT]W|KN|WR|P[NS])[^AEIOUY]{2}"
    r"|(?!M[BNP]|W[DN]|(.)\1)[^AEIOUYLRNSHG][^AEIOUYHLRSTK]$|[AEIOU]{3}$"
)


def has_no_vowel(word: str) -> bool:
    """Whether a word of Latin letters cannot be said."""
    return word.isascii() and not regex.search("(?i)[aeiouy]", word)


def read(word: str) -> str:
    """Capitals, with no regard to their neighbours."""
    if word in words.initialisms or word.lower() in MOSTLY_LETTERS:
        return say.letters(word)
    if word.lower() in ORDINARY | words.mostly_words:
        return word.lower()
    said = word in words.acronyms or (
        len(word) > 3 and not has_no_vowel(word) and not _CLUSTER.search(word)
    )
    return tables.respelled_acronyms.get(word) or (word if said else say.letters(word))


def _is_word(capitals: str) -> bool:
    return (
        capitals.isupper()
        and len(capitals) > 1
        and capitals not in words.acronyms
        and (" " not in read(capitals) or capitals.lower() in MOSTLY_LETTERS)
    )


def _in_context(match: Match, context: Context) -> RuleResult:
    """Only what is read as Kind.CAPITALS is evidence of shouting for the next word."""
    word, following = match[0].replace("’", "'"), match["next"] or ""
    lower = word.lower()
    # One word in capitals may be only stressed, as in "NOT US citizens".
    noun_follows = following.islower() and evidence.is_noun(following)
    shouting = _is_word(following) or context.shouted > noun_follows
    if lower in MOSTLY_LETTERS | words.mostly_words:
        is_noun = context.after(_ARTICLES) and not (shouting and lower in words.nouns_or_letters)
        is_degree = context.mark == "," and not following and not shouting
        is_word = (shouting or lower in words.mostly_words) and not (is_noun or is_degree)
        return lower if is_word else (Kind.WORD, say.letters(word))
    sayable = len(word) > 3 and not (
        has_no_vowel(word) or word in words.initialisms or word in tables.respelled_acronyms
    )
    if "'" in word or lower in ORDINARY or (shouting and sayable):
        return lower
    return Kind.WORD, read(word)


RULES = (
    Rule(
        Kind.CAPITALS,
        rf"(?:[A-Z]+['’](?:T|LL|RE|VE|M|D)|(?:IT|LET|THAT|WHAT|HERE|THERE)['’]S|[A-Z]{{2,}}+(?!['’-]\p{{L}})){END}"
        rf"(?=(?:{GAP}(?P<next>\p{{L}}++))?)",
        _in_context,
        at=[ODD_WORD],
    ),
)
