"""Capitals: an initialism, an acronym, or an ordinary word that is shouted."""

import regex

from voicekit.text import evidence
from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.rules import say
from voicekit.text.rules.rule import END, GAP, ODD_WORD, Rule, RuleResult
from voicekit.text.vocabulary import DETERMINERS, FUNCTION_WORDS, OPENERS, table, words

# Capitals are spelled out if there are up to three, or if they cannot be pronounced; but:
SAID = words("RAM ROM PIN GIF SIM LAN WAN ZIP GUI COD JPEG JSON MPEG NASDAQ SCUBA HVAC")
RESPELLED = table("NSAID=en-sed, CPAP=see-pap")
SPELLED = words(
    "USDA UCLA NAACP NCAA ESPN ACLU IEEE ASAP ADHD HDMI USPS USSR UEFI IAEA OECD EULA UUID IMDB "
    "ISBN ISSN UNHCR USAF EEOC IANA COPD IMEI"
)
# Each is a word in a sentence of capitals, and letters after "the". Elsewhere:
_NOUNS = words("act era dot")
MOSTLY_LETTERS = _NOUNS | words("us it am who led sat")
MOSTLY_WORDS = words("or do add")
_ARTICLES = DETERMINERS - words("this that")
ORDINARY = (FUNCTION_WORDS | OPENERS) | words(
    "ace age ago aid aim air any arm art ask ate bad bag ban bar bay bed bet big bin bit box boy "
    "bug bus buy bye cab cap car cat cop cow cry cup cut dad day die dig dog dry due eat egg "
    "end eye fan far fat fax fee few fit fix flu fly fog fun gap gas get god got gum gun guy gym "
    "hat hey hi hip hit hop hot ice ill ink jam jar jet job joy key kid kit lab lap law lay leg "
    "lid lie lip log lot low mad man map max men met mix mom mud nap net new nut odd off oh oil "
    "old out owe own pad pan pay pen pet pie pop pot put ran raw red rid row rub run sad saw say "
    "sea set sex shy sir sit six sky son sum sun tab tag tap tax tea ten tie tip toe too top toy "
    "two up van vet war way web wet win won wow yes"
)

_CLUSTER = regex.compile(
    r"^(?!S?[BCFGKP][LR]|[DT]R|[CGPRSTW]H|S[CKLMNPQTW]|[DT]W|KN|WR|P[NS])[^AEIOUY]{2}"
    r"|(?!M[BNP]|W[DN]|(.)\1)[^AEIOUYLRNSHG][^AEIOUYHLRSTK]$|[AEIOU]{3}$"
)


def has_no_vowel(word: str) -> bool:
    """Whether a word of Latin letters cannot be said."""
    return word.isascii() and not regex.search("(?i)[aeiouy]", word)


def read(word: str) -> str:
    """Capitals, with no regard to their neighbours."""
    if word in SPELLED or word.lower() in MOSTLY_LETTERS:
        return say.letters(word)
    if word.lower() in ORDINARY | MOSTLY_WORDS:
        return word.lower()
    said = word in SAID or (len(word) > 3 and not has_no_vowel(word) and not _CLUSTER.search(word))
    return RESPELLED.get(word) or (word if said else say.letters(word))


def _is_word(capitals: str) -> bool:
    return (
        capitals.isupper()
        and len(capitals) > 1
        and capitals not in SAID
        and (" " not in read(capitals) or capitals.lower() in MOSTLY_LETTERS)
    )


def _in_context(match: Match, context: Context) -> RuleResult:
    """Only what is read under this rule's own name is evidence of shouting for the next word."""
    word, following = match[0].replace("’", "'"), match["next"] or ""
    lower = word.lower()
    # One word in capitals may be only stressed, as in "NOT US citizens".
    noun_follows = following.islower() and evidence.is_noun(following)
    shouting = _is_word(following) or context.shouted > noun_follows
    if lower in MOSTLY_LETTERS | MOSTLY_WORDS:
        is_noun = context.after(_ARTICLES) and not (shouting and lower in _NOUNS)
        is_degree = context.mark == "," and not following and not shouting
        is_word = (shouting or lower in MOSTLY_WORDS) and not (is_noun or is_degree)
        return lower if is_word else ("word", say.letters(word))
    sayable = len(word) > 3 and not (has_no_vowel(word) or word in SPELLED or word in RESPELLED)
    if "'" in word or lower in ORDINARY or (shouting and sayable):
        return lower
    return "word", read(word)


RULES = (
    Rule(
        "capitals",
        [ODD_WORD],
        rf"(?:[A-Z]+['’](?:T|LL|RE|VE|M|D)|(?:IT|LET|THAT|WHAT|HERE|THERE)['’]S|[A-Z]{{2,}}+(?!['’-]\p{{L}})){END}"
        rf"(?=(?:{GAP}(?P<next>\p{{L}}++))?)",
        _in_context,
    ),
)
