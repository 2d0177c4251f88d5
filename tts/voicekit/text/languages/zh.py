"""Mandarin."""

from voicekit.language import word_lists
from voicekit.text.languages.cjk.pack import CjkPack

words, tables, _ = word_lists.beside(__file__)
words.counters |= words.ranks

YEARS = range(1800, 2200)  # any other number of 年 is a length of time


class Mandarin(CjkPack):
    """Each sign is a word. The phonemizer groups them, since it has the dictionary."""

    words, tables = words, tables
    script = r"\p{Han}"
    word = r"\p{Han}"
    digit_names = tuple("零幺二三四五六七八九")  # 一 would be mistaken for 七
    hour = "点"

    def counting(self, number: int, counter: str) -> str:
        if counter == "年" and number in YEARS:
            return self.decimals(str(number)) + counter
        if number == 2 and (not counter or counter in words.ranks):
            return f"二{counter}"
        return self.spelled(number, "cardinal-alternate2") + counter

    def ordinal(self, number: int, counter: str) -> str:
        return self.spelled(number) + counter

    def minutes(self, minutes: int) -> str:
        return f"{'零' if 0 < minutes < 10 else ''}{self.spelled(minutes)}分"

    def signed(self, sign: str, unit: str) -> str:
        is_below_freezing = sign not in "+±" and unit.startswith(("°", "℃"))
        return "零下" if is_below_freezing else super().signed(sign, unit)


PACK = Mandarin
