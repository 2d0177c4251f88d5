"""French."""

from voicekit.language import word_lists
from voicekit.text.engine.context import Context
from voicekit.text.languages.cldr.pack import Pack


class French(Pack):
    """Belgium and Switzerland have their own words for 70 and 90."""

    words, tables, rows = word_lists.beside(__file__)
    with_cents = "{main} {bare}"
    ordinal_mark = r"(?:ers?|è?res?|i?èmes?|emes?|es?|ᵉʳ|ʳᵉ|ᵉ|nde?)(?![\p{L}\p{N}])"
    clock_word = r"heures?|h"

    def spelled(self, number: int, ruleset: str = "numbering") -> str:
        return super().spelled(number, ruleset).replace("-et-", " et ")

    def ordinal(self, number: int, mark: str, noun: str, context: Context) -> str:
        if mark.startswith("nd"):
            return f"seco{mark}"
        feminine = mark.rstrip("s").endswith(("re", "ʳᵉ"))
        said = self.spelled(number, "ordinal-feminine" if feminine else "ordinal-masculine")
        return said.replace("cent et un", "cent un") + ("s" if mark.endswith("s") else "")

    def fraction(self, whole: int | None, over: int, under: int, noun: str) -> str:
        feminine = bool(noun) and self.is_feminine(noun)
        first = (
            ""
            if whole is None
            else self.spelled(whole, "cardinal-feminine" if feminine else "numbering")
        )
        if under == 2:
            ending = "e" if feminine else ""
            return f"{first} et demi{ending}" if first else f"un{ending} demi"
        name = {3: "tiers", 4: "quart"}.get(under) or self.spelled(under, "ordinal-masculine")
        if over > 1 and under != 3:
            name += "s"
        part = f"{self.spelled(over)} {name}"
        if first:
            return f"{first} et {part}"
        return f"{part} de" if noun else part

    def groups_by(self, sign: str, digits: str, is_money: bool) -> bool | None:
        """Thousands are parted by a space, but a dot is seen too."""
        if sign == ",":
            return False
        return True if digits == "000" or is_money or self.region == "BE" else None

    def time(self, hour: int, minute: int, half: str) -> str:
        if half:
            hour = hour % 12 + (12 if half == "p" else 0)
        minutes = self.spelled(minute, "cardinal-feminine") if minute else ""
        unit = "heures" if hour > 1 else "heure"
        return f"{self.spelled(hour, 'cardinal-feminine')} {unit} {minutes}"

    def of(self, number_word: str, noun: str) -> str:
        if number_word not in self.words.millions:
            return ""
        return "d'" if noun[0] in "aeéiouh" else "de "

    def phone_group(self, digits: str) -> str:
        """Read digits in pairs, as they are written."""
        return self.whole(digits) if len(digits) == 2 else self.digits(digits)


PACK = French
