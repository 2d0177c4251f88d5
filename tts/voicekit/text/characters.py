"""One form for each character, so that text which looks the same sounds the same.

Accents are composed, styled signs and Devanagari digits become plain ones, and what has no width
is dropped. Signs such as ² and ½ stay, since they are not read as 2 and 1/2 would be.
"""

import unicodedata
from contextlib import suppress

import regex

from voicekit.text.engine.cursor import Cursor, Pattern, Undecided

# An accent may follow a letter, or a stroke a sign: = and a stroke are ≠.
_ASCII = regex.compile(r"[\x00-\x7f]+(?<![A-Za-z=](?=[^\x00-\x7f]))")
_STYLED = r"\ufb00-\ufb06\u3000\uff02-\uff07\uff0a\uff0b\uff0d-\uff19\uff1c-\uff1e\uff20-\uff5e"
_STYLED += r"\uff66-\uff9f\uffe0-\uffe6\U0001d400-\U0001d7ff"
_CHARACTER = Pattern(
    r"(?s)(?P<apostrophe>[ʼʻʽʹ‛ꞌ]|(?<=\p{L})[´‘′](?=\p{L}))"
    r"|(?P<digit>[०-९])"
    r"|(?P<hyphen>[\u2010\u2011])"
    r"|(?P<no_width>[\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
    # Joiners shape emoji, and the letters of some scripts.
    r"|(?<![^\x00-\u036f\u2000-\u206f])[\u200c\u200d])"
    # Chinese and Japanese have these as their own punctuation.
    r"|(?P<styled>(?<=[０-９Ａ-Ｚａ-ｚ])[！（），：；？])"
    r"|\p{Han}"  # it takes no accent, so it need not wait for one
    rf"|(?=(?P<styled>[{_STYLED}])?)(?:[\p{{L}}=∈∃≡][\p{{M}}\u1160-\u11ff\uff9e\uff9f]*+|.)"
)


def normalize(source: Cursor, out: Cursor) -> None:
    """Copy text from one cursor to another, as far as can be decided."""
    with suppress(Undecided):
        while (at := source.at) < len(source.text):
            if run := _ASCII.match(source.text, at):
                last = run[0][-1] if run.end() == len(source.text) and not source.settling else ""
                may_combine = last.isalpha() or last == "="
                source.at = run.end() - 1 if may_combine else run.end()
                out.take(source, at, source.at)
                if last:
                    return
            elif match := source.match(_CHARACTER):
                text, (start, end) = _plain(match), source.span(match)
                out.add(text, [start] * len(text), [end] * len(text))
                source.at = match.end()


def normalized(text: str) -> str:
    """The same, for a whole text."""
    return text if text.isascii() else _CHARACTER.whole.sub(_plain, text)


def _plain(match: regex.Match[str]) -> str:
    if match["digit"]:
        return str(int(match[0]))
    if match["apostrophe"] or match["hyphen"] or match["no_width"]:
        return "'" if match["apostrophe"] else "-" if match["hyphen"] else ""
    return unicodedata.normalize("NFKC" if match["styled"] else "NFC", match[0])
