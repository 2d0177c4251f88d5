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
        return said.replace("cent et un", "cent un") + "s" * mark.endswith("s")

    def fraction(self, whole: int | None, over: int, under: int, noun: str) -> str:
        feminine = bool(noun) and self.is_feminine(noun)
        first = (
            ""
            if whole is None
            else self.spelled(whole, "cardinal-feminine" if feminine else "numbering")
        )
        if under == 2:
            return f"{first} et demi{'e' * feminine}" if first else f"un{'e' * feminine} demi"
        name = {3: "tiers", 4: "quart"}.get(under) or self.spelled(under, "ordinal-masculine")
        part = f"{self.spelled(over)} {name}{'s' * (over > 1 and under != 3)}"
        return f"{first} et {part}" if first else part + " de" * bool(noun)

    def groups_by(self, sign: str, digits: str, is_money: bool) -> bool | None:
        """Thousands are parted by a space, but a dot is seen too."""
        if sign == ",":
            return False
        return True if digits == "000" or is_money or self.region == "BE" else None

    def time(self, hour: int, minute: int, half: str) -> str:
        hour = hour % 12 + 12 * (half == "p") if half else hour
        minutes = self.spelled(minute, "cardinal-feminine") * bool(minute)
        return f"{self.spelled(hour, 'cardinal-feminine')} heure{'s' * (hour > 1)} {minutes}"

    def of(self, number_word: str, noun: str) -> str:
        return ("d'" if noun[0] in "aeéiouh" else "de ") * (number_word in self.words.millions)

    def phone_group(self, digits: str) -> str:
        """Read digits in pairs, as they are written."""
        return self.whole(digits) if len(digits) == 2 else self.digits(digits)


PACK = French
