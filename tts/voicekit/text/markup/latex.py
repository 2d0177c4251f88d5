"""LaTeX, in $…$, $$…$$, \\(…\\) or \\[…\\], as the signs and words that the reader knows."""

import string
import unicodedata
from collections.abc import Callable

from voicekit.text.cursor import Match
from voicekit.text.markup.kind import Keep, Kind, State
from voicekit.text.vocabulary import table, words

SIGNS = table(
    "times=×, cdot=×, ast=×, div=÷, approx=≈, sim=≈, pm=±, mp=∓, le=≤, ge=≥, leq=≤, geq=≥, lt=<, "
    "gt=>, neq=≠, ne=≠, equiv=≡, propto=∝, infty=∞, to=→, rightarrow=→, Rightarrow=⇒, implies=⇒, "
    "iff=⇔, in=∈, notin=∉, subset=⊂, subseteq=⊆, cup=∪, cap=∩, emptyset=∅, forall=∀, exists=∃, "
    "partial=∂, nabla=∇, angle=∠, perp=⊥, parallel=∥, circ=°, degree=°, therefore=∴, neg=¬, "
    "land=∧, lor=∨, sqrt=√"
)
WORDS = table(
    "sin=sine, cos=cosine, tan=tangent, cot=cotangent, sec=secant, csc=cosecant, log=log, "
    "ln=natural log, exp=exponential, det=determinant, mid=given, dots=and so on, "
    "ldots=and so on, cdots=and so on, bmod=mod, pmod=mod, vec=vector, overline=bar"
)
WITH_LIMITS = table("sum=the sum, prod=the product, int=the integral, lim=the limit")
LAYOUT = words(
    "left right big Big bigg Bigg quad qquad displaystyle boxed mathbf mathit mathbb mathcal "
    "boldsymbol limits nonumber"
)
_CLOSERS = {"\\(": "\\)", "\\[": "\\]", "$$": "$$", "$": "$"}
_AS_SIGNS = {"over": "÷", "to the power of": "^", "goes to": "→", "of": "", "sub": ""}
_FUNCTIONS = words("sin cos tan log ln exp max min mod")

# What may stand between two dollar signs. Prose soon fails to match, so "$5 or $9" waits no longer.
_TERM = (
    r"\\(?:text|mathrm)\{[^{}$]*\}|\\[a-zA-Z]++|\\[^a-zA-Z\n]|\d++(?:[.,]\d++)*+(?! \p{L})"
    r"|\p{L}{1,3}+(?!\p{L}| \p{L}{2})|[-+=<>/*^_{}()\[\]|!':&×÷±−≤≥≠]|,(?! \p{L}{2})| (?!\$)"
)
_INLINE = rf"(?<![\w$])\$(?=(?![ ,)\]/])(?:{_TERM})++\$(?![\w$]))"


def _words(state: State, text: str) -> str:
    """Other languages get a sign where there is one. English words are better than a gap."""
    return f" {text if state.english else _AS_SIGNS.get(text, text)} "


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
    if name in SIGNS:
        return _operator(SIGNS[name], state)
    if name in WITH_LIMITS:
        state.limits = True
        return _words(state, WITH_LIMITS[name])
    return " " if name in LAYOUT else f" {WORDS.get(name, name.removeprefix('var'))} "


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
        return "," * several + _words(state, link)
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
    one = SIGNS.get(match["one"][1:], match["one"].lstrip("\\"))
    return _words(state, word) + one + _after_limit(match, state)


def _letters(match: Match, state: State) -> str:
    """Each is a variable. Two spaces keep the m of "2m" from being read as a unit."""
    if match[0] in _FUNCTIONS:
        return f" {WORDS.get(match[0], match[0])} "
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


_SIMPLE_FRACTION = Kind("\\", r"\\[dt]?frac(?|\{(\d{1,3})\}\{(\d{1,3})\}|(\d)(\d))", _fraction)
_GREEK = "|".join(unicodedata.name(chr(code)).split()[-1].lower() for code in range(0x3B1, 0x3CA))
_LONG_NAMES = "|".join(name for name in SIGNS if len(name) > 2)

KINDS = (
    Kind("\\", r"\\\((?=.*?\\\)|.{200})|\\\[(?![\w ,]*\\\](?<=\p{L}{3}\\\]))", _open),
    Kind(
        "$",
        rf"(?<![\w$])\$\$(?=\s*(?:{_TERM}|\s){{3}})(?=[^$]*(?:[\\=^+]|\S\$\$))|{_INLINE}",
        _open,
    ),
    # Models also write these with no delimiters.
    _SIMPLE_FRACTION,
    Kind(
        "\\",
        r"\\[dt]?frac\{([^{}\\]+)\}\{([^{}\\]+)\}",
        lambda m, s: f" {m[1]}{_words(s, 'over')}{m[2]} ",
    ),
    Kind(
        "\\",
        rf"(?<![:\p{{L}}]\p{{L}}|:)\\({_LONG_NAMES}|le|ge|{_GREEK}|boxed|text)(?![a-z])",
        lambda m, s: "" if m[1] == "text" else _command(m, s),
    ),
)
INSIDE = (
    Kind("\\$", r"\\[)\]]|\$\$?", _close),
    Kind("\r\n", r"(?=\r?\n *\r?\n)", _close),
    Kind("\r\n&~", r"(?s).", " "),
    _SIMPLE_FRACTION,
    Kind("\\", r"\\[dt]?frac *\{", _group("numerator")),
    Kind("\\", r"\\binom *\{", _group("choose")),
    Kind("\\", r"\\sqrt *\{", _group("root", "√")),
    Kind("\\", r"\\sqrt\[(\w+)\]\{", _root),
    Kind("\\", r"\\(?:text\w*|mathrm|operatorname)\{ ?(?P<kept>[^{}]+)\}", Keep(" ", " ")),
    Kind("\\", r"\\(?:begin|end)\{[\w*]+\}(?:\{[lcr|]+\})?|\\\\", ", "),
    Kind("\\", r"\\([a-zA-Z]+)", _command),
    Kind("\\", r"\\(?P<kept>[%$#&])", Keep()),
    Kind("\\", r"\\.", " "),
    Kind(
        "^_",
        r"[_^](?:\{|(?P<one>\\[a-zA-Z]+|\w)(?=(?P<more>[_^])?))",
        _limit,
        when=lambda state: state.limits and not "".join(state.groups[-1:]).startswith("limit"),
    ),
    Kind("^", r"\^(?:\\circ|\{\\circ\})", "°"),
    Kind("^", r"\^(?|\{(-?\d+)\}|(\d+))", lambda match, state: f"^{match[1]} "),
    Kind("^", r"\^\{", _group("power", "to the power of")),
    Kind("^", r"\^", lambda match, state: _words(state, "to the power of")),
    Kind("_", "_", lambda m, state: _words(state, "base" if state.last_word == "log" else "sub")),
    Kind("{", r"\{,\}", ","),
    Kind("{", r"\{", _group("")),
    Kind("}", r"\}(?:(?P<another> ?\{)|(?=(?P<more>[_^])?))", _end_group),
    Kind("-+*=<>", ".", lambda m, state: _operator({"-": "−", "*": "×"}.get(m[0], m[0]), state)),
    Kind(string.digits, r"(?<![\d.,])(\d{1,3})/(\d{1,3})(?![\d.^])", _fraction),
    Kind("/", "/", lambda match, state: _words(state, "over")),
    Kind("!", "!", lambda match, state: _words(state, "factorial")),
    Kind(
        "'", r"'(?=(\()?)", lambda match, state: _words(state, "prime of" if match[1] else "prime")
    ),
    Kind("|", r"\|(?=(?P<closed>[^|$\n]{1,40}\|)?)", _bar),
    Kind("(", r"(?<=[\d)])\(", " × ("),
    Kind("(", r"\((?P<kept>\w)\)", Keep(" ", " ")),
    Kind(string.ascii_letters, r"[a-zA-Z]{4,}", lambda match, state: f" {match[0]}"),
    Kind(string.ascii_letters, r"[a-zA-Z]+(?=(?P<call>\((?P<sum>\w+ ?[-+])?)?)", _letters),
)
