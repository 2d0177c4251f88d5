"""What stands beside a sentence and is no part of it: citations and stage directions."""

from itertools import pairwise

import regex

from voicekit.text.engine.cursor import Match
from voicekit.text.languages.en.vocabulary import words
from voicekit.text.markup.markup import Markup, State, parting

# A sentence is not whole if it stops after one of these.
NEED_A_VALUE = (
    words.function | words.keys | words.math | words.position | words.code | words.before_value
)


def _citation(match: Match, state: State) -> str | None:
    """Numbers in brackets are a citation only if the sentence is whole without them."""
    numbers = [int(number) for number in regex.findall(r"\d+", match["numbers"])]
    word, following = state.last_word, (match["next"] or "").lower()
    if 0 in numbers or any(a >= b for a, b in pairwise(numbers)) or match["operator"]:
        return None
    if not word:  # after punctuation, which an earlier citation may have followed
        whole = state.last_sign in '.!?"”’)' or (state.last_sign in ",;" and not state.parted)
        whole = (whole and "]" not in state.before[-3:]) or (
            state.parted and state.last_sign != "\n"
        )
    elif state.before.endswith(word) and not state.parted:
        is_name = len(word) == 1 or "_" in word or not (word.islower() or word[0].isupper())
        whole = not (is_name or word.lower() in words.arrays)
    else:
        counted = following in words.countable or following in words.dose_units
        whole = word.lower() not in NEED_A_VALUE and not counted
    return parting(match, state) if whole else None


def _is_action(word: str) -> bool:
    stems = {word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ing")}
    stems |= {word.removesuffix("ing") + "e", word[:-4]} if word.endswith("ing") else set()
    return not words.actions.isdisjoint(stems)


def _direction(match: Match, state: State) -> str | None:
    """ "*sighs*" is silent, but not in "she *sighs* a lot", nor "*Coughs* are common"."""
    said, following = match["words"].split(), match["next"] or ""
    first, last = said[0].lower(), said[-1].lower()
    known = _is_action(first) or (
        len(said) < 5 and (_is_action(last) or last in words.stage_directions)
    )
    if (
        first in words.function - {"a"}
        or first in words.pronouns
        or first in ("not", "no", "never")
    ):
        return None
    opens = state.last_sign in '\n.!?…"'
    stands_apart = not following or following[0].isupper()
    if match[0][0] == "[":
        silent = known and state.last_word.lower() not in NEED_A_VALUE
    elif opens:
        # In lower case, at the start of a sentence, any verb will do: "*leans forward* So".
        verb = (
            said[0].islower()
            and regex.search(r"..[^sui]s\Z", first)
            and first not in words.not_actions
        )
        # "*Pause* the video" and "*Inhale slowly.*" are instructions.
        told = said[0].istitle() and first in words.actions - {"sigh"}
        silent = (known and not told and (stands_apart or said[0].islower())) or (
            bool(verb) and stands_apart and match[0][0] == "*"
        )
    else:
        resumes = following.lower() in words.pronouns | {"but", "so", "well", "okay", "anyway"}
        subject = state.last_word.lower() in words.openers
        silent = known and first not in words.actions | words.stage_directions and not subject
        silent = silent and (resumes or (stands_apart and not match["stop"]) or not state.last_word)
    return parting(match, state) if silent else None


# Only a first or second word that could belong to a direction makes the text wait for the closer.
_STEMS = "|".join(sorted(word.removesuffix("e") for word in words.actions | words.stage_directions))
_WORDS = (
    rf"(?=\p{{Ll}}+s[ *]|(?i:(?:(?:\p{{L}}+ly|clears|takes a|a|deep|long|soft) )*(?:{_STEMS})))"
    r"(?P<words>\p{L}++(?:,? \p{L}++){0,6})\.?"
)
_NEXT = r"(?=(?P<stop>[.,;:!?])? *(?P<next>\p{L}+)?)"
OUTSIDE = (
    Markup(
        "[【",
        r"\[(?:kb-[^\[\]\s]*|\^\w+|\.\.\.|…|citation needed"
        r"|(?i:doc|source|ref|cite|citation)[ :_-]*\d+|(?i:source|cite): ?[^\[\]\n]{1,60})\]"
        r"|【(?:\d[\d:]*|[^【】\s†]{0,20}†[^【】\n]{0,80})】",
        parting,
    ),
    Markup(
        "[",
        r"\[(?P<numbers>\d{1,3}(?:[,–-] ?\d{1,3})*)\]"
        r"(?= ?(?:(?P<operator>[=+<>])|(?P<next>\p{L}+))?)",
        _citation,
    ),
    Markup("[", rf"(?<!\w)\[{_WORDS}\](?![(\[]){_NEXT}", _direction),
    Markup("(", rf"(?<!\w)\({_WORDS}\){_NEXT}", _direction),
    Markup("*", rf"(?<![\w*])\*{_WORDS}\*(?![\w*]){_NEXT}", _direction),
    Markup("_", rf"(?<!\w)_{_WORDS}_(?!\w){_NEXT}", _direction),
)
