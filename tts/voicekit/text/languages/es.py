"""Spanish."""

from voicekit.language import word_lists
from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.rule import SPACE, Rule
from voicekit.text.languages.cldr.pack import Pack


class Spanish(Pack):
    """Spanish readings. With no region, it does not guess at a number such as 1,250."""

    words, tables, rows = word_lists.beside(__file__)
    with_cents = "{main} con {cents}"
    plural_endings = ("s",)
    date_of = "del?"
    ordinal_mark = r"\.?(?:ᵉʳ|er|ª|º(?! ?[CF]))(?!\p{L})|\.°|(?:ro|do|to|vo|ra|da|ta|va)(?!\p{L})"
    clock_word = r"horas|hrs?|hs?"

    def own_rules(self) -> list[Rule]:
        """ "No." may be an answer, but not inside a sentence, nor before "de"."""
        return [
            Rule(Kind.WORD, rf"c/(?={SPACE}?\d)", "cada", at=["c"]),
            Rule(Kind.LEADING, r"No(?=\. de )", "número", at=["no"]),
            Rule(Kind.LEADING, rf"No(?=\.{SPACE}?\d)", "número", at=["no"], when=lambda c: c.last),
        ]

    def counting(self, number: int, noun: str, context: Context) -> str:
        if noun.startswith("por "):
            return self.spelled(number)
        return super().counting(number, noun, context)

    def ordinal(self, number: int, mark: str, noun: str, context: Context) -> str | None:
        if mark == "º" and not (self.is_noun(noun) or context.after({"el", "del", "al"})):
            return None  # often typed for degrees
        form = "feminine" if mark[-1] in "ªa" else "masculine"
        before_noun = mark[-1] in "ʳr" or self.is_noun(noun)
        short = form == "masculine" and before_noun and number % 100 != 11
        return self.spelled(number, f"ordinal-{form}-adjective" if short else f"ordinal-{form}")

    def fraction(self, whole: int | None, over: int, under: int, noun: str) -> str:
        feminine = bool(noun) and self.is_feminine(noun)
        if under == 2:
            part = "media" if feminine else "medio" if noun or whole is not None else "un medio"
        else:
            name = "tercio" if under == 3 else self.spelled(under, "ordinal-masculine")
            name = name if under <= 10 else self.spelled(under).replace(" y ", "i") + "avo"
            part = f"{self.spelled(over, 'cardinal-masculine')} {name.replace('aavo', 'avo')}"
            if over > 1:
                part += "s"
            if noun and whole is None:
                part += " de"
        if whole is None:
            return part
        return f"{self.spelled(whole, 'cardinal-feminine' if feminine else 'numbering')} y {part}"

    def decimal_word(self, written: str) -> str:
        return self.names[self.decimal_sign if self.region else written]

    def groups_by(self, sign: str, digits: str, is_money: bool) -> bool | None:
        if self.region:
            return sign != self.decimal_sign
        return True if digits == "000" or is_money else None

    def date(self, day: str, month: str, year: str) -> str:
        return " de ".join(filter(None, [day, month, year]))

    def time(self, hour: int, minute: int, half: str) -> str:
        said = self.spelled(hour, "cardinal-feminine")
        if minute:
            part = {15: "cuarto", 30: "media"}.get(minute) if 0 < hour <= 12 else None
            said += f" y {part or self.spelled(minute)}"
        elif not half and not 0 < hour <= 12:
            said += " horas"
        if half == "a":
            return f"{said} de la {'noche' if hour == 12 else 'mañana'}"
        if half == "p":
            late = "de la tarde" if hour % 12 < 8 else "de la noche"
            return f"{said} {'del mediodía' if hour == 12 else late}"
        return said

    def agrees_before(self, link: str) -> bool:
        return link == "o"

    def of(self, number_word: str, noun: str) -> str:
        return "de " if number_word.endswith(tuple(self.words.millions)) else ""


PACK = Spanish
