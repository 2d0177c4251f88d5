"""What stands beside a sentence and is no part of it: citations and stage directions.

The same marks go around words and numbers that matter. So in doubt, all of it is read.
"""

import regex

from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import either
from voicekit.text.languages.en.vocabulary import tables, words
from voicekit.text.markup.markup import LINE_END, Markup, State, parting, starts_sentence

_POINTERS = words.function | words.before_value | words.labels | words.position | words.keys
_POINTERS |= words.letter_labels | words.code | words.record | words.arrays
# Nothing points on from a stop, a quantity that has its unit, or a word such as "noted".
_COMPLETE = regex.compile(
    rf"(?r)(?:\p{{L}}{{4}}\.|\d%|\d {either(words.measures)}|(?<!\w){either(words.cited)}) +\Z"
)
_ABBREVIATED = regex.compile(rf"(?ri)(?<!\w){either(tables.numbered)}\.\Z")  # as in "No.[7]"


def _citation(match: Match, state: State) -> str | None:
    """A citation clings to the word before it, or ends a clause that is complete without it."""
    word = state.last_word
    if state.before.endswith((" ", "\n")):
        complete = _COMPLETE.search(state.before) or (word and match["several"])
        is_citation = bool(complete) and match["ends"] is not None
    elif word:
        is_citation = len(word) > 1 and word.isalpha() and word.islower()  # and so no name
    else:
        is_citation = state.last_sign in '.,;!?"”’)%' and not match["glued"]
        is_citation = is_citation and not _ABBREVIATED.search(state.before)
    return parting(match, state) if is_citation and word.lower() not in _POINTERS else None


def _stands_alone(state: State) -> bool:
    """At the start of a sentence, and not on a line below something that has no stop."""
    above = state.before.rstrip(' \n"”')[-1:]
    return starts_sentence(state) and (above in ".!?…" or above.isspace())


_NUMBERS = r"[\[【][1-9]\d?(?:[,–-] ?\d\d?)*[\]】]"
_MANNER = rf"(?:\p{{L}}+ly|{either(words.manners)})"
_VERB = rf"(?:{_MANNER} )?{either(words.actions)}(?: {_MANNER})?"
_ACTION = rf"(?i:{_VERB}(?:(?:,| and) {_VERB})?|(?:an? )?(?:{_MANNER} )?{either(words.noises)})\.?"
_CUE = rf"(?:{_ACTION}|(?i:{either(words.cues)}))"
# A new sentence follows, or nothing does. A line or a mark after it may be another item of a list.
_THEN = r"(?=\s*+(?![\s\S])|(?: +|(?: *(?>\r\n?|\n)){2,} *)(?:\*\*|[\"“])?\p{Lu})"
OUTSIDE = (
    Markup(
        "[【",
        r"\[(?:kb-[^\[\]\s]*|\^\w{1,20}|\.\.\.|…|citation needed"
        r"|(?i:doc|source|ref|cite|citation)[ :_-]*\d\d?|(?i:source|cite): ?[^\[\]\n]{1,60})\]"
        r"|【(?:\d+:\d+|[^【】\s†]{0,20}†[^【】\n]{0,80})】",
        parting,
    ),
    Markup(
        "[【",
        rf"{_NUMBERS}(?P<several>{_NUMBERS})*+(?! ?[=+<>(\[])"
        rf"(?=(?P<ends>[.,;!?【]|{LINE_END})|(?P<glued>\w)|)",
        _citation,
    ),
    Markup("¹²³⁴⁵⁶⁷⁸⁹", r"(?<=\p{L}{2}[.,;!?][\"”]?)[⁰¹²³⁴-⁹]{1,3}(?!\S)", parting),  # a footnote
    Markup("*_", rf"(?<!\S)([*_]){_ACTION}\1{_THEN}", parting, _stands_alone),
    Markup("[(", rf"(?:\[{_CUE}\]|\({_CUE}\)){_THEN}", parting, _stands_alone),
)
