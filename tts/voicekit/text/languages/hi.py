"""Hindi."""

import regex

from voicekit.language import word_lists
from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.rule import END, ODD_WORD, Rule
from voicekit.text.languages.cldr.pack import Pack

words, tables, rows = word_lists.beside(__file__)


class Hindi(Pack):
    """Numbers go in lakhs and crores, and agree with nothing."""

    words, tables, rows = words, tables, rows
    script = "Devanagari"
    with_cents = "{main} {cents}"
    ordinal_mark = r"(?:वाँ|वां|वीं|वें|वी|[लरथठ][ाीे])(?![\p{L}\p{M}])"
    clock_word = "बजे"

    def own_rules(self) -> list[Rule]:
        """espeak would take "OTP" for an English word."""
        others = rf"(?!(?:USD|INR|EUR|GBP|PIN|SIM|PAN){END})"
        return [
            Rule(
                Kind.CAPITALS,
                rf"{others}[A-Z]{{1,4}}{END}(?![-.@]\w)",
                lambda match, context: " ".join(self.names[letter] for letter in match[0]),
                at=[ODD_WORD],
            )
        ]

    def is_noun(self, word: str | None) -> bool:
        return word in words.counted

    def is_plural(self, value: float) -> bool:
        return value != 1

    def counting(self, number: int, noun: str, context: Context) -> str:
        return self.spelled(number)

    def ordinal(self, number: int, mark: str, noun: str, context: Context) -> str:
        """CLDR gives the masculine, whose ending is then changed to the one that was written."""
        said = self.spelled(number, "ordinal-masculine")
        if said.endswith("वाँ"):
            return said.removesuffix("वाँ") + (mark if mark.startswith("व") else "वाँ")
        vowel = regex.search("[ाीे]", mark)
        return said[:-1] + vowel[0] if vowel else said

    def fraction(self, whole: int | None, over: int, under: int, noun: str) -> str:
        if whole and under == 2:
            return self._and_a_half(whole)
        part = tables.fractions.get(f"{over}/{under}")
        part = part or f"{self.spelled(over)} बटा {self.spelled(under)}"
        return f"{self.spelled(whole)} सही {part}" if whole else part

    def _and_a_half(self, number: int) -> str:
        return {1: "डेढ़", 2: "ढाई"}.get(number) or f"साढ़े {self.spelled(number)}"

    def decimals(self, digits: str) -> str:
        return self.digits(digits)

    def decimal_word(self, written: str) -> str:
        return "दशमलव"

    def day(self, day: int, context: Context) -> str:
        return self.spelled(day)

    def year(self, year: int) -> str:
        if not 1100 <= year < 2000:
            return self.spelled(year)
        rest = self.spelled(year % 100) if year % 100 else ""
        return f"{self.spelled(year // 100)} सौ {rest}".rstrip()

    def is_year(self, number: int, context: Context) -> bool:
        return context.after(words.year) or context.after(self.month_numbers)

    def time(self, hour: int, minute: int, half: str) -> str:
        if not minute:
            said = f"{self.spelled(hour)} बजे"
        elif minute == 30 and 0 < hour <= 12:
            said = f"{self._and_a_half(hour)} बजे"
        else:
            said = f"{self.spelled(hour)} बजकर {self.spelled(minute)} मिनट"
        return f"{said} {self.names[half.upper()]} एम" if half else said


PACK = Hindi
