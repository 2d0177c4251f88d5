"""Languages other than English. languages/ has everyday sentences, as "written => said".

The sentences are model-written, and their readings are model-labelled.
"""

from pathlib import Path

import pytest
import regex

from support import python
from voicekit.text import sentences, spoken
from voicekit.text.languages import CJK_PACKS, PACKS, load
from voicekit.text.languages.cldr import quantities
from voicekit.types import Reading
from voicekit.voices.kokoro.alphabet import KokoroPhonemizer

CASES = [
    pytest.param(path.stem, *line.split(" => "), id=f"{path.stem}: {line[:30]}")
    for path in sorted(Path(__file__).with_name("languages").glob("*.txt"))
    for line in path.read_text(encoding="utf-8").splitlines()
    if not line.startswith("#")
]


@pytest.mark.parametrize(("language", "written", "said"), CASES)
def test_it_is_read_as_its_speakers_would(language, written, said):
    assert spoken(written, language=language) == said
    assert spoken(iter(written), language=language) == said


@pytest.mark.parametrize(
    ("language", "written", "said"),
    [
        ("es-MX", "$25.50", "veinticinco pesos con cincuenta centavos"),
        ("es_US", "$25.50", "veinticinco dólares con cincuenta centavos"),
        ("es-AR", "$1.500", "mil quinientos pesos"),
        ("es-MX", "US$3", "tres dólares estadounidenses"),
        ("es-MX", "1,250 kg", "mil doscientos cincuenta kilogramos"),
        ("es-MX", "1.250 kg", "uno punto doscientos cincuenta kilogramos"),
        ("es-ES", "1,250 kg", "uno coma doscientos cincuenta kilogramos"),
        ("es-ES", "1.250 kg", "mil doscientos cincuenta kilogramos"),
        # With no region, a listener hears what was written.
        ("es", "1,250 kg", "uno coma doscientos cincuenta kilogramos"),
        ("es", "1.250 kg", "uno punto doscientos cincuenta kilogramos"),
        (
            "es",
            "1,234.5 o 0.250",
            "mil doscientos treinta y cuatro punto cinco o cero punto doscientos cincuenta",
        ),
        ("es-US", "el 3/4/2027", "el tres barra cuatro barra dos mil veintisiete"),
        ("es-US", "el 12/25/2027", "el veinticinco de diciembre de dos mil veintisiete"),
        ("es-ES", "-4.5 °C", "menos cuatro coma cinco grados Celsius"),
        ("es-MX", "-4,5 °C", "menos cuatro punto cinco grados Celsius"),
        ("es-XX", "2 kg", "dos kilogramos"),
        ("de-CH", "Fr. 1’250.50", "eintausendzweihundertfünfzig Franken fünfzig Rappen"),
        ("de-CH", "1.250 kg", "eins Punkt zweihundertfünfzig Kilogramm"),
        ("de-CH", "-4.5 °C", "minus vier Komma fünf Grad Celsius"),
        ("de-AT", "am 3.1.2027", "am dritten Jänner zweitausendsiebenundzwanzig"),
        ("de", "1,659 €", "eins Komma sechs fünf neun Euro"),
        ("fr-BE", "75 et 92", "septante-cinq et nonante-deux"),
        ("fr-CA", "5,25 $", "cinq dollars vingt-cinq"),
        ("fr", "1.250 kg", "un point deux cent cinquante kilogrammes"),
        (
            "es-MX",
            "Marca 800 123 4567.",
            "Marca ocho cero cero, uno dos tres, cuatro cinco seis siete.",
        ),
        ("es-MX", "Tome 1 tableta c/8 h.", "Tome una tableta cada ocho horas."),
        ("es-MX", "Vive en el No. 1602.", "Vive en el número mil seiscientos dos."),
        ("es-MX", "No. 5 no caben.", "No. cinco no caben."),
        ("pt-BR", "O livro custa $20.", "O livro custa vinte dólares."),
        ("pt-PT", "16,01 €", "dezasseis euros e um cêntimo"),
        (
            "pt-PT",
            "1 250 km em 1/5/2027",
            "mil duzentos e cinquenta quilómetros em um de maio de dois mil e vinte e sete",
        ),
        ("pt-PT", "1 000 000 000", "mil milhões"),
        ("pt-PT", "Ligue 912 345 678", "Ligue nove um dois, três quatro cinco, seis sete oito"),
        ("en-IN", "1.4 Cr users, a 5L tank", "one point four crore users, a five liter tank"),
        ("cmn", "2个", "两个"),
    ],
)
def test_the_region_decides(language, written, said):
    assert spoken(written, language=language) == said


@pytest.mark.parametrize(
    ("language", "parts"),
    [
        ("de", ["Er kommt am 7. Okt. 2026, z. B. mit Dr. Lang.", "Es sind 21.", "Gut."]),
        ("de", ["Er fragte: „Wann?“", "Sie kam am 3.", "Dann ging er.", "»Schade«, sagte sie."]),
        ("de", ["1. Tür öffnen.", "2. Licht an."]),
        ("es", ["¿Viene la Dra. Gil?", "¡Sí!", "Trae pan, etc.", "¿Y el Sr. J. Ruiz?"]),
        ("fr", ["Bonjour\u202f!", "Il dit «\xa0Oui.\xa0»", "M. Roy vient ?", "« Non », dit-il."]),
        ("pt", ["A Dra. Silva vem às 14h.", "Traga o RG, etc.", "Obrigada!"]),
        ("it", ["Il dott. Rossi c'è lun-ven.", "Va bene?"]),
        ("hi", ["डॉ. शर्मा कल आएंगे।", "ठीक है?"]),
        ("zh", ["价格是3.5元。", "他说：“好！”", "可以吗？"]),
    ],
)
def test_each_languages_sentences(language, parts):
    text = " ".join(parts)
    assert list(sentences(text, language=language)) == parts
    assert list(sentences(iter(text), language=language)) == parts


@pytest.mark.parametrize(
    ("language", "kind", "text", "said"),
    [
        ("es", "digits", "120", "uno dos cero"),
        ("es", "characters", "a1@b", "A uno arroba B"),
        ("es", "ordinal", "3", "tercero"),
        ("es", 'date" format="mdy', "3/4/2027", "cuatro de marzo de dos mil veintisiete"),
        ("de", "date", "3.4.", "dritter April"),
        ("de", "ordinal", "3", "dritter"),
        ("de", "time", "1430", "vierzehn Uhr dreißig"),
        ("fr", "cardinal", "-0612", "moins zéro six un deux"),
        ("fr", "telephone", "06 12 34 56", "zéro six, douze, trente-quatre, cinquante-six"),
        ("fr", "ordinal", "abc", "abc"),
        ("it", "ordinal", "3", "terzo"),
        ("pt", "characters", "e1", "é um"),
        ("hi", "ordinal", "3", "तीसरा"),
        ("zh", "date", "2027-03-02", "二零二七年三月二日"),
        ("zh", "time", "1405", "十四点零五分"),
        ("zh", "ordinal", "2", "第二"),
        ("zh", "cardinal", "0200", "两百"),
        ("ja", "characters", "a1", "エー イチ"),
        ("ja", "telephone", "110", "イチ イチ ゼロ"),
    ],
)
def test_tags(language, kind, text, said):
    tagged = f'<say-as interpret-as="{kind}">{text}</say-as>'
    assert spoken(tagged, language=language).rstrip(".") == said


def test_a_lexicon_wins_and_an_alias_is_read_by_the_rules():
    text = '2 kg <sub alias="3 €">x</sub>'
    assert spoken(text, language="de", lexicon={"kg": "Kilo"}) == "zwei Kilo drei Euro"


@pytest.mark.parametrize("language", [*PACKS, *CJK_PACKS])
def test_every_unit_and_currency_has_a_name(language):
    for written in {
        *quantities.tables.units,
        *quantities.tables.signs,
        *quantities.words.codes,
        *load(language).pack.tables.units,
    }:
        said = spoken(f"3 {written}", language=language)
        assert not regex.search(r"[^\p{L}\p{M}\u200d '’-]|\p{Lu}{3}", said), written
        assert said.removeprefix(spoken("3", language=language)).strip(), written
        assert " " in said or language in CJK_PACKS, written


@pytest.mark.parametrize(
    ("language", "one", "feminine"),
    [
        ("es", "una", "oz lb h mph kcal ppm £ ₹ GBP gbp INR SEK NOK DKK CZK TRY"),
        ("de", "eine", "oz ms s min h mph kWh kwh kcal ₹ INR SEK NOK DKK CZK TRY"),
        ("fr", "une", "oz lb ms s min h kcal ppm £ ₹ GBP gbp INR SEK NOK DKK CZK TRY"),
    ],
)
def test_every_unit_and_currency_has_its_gender(language, one, feminine):
    every = {*quantities.tables.units, *quantities.tables.signs, *quantities.words.codes}
    found = {unit for unit in every if spoken(f"1 {unit}", language=language).split()[0] == one}
    assert found == set(feminine.split())


@pytest.mark.parametrize("language", ["es", "de", "fr", "it", "pt-br", "ru", "tr", "cmn", "hi"])
def test_no_sign_that_carries_meaning_is_dropped(language):
    phonemizer = KokoroPhonemizer(language)

    def sounds(text):
        readings = [*map(Reading, spoken(text, language=language).split())]
        return "".join(phonemizer.utterance(readings).symbols).strip(" ,.:")

    signs = [*"<>≤≥≠≈±−+=×÷/*#~%‰°&@→↑√^€£₹§∞✅❌⚠", "<="]
    assert [sign for sign in signs if len(sounds(f"x {sign} 7")) <= len(sounds("x 7"))] == []
    assert len(sounds("x -7")) > len(sounds("x 7"))
    assert len({sounds(f"{sign}7") for sign in "<>≤≥"}) == 4


@pytest.mark.parametrize(
    ("language", "written", "said"),
    [
        ("nl", "€ 1.250,50 of $1,250.50", "1250,50 euro of 1250,50 Amerikaanse dollar"),
        ("nl", "25,- € of €5/kg", "25 euro of 5 euro per kg"),
        ("nl", "3-5 dagen, 9:00-17:00, €5-€10", "3 tot 5 dagen, 9:00 tot 17:00, 5 tot 10 euro"),
        ("nl", "555-0147, 048213, AB-123", "5 5 5, 0 1 4 7, 0 4 8, 2 1 3, AB 123"),
        ("nl", "2027-04-03 was -5", "3 april 2027 was − 5"),
        ("nl", "1,250 kg op 192.168.100.200", "1,250 kg op 192.168.100.200"),
        ("nl", "€ 5 miljoen, €2 (-3%), 0-5", "5 miljoen euro, 2 euro, − 3 %, 0 tot 5"),
        ("ru", "1 250 ₽, 21 $, 5-й", "1250 российских рублей, 21 доллар США, 5-й"),
        ("sv_SE", "1 299 kr/mån", "1299 svenska kronor per mån"),
        ("xx", "€5, 3-5", "5 EUR, 3, 5"),
    ],
)
def test_a_language_with_no_rules_keeps_its_amounts(language, written, said):
    assert spoken(written, language=language) == spoken(iter(written), language=language) == said


# The others of Piper's that espeak speaks.
WITHOUT_RULES = (
    "ar bg ca cs cy da el eu fa fi he hu id is ka kk lb lv ml nb ne nl pl ro ru sk sl sq sr sv sw "
    "te tr uk ur vi"
)


@pytest.mark.parametrize("language", WITHOUT_RULES.split())
def test_no_price_range_or_code_gets_a_slash_or_a_minus(language):
    """espeak's own word for a sign may be English, and it reads a dash before a digit as minus."""
    text = "€5/kg, $3-5, 10%-20%, 3-5, 2-1, 1/2, 9:00-17:00, 555-0147, AB-123, 2027-04-03, 500/- ₹"
    assert not regex.search(r"[/−€$]|-\s*\d", spoken(text, language=language))
    assert "−" in spoken("-5 €", language=language) and "−" in spoken("€-5", language=language)


@pytest.mark.parametrize("language", [*PACKS, *CJK_PACKS])
def test_a_script_that_the_voice_lacks_is_transliterated(language):
    assert spoken("Москва", language=language) == "Moskva"


def test_only_the_language_in_use_is_loaded():
    code = """
import sys
from voicekit.text import spoken
for language in ("en", "de"):
    spoken("1", language=language)
    loaded = {module.removeprefix("voicekit.text.languages.") for module in sys.modules}
    print([name for name in ("babel", "de", "es") if name in loaded])
"""
    assert python(code).stdout.splitlines() == ["[]", "['babel', 'de']"]
