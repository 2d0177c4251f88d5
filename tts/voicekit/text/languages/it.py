"""Italian."""

import regex

from voicekit.language import word_lists
from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.rule import ODD_WORD, SPACE, Rule, as_written
from voicekit.text.languages.cldr.pack import Pack

_TAKES_UNO = regex.compile(r"s[^aeiouàèéìòù]|[xyz]|gn|p[ns]")


class Italian(Pack):
    """Only the number one agrees with its noun."""

    words, tables, rows = word_lists.beside(__file__)
    with_cents = "{main} e {cents}"
    ordinal_mark = r"(?:ª|\^(?!\d)|[º°](?! ?[CF](?!\p{L})))(?!\p{L})"
    plural_endings = "i", "e", "euro"
    clock_word = r"h"

    def __init__(self, language: str, region: str) -> None:
        super().__init__(language, region)
        del self.month_numbers["set"]  # "3 set" are more often sets than a day in September

    def own_rules(self) -> list[Rule]:
        """An article with an apostrophe is a word of its own before "8" or "avv."."""
        return [
            Rule(
                Kind.WORD, r"\p{L}{1,5}['’](?=\d|(?:avv|ing|art|int)\.)", as_written, at=[ODD_WORD]
            ),
            Rule(Kind.LEADING, rf"[nN][.°º](?={SPACE}?\d)", "numero", at=["n", "nº"]),
            Rule(Kind.WORD, r"[hH]24(?!\w)", "acca ventiquattro", at=["h"]),
        ]

    def counting(self, number: int, noun: str, context: Context) -> str:
        if number != 1 or noun == "percento":
            return self.spelled(number)
        if noun in self.words.feminine_plurals:  # as in "1-2 ore"
            return "una"
        if self.is_feminine(noun):
            return "un'" if noun[0] in "aeiou" else "una"
        return "uno" if _TAKES_UNO.match(noun) else "un"

    def fraction(self, whole: int | None, over: int, under: int, noun: str) -> str:
        feminine = bool(noun) and self.is_feminine(noun)
        if under == 2:
            part = "mezza" if feminine else "mezzo" if noun or whole is not None else "un mezzo"
        elif over == 1:
            part = f"un {self.spelled(under, 'ordinal-masculine')}"
        else:
            part = f"{self.spelled(over)} {self.spelled(under, 'ordinal-masculine')[:-1]}i"
        if whole is not None:
            first = self.spelled(whole, "cardinal-feminine" if feminine else "numbering")
            return f"{first} e {part}"
        return f"{part} di" if noun and under != 2 else part

    def time(self, hour: int, minute: int, half: str) -> str:
        if half:
            hour = hour % 12 + (12 if half == "p" else 0)
        said = "una" if hour == 1 else self.spelled(hour)
        return f"{said} e {self.spelled(minute)}" if minute else said

    def of(self, number_word: str, noun: str) -> str:
        return "di " if number_word in self.words.millions else ""


PACK = Italian
