"""Portuguese, of Brazil unless another region is given."""

from voicekit.language import word_lists
from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import END, SPACE, Rule
from voicekit.text.languages.cldr.pack import Pack


class Portuguese(Pack):
    """Portugal has its own words for 16, 17 and 19, for a billion, and for a euro's cents."""

    words, tables, rows = word_lists.beside(__file__)
    with_cents = "{main} e {cents}"
    plural_endings = ("s",)
    date_of = "de"
    ordinal_mark = r"\.?(?:ª|[º°](?! ?[CF](?!\p{L})))(?!\p{L})"
    clock_word = r"horas|hrs?|hs?"

    def own_rules(self) -> list[Rule]:
        def every(match: Match, context: Context) -> str:
            hours = self.counting(int(match[1]), "horas", context)
            return f"{hours} em {hours} horas"

        def times(match: Match, context: Context) -> str:
            noun = "vez" if match[1] == "1" else "vezes"
            said = f"{self.counting(int(match[1]), noun, context)} {noun}"
            return f"{said} por" if match["per"] else said

        return [
            Rule(Kind.ABBREVIATION, r"(?<=% ?)a\.m(?=\.)", "ao mês", at=["a"]),
            Rule(Kind.NUMBER, rf"(\d\d?)h?/\1{SPACE}?(?:{self.clock_word}){END}", every),
            Rule(
                Kind.NUMBER,
                rf"([1-9]\d?)x(?:(?P<per>/)(?=\p{{L}})|{END}(?!{SPACE}\d))",
                times,
            ),
        ]

    def spelled(self, number: int, ruleset: str = "numbering") -> str:
        return super().spelled(number, ruleset).replace("um mil milhões", "mil milhões")

    def is_plural(self, value: float) -> bool:
        return value == 0 or super().is_plural(value)

    def cents(self, code: str) -> list[str]:
        is_european = code == "EUR" and self.region not in ("", "BR")
        return ["cêntimo", "cêntimos"] if is_european else super().cents(code)

    def fraction(self, whole: int | None, over: int, under: int, noun: str) -> str:
        feminine = bool(noun) and self.is_feminine(noun)
        if under == 2:
            part = "meia" if feminine else "meio"
        else:
            name = "terço" if under == 3 else self.spelled(under, "ordinal-masculine")
            name = f"{name}s" if over > 1 else name
            name = name if under <= 10 else f"{self.spelled(under)} avos"
            part = f"{self.spelled(over)} {name}"
        if whole is not None:
            first = self.spelled(whole, "cardinal-feminine" if feminine else "numbering")
            return f"{first} e {part}"
        return f"{part} de" if noun and under != 2 else part

    def day(self, day: int, context: Context) -> str:
        return super().day(day, context) if self.region in ("", "BR") else self.spelled(day)

    def date(self, day: str, month: str, year: str) -> str:
        return " de ".join(filter(None, [day, month, year]))

    def time(self, hour: int, minute: int, half: str) -> str:
        if half:
            hour = hour % 12 + (12 if half == "p" else 0)
        said = self.spelled(hour, "cardinal-feminine")
        if minute:
            return f"{said} e {self.spelled(minute)}"
        return f"{said} {'horas' if hour > 1 else 'hora'}"

    def of(self, number_word: str, noun: str) -> str:
        return "de " if number_word in self.words.millions else ""


PACK = Portuguese
