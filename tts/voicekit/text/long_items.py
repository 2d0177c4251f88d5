"""A long number, code or address is cut between its groups, as a long sentence is between words.

The rules read it as one word. Encoded as one, it would hold up the first sound for seconds.
"""

from collections.abc import Callable
from itertools import pairwise

import regex
from rapidfuzz.distance import Indel

from voicekit.text.engine.elements import SpokenWord

# Anything shorter in either form stays one word: a phone number, a card's, or an amount.
MAX_WRITTEN_CHARS = 20
MAX_SPOKEN_CHARS = 80

_GROUP = regex.compile(r"(?:[^\s,]+ ){0,4}[^\s,]+,?")
_RUN = regex.compile(r"\p{L}+|\S")


def in_groups(word: SpokenWord, written: str, name_of: Callable[[str], str]) -> list[SpokenWord]:
    """The word as several, each with its own part of the span. `name_of` names a digit or sign.

    A group that a pause follows ends in a comma.
    """
    is_long = len(written) > MAX_WRITTEN_CHARS and len(word.spoken) > MAX_SPOKEN_CHARS
    if not is_long or any(" " in word.spoken[start:end] for start, end, *_ in word.sounds):
        return [word]
    offsets, cuts = _written_at(word.spoken, written, name_of), [(0, 0)]
    for group in list(_GROUP.finditer(word.spoken))[1:]:
        traced = next((at for at in range(*group.span()) if at in offsets), None)
        if traced is not None and offsets[traced] > cuts[-1][1]:
            cuts.append((traced, offsets[traced]))
    groups = []
    for (start, first), (end, last) in pairwise([*cuts, (len(word.spoken), len(written))]):
        origin = word.span[0] + first
        own = (sound for sound in word.sounds if start <= sound.start < end)
        group_word = word._replace(
            spoken=word.spoken[start:end].rstrip(),
            span=(origin, origin + len(written[first:last].rstrip())),
            opens=None if start else word.opens,
            sounds=tuple(s._replace(start=s.start - start, end=s.end - start) for s in own),
        )
        groups.append(group_word)
    return groups


def _written_at(spoken: str, written: str, name_of: Callable[[str], str]) -> dict[int, int]:
    """For the offset of each spoken word that can be traced, the offset of what it stands for."""
    said = list(regex.finditer(r"[^\s,]+", spoken))
    words = [each[0].lower() for each in said]
    expected: list[tuple[int, str]] = []  # as if each sign were named, and unknown words spelled
    for run in _RUN.finditer(written):
        if run[0].lower() in words:
            expected.append((run.start(), run[0].lower()))
        else:
            chars = enumerate(run[0], run.start())
            expected += [(at, name) for at, char in chars for name in name_of(char).lower().split()]
    blocks = Indel.opcodes(words, [name for _, name in expected]).as_matching_blocks()
    pairs = ((block.a + at, block.b + at) for block in blocks for at in range(block.size))
    # A name may have several words, and a cut must come before the first.
    firsts = {expected[name][0]: said[word].start() for word, name in reversed(list(pairs))}
    return {at: offset for offset, at in firsts.items()}
