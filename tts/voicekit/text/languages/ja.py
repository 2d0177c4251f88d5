"""Japanese."""

from voicekit.language import word_lists
from voicekit.text.engine.context import Kind
from voicekit.text.engine.rule import ANY_WORD, Rule, either
from voicekit.text.languages.cjk.pack import CjkPack

words, tables, rows = word_lists.beside(__file__)
words.counters |= frozenset(rows.counters)

# A word is a stem with its endings and particles. A short one lets the sound start sooner.
_STEM = r"[おご]?\p{Han}{1,6}+|[\p{Katakana}ー]{1,12}+|\p{Hiragana}"
_OPENS_WORD = rf"[おご]\p{{Han}}|(?<=を)|{either(words.word_starts)}"
_ENDINGS = rf"(?:(?!{_OPENS_WORD})[\p{{Hiragana}}ー]){{0,10}}+"
_REST_OF_SYLLABLE = "[ぁぃぅぇぉゃゅょっんァィゥェォャュョッー]*+"
_DIGITS = "", "イチ", "ニ", "サン", "ヨン", "ゴ", "ロク", "ナナ", "ハチ", "キュウ"
_HUNDREDS = {1: "ヒャク", 3: "サンビャク", 6: "ロッピャク", 8: "ハッピャク"}
_THOUSANDS = {1: "セン", 3: "サンゼン", 8: "ハッセン"}
# The endings that are cut short before each kind of consonant, as in いっかい.
_CLIPPED_BEFORE_S = "イチ", "ハチ", "ジュウ"
_CLIPPED_BEFORE_K = (*_CLIPPED_BEFORE_S, "ロク", "ャク")


class Japanese(CjkPack):
    """Numbers are written in kanji, but in kana where a counter changes their sound.

    The phonemizer's dictionary knows few of those changes: it reads 十分 as "enough".
    """

    words, tables = words, tables
    script = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
    word = f"(?:{_STEM}){_ENDINGS}{_REST_OF_SYLLABLE}"
    digit_names = "ゼロ", "イチ", "ニー", "サン", "ヨン", "ゴー", "ロク", "ナナ", "ハチ", "キュー"
    hour = "時"

    def own_rules(self) -> list[Rule]:
        """A weekday in brackets is one sign, which alone would be read as "gold" or "soil"."""
        weekday = r"(?<=[(（])[月火水木金土日](?=[)）・])"
        return [Rule(Kind.WEEKDAY, weekday, lambda m, c: f"{m[0]}曜日", at=[ANY_WORD])]

    def spelled(self, number: int, ruleset: str = "cardinal") -> str:
        return super().spelled(number, ruleset) if number else "ゼロ"

    def counting(self, number: int, counter: str) -> str:
        if irregular := tables.irregular.get(f"{number}{counter}"):
            return irregular
        if counter not in rows.counters or not number % 10_000:
            return self.spelled(number) + counter
        myriads = self.spelled(number - number % 10_000) if number > 10_000 else ""
        kana = _in_kana(number % 10_000)
        said = _joined(kana, counter)
        stays_kanji = counter in words.safe_in_kanji and said == kana + rows.counters[counter][0]
        return self.spelled(number) + counter if stays_kanji else myriads + said

    def decimals(self, digits: str) -> str:
        return "".join(self.digit_names[int(digit)] for digit in digits)

    def day(self, day: int) -> str:
        return "ツイタチ" if day == 1 else super().day(day)


def _in_kana(number: int) -> str:
    """From 1 to 9,999."""
    thousands, hundreds, tens, ones = map(int, f"{number:04}")
    said = ""
    if thousands:
        said += _THOUSANDS.get(thousands) or f"{_DIGITS[thousands]}セン"
    if hundreds:
        said += _HUNDREDS.get(hundreds) or f"{_DIGITS[hundreds]}ヒャク"
    if tens:
        said += "ジュウ" if tens == 1 else f"{_DIGITS[tens]}ジュウ"
    return said + _DIGITS[ones]


def _joined(number: str, counter: str) -> str:
    """A number in kana, and its counter, with the changes that each makes to the other."""
    usual, *changed = rows.counters[counter]
    for ending in _DIGITS[1:]:
        if number.endswith(ending) and (both := tables.endings.get(ending + counter)):
            return number.removesuffix(ending) + both
    clipped = _CLIPPED_BEFORE_K if usual[0] in "カケコハヒフホパペ" else _CLIPPED_BEFORE_S
    if usual[0] in "カケコハヒフホパペサシセソツテト" and number.endswith(clipped):
        return f"{number[:-1]}ッ{changed[0] if changed else usual}"
    if changed and number.endswith(("サン", "セン", "ゼン")):
        return number + changed[-1]
    return number + usual


PACK = Japanese
