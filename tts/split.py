"""Cut text into sentences, by a few narrow rules. Standard library only."""

import re

ABBREVIATION = re.compile(r"\b(?:Dr|Mr|Mrs|Ms|St|No)\.$")


def sentences(text: str) -> list[str]:
    """Cut where . ! or ? is followed by a space and a capital letter, or by the end.

    There is no cut after the words Dr. Mr. Mrs. Ms. St. and No.
    Joined with spaces, the pieces give the text with its white space folded.
    """
    words = text.split()
    pieces, start = [], 0
    for end, word in enumerate(words, 1):
        if end == len(words) or (
            word[-1] in ".!?" and words[end][0].isupper() and not ABBREVIATION.search(word)
        ):
            pieces.append(" ".join(words[start:end]))
            start = end
    return pieces
