"""LaTeX, in $…$, $$…$$, \\(…\\) or \\[…\\], as the signs and words that the reader knows."""

import string
import unicodedata
from collections.abc import Callable

from voicekit.language import word_lists
from voicekit.text.engine.cursor import Match
from voicekit.text.markup.markup import Keep, Markup, State

words, tables, _ = word_lists.beside(__file__)

_CLOSERS = {"\\(": "\\)", "\\[": "\\]", "$$": "$$", "$": "$"}


# What may stand between two dollar signs. Prose soon fails to match, so "$5 or $9" waits no longer.
_TERM = (
    r"\\(?:text|mathrm)\{[^{}$]*\}|\\[a-zA-Z]++|\\[^a-zA-Z\n]|\d++(?:[.,]\d++)*+(?! \p{L})"
    r"|\p{L}{1,3}+(?!\p{L}| \p{L}{2})|[-+=<>/*^_{}()\[\]|'&×÷±−≤≥≠]|,(?! \p{L}{2})| (?!\$)"
    r"|[!:](?<!\$[\d.,]++.)|[!:](?! )"
)
_INLINE = rf"(?<![\w$])\$(?=(?![ ,)\]/])(?:{_TERM})++\$(?![\w$]))"


def _words(state: State, text: str) -> str:
    return f" {state.language.in_formula(text)} "


def _open(match: Match, state: State) -> str:
    state.math, state.groups, state.limits = _CLOSERS[match[0]], (), False
    return " "


def _close(match: Match, state: State) -> str | None:
    """A formula that is never closed ends with its paragraph."""
    if match[0] not in ("", state.math):
        return None
    state.math, state.parted = "", True
    return ""


def _command(match: Match, state: State) -> str:
    name = match[1]
    if name == "to" and state.groups:
        return _words(state, "goes to")
    if name in tables.signs:
        return _operator(tables.signs[name], state)
    if name in tables.with_limits:
        state.limits = True
        return _words(state, tables.with_limits[name])
    return " " if name in words.layout else f" {tables.names.get(name, name.removeprefix('var'))} "


def _group(role: str, said: str = "") -> Callable[[Match, State], str]:
    def opens(match: Match, state: State) -> str:
        state.groups = (*state.groups[-20:], role)
        return _words(state, said)

    return opens


def _operator(sign: str, state: State) -> str:
    if sign in "+−±∓" and state.groups and state.last_sign.isalnum():
        state.groups = (*state.groups[:-1], state.groups[-1].rstrip("+") + "+")
    return f" {sign} "


def _end_group(match: Match, state: State) -> str:
    """A pause shows where a group of several terms ends. Its role then ends in a plus."""
    role, state.groups = "".join(state.groups[-1:]), state.groups[:-1]
    several = role.endswith("+")
    if role.rstrip("+") in ("numerator", "choose") and match["another"]:
        state.groups += ("denominator",)
        link = "choose" if role.startswith("choose") else "all over" if several else "over"
        return ("," if several else "") + _words(state, link)
    if role.startswith("limit"):
        return _after_limit(match, state)
    return ", " if several and role != "+" else " "


def _after_limit(match: Match, state: State) -> str:
    state.limits = bool(match["more"])
    return " " if state.limits else _words(state, "of")


def _limit(match: Match, state: State) -> str:
    word = "to" if match[0][0] == "^" else "as" if state.last_word == "limit" else "from"
    if not match["one"]:
        return _group("limit", word)(match, state)
    one = tables.signs.get(match["one"][1:], match["one"].lstrip("\\"))
    return _words(state, word) + one + _after_limit(match, state)


def _letters(match: Match, state: State) -> str:
    """Each is a variable. Two spaces keep the m of "2m" from being read as a unit."""
    if match[0] in words.functions:
        return f" {tables.names.get(match[0], match[0])} "
    applied = match["call"] and (match[0] in "fghFGOP" or not match["sum"])
    link = _words(state, "of") if applied else " × " if match["call"] else ""
    return "  " + "  ".join(match[0]) + link


def _bar(match: Match, state: State) -> str:
    if state.groups and state.groups[-1].startswith("bars"):
        state.groups = state.groups[:-1]
        return ", "
    if match["closed"]:
        return _group("bars", "the absolute value of")(match, state)
    return _words(state, "given")


def _root(match: Match, state: State) -> str:
    return _group("root", "the cube root of" if match[1] == "3" else f"root {match[1]} of")(
        match, state
    )


def _fraction(match: Match, state: State) -> str:
    """With the fraction slash, which is never a date's."""
    return f" {match[1]}\N{FRACTION SLASH}{match[2]} "


_SIMPLE_FRACTION = Markup("\\", r"\\[dt]?frac(?|\{(\d{1,3})\}\{(\d{1,3})\}|(\d)(\d))", _fraction)
_GREEK = "|".join(unicodedata.name(chr(code)).split()[-1].lower() for code in range(0x3B1, 0x3CA))
_LONG_NAMES = "|".join(name for name in tables.signs if len(name) > 2)

OUTSIDE = (
    Markup("\\", r"\\\((?=.*?\\\)|.{200})|\\\[(?![\w ,]*\\\](?<=\p{L}{3}\\\]))", _open),
    Markup(
        "$",
        rf"(?<![\w$])\$\$(?=\s*(?:{_TERM}|\s){{3}})(?=[^$]*(?:[\\=^+]|[^\s$]\$\$))|{_INLINE}",
        _open,
    ),
    # Models also write these with no delimiters.
    _SIMPLE_FRACTION,
    Markup(
        "\\",
        r"\\[dt]?frac\{([^{}\\]+)\}\{([^{}\\]+)\}",
        lambda m, s: f" {m[1]}{_words(s, 'over')}{m[2]} ",
    ),
    Markup(
        "\\",
        rf"(?<![:\p{{L}}]\p{{L}}|:)\\({_LONG_NAMES}|le|ge|{_GREEK}|boxed|text)(?![a-z])",
        lambda m, s: "" if m[1] == "text" else _command(m, s),
    ),
)
INSIDE = (
    Markup("\\$", r"\\[)\]]|\$\$?", _close),
    Markup("\r\n", r"(?=\r?\n *\r?\n)", _close),
    Markup("\r\n&~", r"(?s).", " "),
    _SIMPLE_FRACTION,
    Markup("\\", r"\\[dt]?frac *\{", _group("numerator")),
    Markup("\\", r"\\binom *\{", _group("choose")),
    Markup("\\", r"\\sqrt *\{", _group("root", "√")),
    Markup("\\", r"\\sqrt\[(\w+)\]\{", _root),
    Markup("\\", r"\\(?:text\w*|mathrm|operatorname)\{ ?(?P<kept>[^{}]+)\}", Keep(" ", " ")),
    Markup("\\", r"\\(?:begin|end)\{[\w*]+\}(?:\{[lcr|]+\})?|\\\\", ", "),
    Markup("\\", r"\\([a-zA-Z]+)", _command),
    Markup("\\", r"\\(?P<kept>[%$#&])", Keep()),
    Markup("\\", r"\\.", " "),
    Markup(
        "^_",
        r"[_^](?:\{|(?P<one>\\[a-zA-Z]+|\w)(?=(?P<more>[_^])?))",
        _limit,
        when=lambda state: state.limits and not "".join(state.groups[-1:]).startswith("limit"),
    ),
    Markup("^", r"\^(?:\\circ|\{\\circ\})", "°"),
    Markup("^", r"\^(?|\{(-?\d+)\}|(\d+))", lambda match, state: f"^{match[1]} "),
    Markup("^", r"\^\{", _group("power", "to the power of")),
    Markup("^", r"\^", lambda match, state: _words(state, "to the power of")),
    Markup("_", "_", lambda m, state: _words(state, "base" if state.last_word == "log" else "sub")),
    Markup("{", r"\{,\}", ","),
    Markup("{", r"\{", _group("")),
    Markup("}", r"\}(?:(?P<another> ?\{)|(?=(?P<more>[_^])?))", _end_group),
    Markup("-+*=<>", ".", lambda m, state: _operator({"-": "−", "*": "×"}.get(m[0], m[0]), state)),
    Markup(string.digits, r"(?<![\d.,])(\d{1,3})/(\d{1,3})(?![\d.^])", _fraction),
    Markup("/", "/", lambda match, state: _words(state, "over")),
    Markup("!", "!", lambda match, state: _words(state, "factorial")),
    Markup(
        "'", r"'(?=(\()?)", lambda match, state: _words(state, "prime of" if match[1] else "prime")
    ),
    Markup("|", r"\|(?=(?P<closed>[^|$\n]{1,40}\|)?)", _bar),
    Markup("(", r"(?<=[\d)])\(", " × ("),
    Markup("(", r"\((?P<kept>\w)\)", Keep(" ", " ")),
    Markup(string.ascii_letters, r"[a-zA-Z]{4,}", lambda match, state: f" {match[0]}"),
    Markup(string.ascii_letters, r"[a-zA-Z]+(?=(?P<call>\((?P<sum>\w+ ?[-+])?)?)", _letters),
)
