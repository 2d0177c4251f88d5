"""German."""

from voicekit.language import word_lists
from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.rule import ODD_WORD, Rule
from voicekit.text.languages.cldr.pack import Pack

words, tables, rows = word_lists.beside(__file__)

_CASES = {"": "r", "e": "", "en": "n", "em": "n", "er": "n", "es": "n"}
tables.endings |= {stem + case: end for stem in words.declined for case, end in _CASES.items()}
words.function |= words.dative | words.accusative | tables.endings.keys()


class German(Pack):
    """A dot makes an ordinal, whose ending follows the word before it."""

    words, tables, rows = words, tables, rows
    with_cents = "{main} {cents}"
    ordinal_mark = r"(?=\.(?![\d\-–—.]))"
    clock_word = r"Uhr|h"
    half_of_day = r"(?P<half>[aApP])\. ?[mM]"  # "am" is a word
    capital_nouns = dotted_ordinals = True

    def __init__(self, language: str, region: str) -> None:
        super().__init__(language, region)
        self.month_numbers |= {"januar": 1, "jänner": 1, "mär": 3, "mrz": 3, "jun": 6, "jul": 7}

    def own_rules(self) -> list[Rule]:
        street = r"(\p{Lu}\p{Ll}{2,30}?-?[sS]tr)(?=\.)"
        return [
            Rule(Kind.STREET, street, lambda m, c: (Kind.ABBREVIATION, f"{m[1]}aße"), at=[ODD_WORD])
        ]

    def spelled(self, number: int, ruleset: str = "numbering") -> str:
        """espeak loses its way in a very long word."""
        said = super().spelled(number, ruleset)
        return (
            said.replace("tausend", "tausend ").replace(" st", "st").strip()
            if number > 9999
            else said
        )

    def is_feminine(self, noun: str) -> bool:
        """The longest ending decides: "Sekunde" is no kind of "Kunde"."""
        endings = words.feminine_endings | words.not_feminine_endings
        fitting = filter(noun.lower().split()[0].endswith, endings)
        return max(fitting, key=len, default="") in words.feminine_endings

    def counting(self, number: int, noun: str, context: Context) -> str:
        if number != 1 or noun == "Uhr":
            return self.spelled(number, "cardinal-masculine")
        if self.is_feminine(noun):
            return "einer" if context.after(words.dative) else "eine"
        if context.after(words.accusative) and noun.lower().endswith(
            tuple(words.masculine_endings)
        ):
            return "einen"
        return "einem" if context.after(words.dative) else "ein"

    def _ending(self, context: Context) -> str | None:
        before = [word.lower() for word in context.recent]
        if before[-1:] and before[-1] in self.weekday_numbers:
            before = before[:-1]  # "am Dienstag, 3. Mai"
        elif not context.last:
            return None
        if (
            before[-1:]
            and before[-1] in words.joining
            and len(before) > 2
            and before[-2][0].isdigit()
        ):
            before = before[:-2]  # "am 3. und 4. Mai"
        if before[-1:] == ["der"] and before[-2:-1] and before[-2] in words.dative:
            return "n"
        return tables.endings.get(before[-1]) if before else None

    def _declined(self, number: int, ending: str) -> str:
        return self.spelled(number, f"ordinal-{ending}".rstrip("-"))

    def ordinal(self, number: int, mark: str, noun: str, context: Context) -> str | None:
        ending, goes_on = self._ending(context), noun.islower() or self.is_noun(noun)
        if number > 1000:
            return None
        if ending is None:
            if not (noun.islower() or not context.count):
                return None
            ending = "" if self.is_noun(noun) and self.is_feminine(noun) else "r"
        elif not goes_on and context.last.lower() not in {"am", "vom", "zum", "dem", "den", "der"}:
            return None  # "Wählen Sie die 7."
        return self._declined(number, ending)

    def fraction(self, whole: int | None, over: int, under: int, noun: str) -> str:
        first = "" if whole is None else self.spelled(whole, "cardinal-masculine")
        if under == 2 and (first or not noun):
            return f"{first}einhalb" if first else "ein halb"
        if under == 2:
            masculine = noun.lower().endswith(tuple(words.masculine_endings))
            if self.is_feminine(noun):
                return "eine halbe"
            return "ein halber" if masculine else "ein halbes"
        name = self.spelled(under, "ordinal").capitalize() + "l"
        return f"{first} {self.spelled(over, 'cardinal-masculine')} {name}"

    def decimals(self, digits: str) -> str:
        return self.digits(digits)

    def groups_by(self, sign: str, digits: str, is_money: bool) -> bool | None:
        """The Swiss part thousands with an apostrophe, and write either decimal sign."""
        if self.decimal_sign == ".":
            return None if sign == "." else False
        return sign == "."

    def day(self, day: int, context: Context) -> str:
        ending = self._ending(context)
        return self._declined(day, "r" if ending is None else ending)

    def year(self, year: int) -> str:
        return self.spelled(year, "numbering-year")

    def is_year(self, number: int, context: Context) -> bool:
        return 1100 <= number < 2000 and context.after(words.year)

    def time(self, hour: int, minute: int, half: str) -> str:
        if half:
            hour = hour % 12 + (12 if half == "p" else 0)
        minutes = self.spelled(minute) if minute else ""
        return f"{self.spelled(hour, 'cardinal-masculine')} Uhr {minutes}"

    def list_number(self, number: int) -> str:
        return self.spelled(number, "ordinal-n") + "s"


PACK = German
