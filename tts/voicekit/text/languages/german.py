"""German."""

from voicekit.text.context import Context
from voicekit.text.languages.pack import Pack
from voicekit.text.rules.rule import ODD_WORD, Rule
from voicekit.text.vocabulary import table, words

_FEMININE_ENDINGS = (
    *("e", "ung", "heit", "keit", "ion", "tät", "schaft", "ik"),
    *("nacht", "zeit", "person", "kapsel", "dosis", "nummer", "tür", "zahl", "nachricht", "bank"),
    *("sekunde", "urkunde", "spende", "blende", "legende"),
)
_NOT_FEMININE = ("ende", "name", "kunde", "auge", "gebäude", "byte", "ampere", "promille", "joule")
_MASCULINE_ENDINGS = (
    *("tag", "monat", "euro", "cent", "dollar", "franken", "termin", "meter", "liter", "tropfen"),
    *("löffel", "beutel", "stock", "platz", "versuch", "sensor", "schritt", "raum", "anruf"),
    *("fuß", "zoll", "punkt", "becher", "apfel"),
)
_DATIVE = words("in an auf mit nach vor seit von bei zu ab aus unter über")
_ACCUSATIVE = words("für um ohne gegen durch")
# The ending that an ordinal has after each of these.
_ENDINGS = {
    **dict.fromkeys(words("am im vom zum zur beim dem den des bis"), "n"),
    **dict.fromkeys(words("der die das ins jeder jede jedes dieser diese dieses"), ""),
    **dict.fromkeys(words("ab seit von"), "m"),
    **dict.fromkeys(words("jeden jedem diesen diesem"), "n"),
    **{
        stem + case: ending
        for stem in words("ein kein mein dein sein ihr unser")
        for case, ending in {"": "r", "e": "", "en": "n", "em": "n", "er": "n", "es": "n"}.items()
    },
}
_JOINING = words("und oder bis")
_YEAR_WORDS = words("jahr jahre jahres jahrgang baujahr seit anno geboren sommer winter herbst")


class Language(Pack):
    """A dot makes an ordinal, whose ending follows the word before it."""

    names = table(
        "number=Nummer, of=der des, to=bis, and=und, over=zu, out of=von, ratio=zu, per=pro, "
        "date of=(?!), yes=ja, no=nein, stars=Sterne, money={main} {cents}, .=Punkt, -=Strich, "
        "/=Schrägstrich, _=Unterstrich, :=Doppelpunkt, @=at, −=minus, +=plus, ±=plus minus, ×=mal, "
        "÷=geteilt durch, ==gleich, <=weniger als, >=mehr als, ≤=höchstens, ≥=mindestens, "
        "≠=ungleich, ≈=ungefähr, ~=etwa, %=Prozent, ‰=Promille, °=Grad, &=und, #=Raute, *=Stern, "
        "§=Paragraf, →=zu, ↑=steigend, ↓=fallend, √=Wurzel aus, ^=hoch, ²=hoch zwei, ³=hoch drei, "
        "∞=unendlich, |=Strich, ⚠=Achtung, ?=Fragezeichen"
    ) | {",": "Komma"}
    abbreviations = table(
        "usw.=und so weiter, etc.=et cetera, u. v. m.=und vieles mehr, o. Ä.=oder Ähnliches, "
        "MwSt.=Mehrwertsteuer, Str.=Straße, tgl.=täglich, mtl.=monatlich, p. a.=pro Jahr, "
        "Stk.=Stück, Tbl.=Tabletten, OG=Obergeschoss, EG=Erdgeschoss, n. Chr.=nach Christus, "
        "v. Chr.=vor Christus, und/oder=und oder"
    )
    leading = table(
        "z. B.=zum Beispiel, d. h.=das heißt, u. a.=unter anderem, u. U.=unter Umständen, "
        "i. d. R.=in der Regel, z. T.=zum Teil, bzw.=beziehungsweise, ca.=circa, "
        "ggf.=gegebenenfalls, evtl.=eventuell, inkl.=inklusive, exkl.=exklusive, zzgl.=zuzüglich, "
        "bzgl.=bezüglich, max.=maximal, mind.=mindestens, vgl.=vergleiche, sog.=sogenannte, "
        "Dr.=Doktor, Prof.=Professor, Hr.=Herr, Hrn.=Herrn, Fr.=Frau, med.=med, St.=Sankt, "
        "Nr.=Nummer, Tel.=Telefon, Abs.=Absatz, Zi.=Zimmer, Kto.=Konto, geb.=geboren"
    )
    units = table(
        "Std=duration-hour, Min=duration-minute, Sek=duration-second, qm=square-meter, Fr=CHF, "
        "Euro=EUR, Franken=CHF"
    )
    money = table(
        "EUR=Euro|Euro|Cent|Cent, USD=Dollar|Dollar|Cent|Cent, GBP=Pfund|Pfund|Penny|Pence, "
        "CHF=Franken|Franken|Rappen|Rappen, JPY=Yen|Yen|Sen|Sen, "
        "INR=Rupie|Rupien|Paisa|Paise"
    )
    scales = table(
        "k=tausend|tausend, m=Million|Millionen, tsd=tausend|tausend, mio=Million|Millionen, "
        "million=Million|Millionen, millionen=Million|Millionen, mrd=Milliarde|Milliarden, "
        "milliarde=Milliarde|Milliarden, milliarden=Milliarde|Milliarden"
    )
    function_words = (
        frozenset(_ENDINGS)
        | _DATIVE
        | _ACCUSATIVE
        | words(
            "und oder aber denn doch wenn falls weil dass ob als wie was wer wo wann warum ich du "
            "er sie es wir man ist sind war hat haben wird werden kann können soll sollen möchten "
            "bitte danke dann danach dort hier heute morgen gestern jetzt nun so auch noch nur "
            "nicht ja nein leider außerdem deshalb dazu damit alle alles vielen gern gerne passt "
            "nehmen kommen bringen rufen"
        )
    )
    labels = words(
        "vitamin plan nummer nr zimmer raum gleis linie kanal stufe schritt option taste tür zone "
        "typ phase seite kapitel programm schalter"
    )
    code_words = words(
        "code pin tan passwort kennwort nummer nr telefon tel fax durchwahl konto karte iban plz "
        "postleitzahl endung endziffern endet notruf wählen erreichen"
    )
    links = words("ist lautet die der den mit auf unter sie uns")
    date_words = words("am vom zum den dem bis ab seit der datum")
    between = words("zwischen")
    clause_openers = words("aber weil sondern denn")
    ordinal_mark = r"(?=\.(?![\d\-–—.]))"
    clock_word = r"Uhr|h"
    half_of_day = r"(?P<half>[aApP])\. ?[mM]"  # "am" is a word
    capital_nouns = dotted_ordinals = True

    def __init__(self, language: str, region: str) -> None:
        super().__init__(language, region)
        self.month_numbers |= {"januar": 1, "jänner": 1, "mär": 3, "mrz": 3, "jun": 6, "jul": 7}

    def own_rules(self) -> list[Rule]:
        street = r"(\p{Lu}\p{Ll}{2,30}?-?[sS]tr)(?=\.)"
        return [Rule("street", [ODD_WORD], street, lambda m, c: ("abbreviation", f"{m[1]}aße"))]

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
        fitting = filter(noun.lower().split()[0].endswith, _FEMININE_ENDINGS + _NOT_FEMININE)
        return max(fitting, key=len, default="") in _FEMININE_ENDINGS

    def counting(self, number: int, noun: str, context: Context) -> str:
        if number != 1 or noun == "Uhr":
            return self.spelled(number, "cardinal-masculine")
        if self.is_feminine(noun):
            return "einer" if context.after(_DATIVE) else "eine"
        if context.after(_ACCUSATIVE) and noun.lower().endswith(_MASCULINE_ENDINGS):
            return "einen"
        return "einem" if context.after(_DATIVE) else "ein"

    def _ending(self, context: Context) -> str | None:
        before = [word.lower() for word in context.recent]
        if before[-1:] and before[-1] in self.weekday_numbers:
            before = before[:-1]  # "am Dienstag, 3. Mai"
        elif not context.last:
            return None
        if before[-1:] and before[-1] in _JOINING and len(before) > 2 and before[-2][0].isdigit():
            before = before[:-2]  # "am 3. und 4. Mai"
        if before[-1:] == ["der"] and before[-2:-1] and before[-2] in _DATIVE:
            return "n"
        return _ENDINGS.get(before[-1]) if before else None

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
        elif not goes_on and context.last.lower() not in words("am vom zum dem den der"):
            return None  # "Wählen Sie die 7."
        return self._declined(number, ending)

    def fraction(self, whole: int | None, over: int, under: int, noun: str) -> str:
        first = "" if whole is None else self.spelled(whole, "cardinal-masculine")
        if under == 2 and (first or not noun):
            return f"{first}einhalb" if first else "ein halb"
        if under == 2:
            masculine = noun.lower().endswith(_MASCULINE_ENDINGS)
            return "eine halbe" if self.is_feminine(noun) else f"ein halbe{'sr'[masculine]}"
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
        return 1100 <= number < 2000 and context.after(_YEAR_WORDS)

    def time(self, hour: int, minute: int, half: str) -> str:
        hour = hour % 12 + 12 * (half == "p") if half else hour
        return (
            f"{self.spelled(hour, 'cardinal-masculine')} Uhr {self.spelled(minute) * bool(minute)}"
        )

    def list_number(self, number: int) -> str:
        return self.spelled(number, "ordinal-n") + "s"
