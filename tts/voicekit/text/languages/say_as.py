"""The readings that `<say-as>` can ask for, in a pack's language."""

import regex

from voicekit.text.context import Context
from voicekit.text.languages import calendar, codes, figures
from voicekit.text.languages.pack import Pack
from voicekit.text.rules import dates


def read(kind: str, form: str, text: str, pack: Pack) -> str | None:
    """None if the text is not of that kind."""
    context = Context(pack.language, pack)
    if kind in ("cardinal", "number") and (
        match := regex.fullmatch(rf"([-−])?({figures.NUMBER})", text)
    ):
        number = figures.said(figures.parse(match[2], pack), "", pack, context)
        return " ".join([*[pack.names["−"]] * bool(match[1]), *number.split()])
    if kind == "ordinal" and (match := regex.fullmatch(r"([1-9]\d{0,2})\.?(\p{L}{0,4})", text)):
        return pack.ordinal(int(match[1]), match[2] or ".", "", context)
    if kind == "telephone" and regex.fullmatch(r"\+?[\d\s()./-]*\d", text):
        return codes.in_groups(text, pack)
    if kind == "time" and (match := regex.fullmatch(r"([01]?\d|2[0-4])[:.h]?([0-5]\d)", text)):
        return pack.time(int(match[1]), int(match[2]), "").strip()
    if kind == "date" and (parts := dates.fields(text, form, "dmy")) and parts[1]:
        return calendar.date(pack, context, parts[0], int(parts[1]), parts[2])
    return None
