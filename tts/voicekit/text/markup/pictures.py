"""Emoji and other pictures are silent, but for the few that stand for a word."""

import regex

from voicekit.text.markup.markup import Keep, Markup

EMOJI = (
    r"\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}\u2500-\u27bf\u2800-\u28ff"
    r"\u2b00-\u2bff\U0001f000-\U0001fbff"
)
INVISIBLE = r"\p{Cc}\p{Cf}\p{Cs}\p{Co}\ufe00-\ufe0f\u20e3\ufffc\ufffd"
YES = "✅✔✓"
NO = "✖❌❎✗✘✕🚫⛔"
STARS = "★⭐"
_READ = f"{YES}{NO}{STARS}☆☑☐☒⚠♯♭♮©♂♀↔"
_SAME_AS = {
    "➕": "+",
    "➖": "−",
    "➗": "÷",
    "➡": "→",
    "➔": "→",
    "➜": "→",
    "⬆": "↑",
    "⬇": "↓",
}

is_emoji = regex.compile(f"[{EMOJI}]").match
is_invisible = regex.compile(f"[{INVISIBLE}]").match

OUTSIDE = (
    Markup("✖", r"(?<=\d ?).(?=\ufe0f? ?\d)", "×"),
    Markup("─━", r"(?<=\w ?)[─━]{1,2}(?= ?\w)", "—"),
    Markup(_READ, "(?<!\u200d)(?P<kept>.)", Keep()),
    Markup("".join(_SAME_AS), ".", lambda match, state: _SAME_AS[match[0]]),
    # Joiners shape some scripts' letters.
    Markup("\u200c\u200d", r"(?<=[\p{L}\p{Mn}])(?<!\ufe0f)(?P<kept>.)(?=\p{L})", Keep()),
)
