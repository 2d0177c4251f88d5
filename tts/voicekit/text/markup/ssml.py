"""The tags that steer the voice: SSML's, Cartesia's, and `[pause]`.

LLMs write these, and not always well. So an attribute that cannot be used is passed over, a tag
with no `>` ends after its attributes, and no text waits long for a closing tag.
"""

import html

import regex
from anyascii import anyascii

from voicekit.text.engine.cursor import Match, Pattern
from voicekit.text.engine.directives import Pause, Prosody, Say
from voicekit.text.languages import tagged
from voicekit.text.languages.en.vocabulary import words
from voicekit.text.markup.markup import BREAK, Direct, Markup, Result, State, parting
from voicekit.text.markup.pictures import EMOJI, INVISIBLE

STRENGTHS_S = {
    "none": 0,
    "x-weak": 0.1,
    "weak": 0.25,
    "medium": 0.5,
    "strong": 0.8,
    "x-strong": 1.2,
}
LENGTHS_S = {"brief": 0.25, "short": 0.25, "slight": 0.25, "small": 0.25, "long": 1.2}
RATES = {"x-slow": 0.6, "slow": 0.8, "medium": 1, "default": 1, "fast": 1.25, "x-fast": 1.5}
VOLUMES = {"silent": 0, "x-soft": 0.25, "soft": 0.5, "medium": 1, "default": 1, "loud": 1.4}
VOLUMES["x-loud"] = 2
RATE_LIMITS, VOLUME_LIMITS = (0.25, 4.0), (0.0, 2.0)

_NAMES = "break|pause|spell|say-as|sub|phoneme|prosody|speed|volume"
_OTHER_NAMES = "speak|emphasis|emotion|voice|lang|mark|s"

_QUOTE = r"""\\?["'“”‘’]"""
_ENDS_VALUE = rf"(?=[\s,]*(?:/?>|[\w:-]+\s*=)|{_QUOTE})"
_TEXT_VALUE = r"""\\?["“”][^"“”<>\n]{0,220}?\\?["“”]|'[^'<>\n]{0,220}'"""
# A measure has few words, so that a quote that is not closed holds up no more than those.
_VALUE = (
    rf"{_QUOTE}(?:[^\s\"“”]{{1,20}}+ ){{0,8}}?[^\s\"'“”‘’]*?{_QUOTE}{_ENDS_VALUE}"
    rf"|{_QUOTE}[^\s\"'“”‘’<>]*(?: [\p{{L}}%]+(?={_QUOTE}))?{_QUOTE}|(?:(?!/>)[^\s<>])*"
)
_MEASURES = "time|duration|strength|rate|volume|pitch|ratio"
_BEFORE_KEY = rf"(?:,?\s+|(?<={_QUOTE}))"
_ATTRIBUTES = (
    rf"(?:{_BEFORE_KEY}(?!{_MEASURES})(?P<key>[\w:-]+)\s*=\s*(?P<value>{_TEXT_VALUE})"
    rf"|{_BEFORE_KEY}(?P<key>[\w:-]+)\s*=(?:\s+(?={_QUOTE}))?(?P<value>{_VALUE})"
    rf"| (?P<key>{_MEASURES}|alphabet|format|interpret-as)(?P<value>)(?= ?/?>))*+"
)
# After an attribute, a word or a quote too many is a part of the tag.
_END = r"(?:\s*/?\s*>|(?(key)(?:[^\s<>]*(?: [^\s<>]+)? ?>|(?: ?/)?)|(?: [\w-]+ ?/>|(*FAIL))))"
_NOT_MENTIONED = r"(?! (?:tag|element)s?(?!\w))"
# Up to eight words, and any number of shorter parts such as single letters.
_CHAR = r"(?:(?!(?i:\[pause))[^\s<])"
_SHORT_PARTS = rf"(?:{_CHAR}{{1,2}}(?!{_CHAR})[ \xa0]*)*+"
_CONTENT = rf"\s*(?P<content>{_SHORT_PARTS}(?:{_CHAR}++[ \xa0]*{_SHORT_PARTS}){{0,8}}+)\s*"
_FIRST_WORD = r"(?P<content>[^\s<]*[\p{L}\p{N}])"
_BEFORE_PAUSE = r"(?P<paused>(?i:<break|<pause|\[pause))"
_NOT_PROSE = r"(?<! \p{Ll}{3}[^<>]*)"  # as follows a tag that was left open
_AMOUNT = r"(?:\d+(?:[.,]\d+)?|\.\d+)"
_TIME = (
    rf"(?P<amount>(?:[-+−])?{_AMOUNT}(?:e\d+)?)[ -]?"
    r"(?P<unit>ms|msecs?|milliseconds?|s|secs?|seconds?|m|min(?:ute)?s?|h|hrs?|hours?)?"
)
_SILENT = regex.compile(rf"[\s{EMOJI}{INVISIBLE}]+")


def _tag(names: str) -> str:
    return rf"(?i:<(?P<name>{names})(?![\w-]){_ATTRIBUTES}{_END})"


_PAUSE_WORDS = (
    rf"(?i: ?(?:a )?(?:(?P<length>{'|'.join(LENGTHS_S)})[ _-]|{_TIME} )?"
    rf"(?P<word>pauses?|break|silence|wait)(?:(?: for |[_-]|[ :=]{{1,3}}(?:- )?){_TIME})? ?)"
)
_PHONE = r"[\p{Ll}\p{Lm}\p{Lo}\p{Mn}]{1,5}"
_INLINE_PHONEMES = rf"<<(?P<content>{_PHONE}(?:\|{_PHONE})+)>>"  # Cartesia's
PAUSE_IN_BRACKETS = rf"\[{_PAUSE_WORDS}\](?!\()|(?<!\w)\({_PAUSE_WORDS}\)"
# Kokoro-FastAPI's. Its capitals in IPA are misaki's, for two sounds or a flapped t.
VOICE_TAG = r"\[(?i:voice): ?(?P<voice>[\w.#-][\w.#+(),:-]{0,200})\](?!\()"
RATE_TAG = r"\[(?i:rate): ?(?P<rate>\d{1,3}(?:\.\d{1,6})?|\.\d{1,6})\](?!\()"
_CAPITALS = str.maketrans(
    {"A": "eɪ", "I": "aɪ", "O": "oʊ", "W": "aʊ", "Y": "ɔɪ", "Q": "əʊ", "T": "t"}
)
_ONLY_IN_IPA = r"[\u0250-\u02ffæðŋθᵊᵻ]"  # so that [docs](/help/) and [menu](/café/) stay links
_IPA_LINK = (
    # One word or a name, since the words of any other link must not wait for its end.
    r"\[(?P<content>(?:\p{Lu}[^\s\[\]]{0,60} (?=\p{Lu})){0,3}[^\s\[\]]{1,60})\]"
    rf"\(/(?=[^/\n]*?{_ONLY_IN_IPA})(?P<ipa>[\p{{L}}\p{{M}}ˈˌː.' →↗↘↓]{{1,120}})/\)"
)
WHOLE_TAG = Pattern(
    rf"(?i)</?(?:{_NAMES}|{_OTHER_NAMES}|p)(?![\w-]){_ATTRIBUTES}\s*/?\s*>|\[{_PAUSE_WORDS}\]"
    rf"|{_INLINE_PHONEMES}|{VOICE_TAG}|{RATE_TAG}"
)


def _attributes(match: Match) -> dict[str, str]:
    found = {}
    for key, value in zip(match.captures("key"), match.captures("value"), strict=True):
        if quoted := regex.fullmatch(rf"{_QUOTE}(.*?)(?:{_QUOTE})?", value):
            value = quoted[1]
        found[key.lower()] = _cleaned(value)
    return found


def _cleaned(text: str) -> str:
    return _SILENT.sub(" ", html.unescape(text)).strip()


def _seconds(match: Match) -> float:
    """With no unit, 2 is seconds and 500 is milliseconds."""
    amount = max(0, float(match["amount"].replace(",", ".").replace("−", "-")))
    unit = (match["unit"] or ("ms" if amount >= 50 else "s")).lower()
    if unit.startswith(("ms", "milli")):
        return amount / 1000
    return amount * {"s": 1, "m": 60, "h": 3600}[unit[0]]


def _is_mentioned(match: Match, state: State) -> bool:
    bare = not (match["key"] or "/" in match[0][: match[0].find(">")])
    return bare and state.last_word in words.before_name and state.before.endswith(" ")


def _pause(seconds: float, match: Match, state: State) -> Result:
    return Direct(Pause(seconds)) if seconds else parting(match, state)


def _break(match: Match, state: State) -> Result | None:
    if _is_mentioned(match, state):
        return None
    given = _attributes(match)
    if time := regex.fullmatch(f"(?i){_TIME}", given.get("time") or given.get("duration", "")):
        return _pause(_seconds(time), match, state)
    seconds = STRENGTHS_S.get(given.get("strength", "").lower(), STRENGTHS_S["medium"])
    return _pause(seconds, match, state)


def _in_brackets(match: Match, state: State) -> Result | None:
    """ "[break]" may be a line of a timetable, and "press [pause]" names a key."""
    if not match["word"].lower().startswith("pause") and not (
        match["amount"] and match[0][0] == "["
    ):
        return None
    if match["amount"]:
        timetable = regex.match(r"(?i)min|m\Z|h", match["unit"] or "")
        return None if timetable else _pause(_seconds(match), match, state)
    is_listed = match["listed"] or regex.search(
        rf"(?:\],? (?:and|or)|\],|{BREAK}) *\Z", state.before
    )
    is_an_aside = match[0][0] == "(" and state.last_word
    if is_listed or state.last_word in words.before_name or is_an_aside:
        return None
    return Direct(Pause(LENGTHS_S.get((match["length"] or "").lower(), STRENGTHS_S["medium"])))


def _replaced(match: Match, state: State) -> Result | None:
    given, name, text = _attributes(match), match["name"].lower(), _cleaned(match["content"])
    if name == "sub":
        return (
            _for_content(match, Say(given["alias"], by_rules=True)) if given.get("alias") else None
        )
    if name == "phoneme":
        is_ipa = given.get("ph") and given.get("alphabet", "ipa").lower() == "ipa"
        return _for_content(match, Say(text, given["ph"])) if is_ipa else None
    kind = "spell" if name == "spell" else given.get("interpret-as", "").lower()
    if kind in tagged.SPELLING and given.get("alphabet", "").lower() == "nato":
        kind = "nato"
    return _said_as(match, state, kind, given.get("format", "").lower())


def _inline_phonemes(match: Match, state: State) -> Result | None:
    """They stand for no written word, so a voice that takes no IPA reads the nearest letters."""
    ipa = match["content"].replace("|", "")
    return _for_content(match, Say(regex.sub("[^a-z]", "", anyascii(ipa).lower()) or "a", ipa))


def _ipa_link(match: Match, state: State) -> Result | None:
    ipa = match["ipa"].translate(_CAPITALS).replace("ᵊ", "ə")
    return _for_content(match, Say(_cleaned(match["content"]).strip("*_`"), ipa))


def _said_as(match: Match, state: State, kind: str, form: str) -> Result | None:
    is_code = kind in tagged.SIGN_BY_SIGN
    state.spelling = (kind, form) if is_code and match.groupdict().get("paused") else None
    reading = state.language.say_as(kind, form, _cleaned(match["content"]))
    return _for_content(match, Say(reading, spelled=True, is_code=is_code)) if reading else None


def _for_content(match: Match, said: Say) -> Result | None:
    start, content = match.start("content"), match["content"].rstrip()
    return Direct(said, (start, start + len(content))) if _cleaned(content) else None


def _spelling_goes_on(match: Match, state: State) -> Result | None:
    assert state.spelling
    return _said_as(match, state, *state.spelling)


def _spelling_ends(match: Match, state: State) -> None:
    state.spelling = None


def _factor(value: str, named: dict[str, float], now: float, limits: tuple[float, float]) -> float:
    """A change such as "+20%" or "-6dB" counts from the value that is in force."""
    match = regex.fullmatch(rf"([-+]?)({_AMOUNT}) ?(%|db|x)?", value.lower())
    if not match:
        return named.get(value.lower(), now)
    amount = float(match[1] + match[2].replace(",", "."))
    if match[3] == "db":
        amount = now * 10 ** (min(amount, 100) / 20)
    elif match[3] == "%" or amount > 10:
        amount = now * (1 + amount / 100) if match[1] else amount / 100
    elif amount <= 0:
        return now
    return min(max(amount, limits[0]), limits[1])


def _prosody(match: Match, state: State) -> Result | None:
    """`<prosody>` holds until it is closed; Cartesia's tags, until the next of their markup."""
    if not match["key"] and match["name"].lower() != "prosody":
        return None
    given, name, now = _attributes(match), match["name"].lower(), state.prosody
    if name != "prosody":
        given = {"rate" if name == "speed" else name: given.get("ratio", "")}
    if name == "prosody" and match[0].rstrip("> ").endswith("/"):
        return parting(match, state)
    if name == "prosody" or not match[0].rstrip("> ").endswith("/"):
        state.outer_prosody = now, state.outer_prosody
    state.prosody = Prosody(
        _factor(given.get("rate", ""), RATES, now.rate, RATE_LIMITS),
        _factor(given.get("volume", ""), VOLUMES, now.volume, VOLUME_LIMITS),
    )
    return Direct(state.prosody)


def _end_prosody(match: Match, state: State) -> Result:
    state.prosody, state.outer_prosody = state.outer_prosody or (state.prosody, None)
    return Direct(state.prosody)


def _dropped(match: Match, state: State) -> Result | None:
    return parting(match, state) if match["key"] else None


# These are tried at any character, after a pause within a spelling.
INSIDE_SPELLING = (
    Markup(
        "",
        rf"(?={_CHAR}){_CONTENT}(?=</|{_BEFORE_PAUSE}|{_NOT_PROSE}(?![\s\S]))",
        _spelling_goes_on,
    ),
    Markup("", rf"(?!\s|{_BEFORE_PAUSE}|(?i:</break|</pause))", _spelling_ends),
)
OUTSIDE = (
    Markup("<", _INLINE_PHONEMES, _inline_phonemes),
    Markup("[", _IPA_LINK, _ipa_link),
    Markup("[", f"{VOICE_TAG}|{RATE_TAG}", parting),  # only a server can act on these
    Markup("<", _tag("break|pause") + _NOT_MENTIONED, _break),
    Markup(
        "<",
        rf"(?i)<(?:break|pause)[ =](?:{_QUOTE})?{_TIME}(?:{_QUOTE})? ?/?>",
        lambda m, s: _pause(_seconds(m), m, s),
    ),
    Markup("[(", rf"(?:{PAUSE_IN_BRACKETS})(?=(?P<listed>(?:,|,? and|,? or) \[)?)", _in_brackets),
    Markup(
        "<",
        _tag("spell|say-as|sub|phoneme")
        + rf"(?<!/>){_CONTENT}(?=(?i:</(?P=name))|</?[\w-]*(?![\s\S]))",
        _replaced,
    ),
    Markup(
        "<",
        _tag("spell|say-as")
        + rf"(?<!/>){_CONTENT}(?={_BEFORE_PAUSE})"
        + rf"(?:{_NOT_PROSE}|(?=[^`]*?(?i:</(?P=name))))",
        _replaced,
    ),
    # With no closing tag in reach, these are for the next word.
    Markup("<", _tag("spell|say-as") + rf"(?<!/>){_FIRST_WORD}", _replaced),
    Markup("<", _tag("prosody|speed|volume") + _NOT_MENTIONED, _prosody),
    Markup("<", r"(?i)</(?:prosody|speed|volume)\s*>", _end_prosody),
    Markup("<", r"(?i)</s\s*>", BREAK),
    Markup("<", _tag(f"{_NAMES}|{_OTHER_NAMES}"), _dropped),
)
