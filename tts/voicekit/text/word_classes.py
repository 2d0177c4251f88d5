"""Kinds of word that say what a number or a sign beside them means. All lower case.

Rules share these, and keep no such lists of their own. A word belongs in a class for what it means,
never for one sentence that it would mend.
"""

from voicekit.text.vocabulary import CALENDAR, words


def _and_plurals(text: str) -> frozenset[str]:
    singulars = words(text)
    return singulars | {
        word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s") for word in singulars
    }


# Things that are measured or counted.
PERIODS = words("second minute hour day night week weekday weekend month quarter year decade")
DOSE_FORMS = _and_plurals(
    "tablet tab pill capsule cap caplet dose puff drop spray patch vial injection shot lozenge "
    "suppository sachet syringe pen gtt"
)
DOSE_UNITS = words("mg mcg µg g ml cc iu u meq unit units")
CONTAINERS = _and_plurals("bottle bag box can jar pack packet tube carton tank tin container")
LENGTHS = words("km m cm mm µm nm mi yd ft in px feet") | _and_plurals(
    "inch foot yard mile meter metre centimeter centimetre millimeter millimetre kilometer "
    "kilometre pixel"
)
MEASURES = (  # "half a …"
    _and_plurals(
        "cup teaspoon tablespoon spoon spoonful pint quart gallon liter litre ounce pound kilo "
        "kilogram gram milligram milliliter ton tonne acre stick slice scoop serving portion "
        "glass block lap turn point share unit degree percent cent dollar euro volt watt"
    )
    | _and_plurals(" ".join(PERIODS))
    | DOSE_FORMS
    | CONTAINERS
    | LENGTHS - words("m in")
)
EXTENTS = words("long wide tall high deep away apart length width height depth distance x")
IRREGULAR_PLURALS = words("people men women children feet personnel staff teeth mice")
COUNTABLE = (
    MEASURES
    | IRREGULAR_PLURALS
    | words(
        "inhabitants residents households students members soldiers employees customers users "
        "followers subscribers visitors passengers patients fans votes seats views likes downloads "
        "words pages lines rows records items copies calories steps times tokens parameters "
        "characters digits requests jobs homes rooms thousand million billion"
    )
)
# A number after one of these is a quantity.
QUANTITIES = words(
    "population total sum count amount balance capacity average score salary price cost budget "
    "limit maximum minimum height length distance weight elevation altitude answer result equals"
)
APPROXIMATIONS = words("about approximately nearly almost over than only some roughly just")
NUMBER_WORDS = words(
    "one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty "
    "fifty sixty seventy eighty ninety"
)

# Time.
TIME_PREPOSITIONS = words("on by until till from since before after through thru between for to")
# Where the sentence has one of these, a day or an hour is likely meant.
TIME_WORDS = (
    CALENDAR
    | _and_plurals(
        "appointment visit date deadline birthday meeting exam surgery interview holiday "
        "delivery pickup flight departure arrival checkout check-in check-out reservation booking "
        "slot opening session lesson train bus ferry event follow-up"
    )
    | words(
        "today tomorrow yesterday tonight due dated born dob schedule scheduled reschedule "
        "rescheduled booked available open opens closed closes starts starting begins ends "
        "effective arrive arrives arrived arriving depart departs departing leave leaves leaving "
        "lands returning delivered shipped ships posted expected time hours "
        "morning afternoon evening"
    )
)
EXPIRY_WORDS = words("expire expires expired expiring expiry expiration exp valid")
WAITS = words("took takes lasts lasted wait timeout duration timer runtime")
DURATION_WORDS = WAITS | words("ran pace lap length split")
YEAR_WORDS = CALENDAR | words("in since until till the year a an his her its their early late mid")

# Words that introduce an identifier. The first kind always does.
CODE_WORDS = _and_plurals("code pin id passcode password extension digit") | words(
    "otp zip postcode ext isbn issn ssn mrn cpt icd npi ndc rx iban swift bic vin sku upc imei cvv "
    "cvc ein routing serial tracking locator combination plate identifier username"
)
# These are also verbs, or things that have a size or a year.
RECORD_WORDS = _and_plurals(
    "account acct order confirmation reference ref ticket invoice policy booking reservation case "
    "card claim member group patient customer transaction check cheque receipt shipment parcel "
    "package prescription license licence passport voucher coupon error status port loan"
)
CARDS = words("card visa mastercard amex checking savings")
PHONE_WORDS = words(
    "call calling dial text phone tel telephone fax ring contact mobile cell helpline "
    "hotline whatsapp"
)
# Their numbers are said in pairs: "room two oh four".
LABEL_WORDS = words(
    "room rm suite ste apt apartment flat flight route highway hwy gate unit interstate bus train "
    "form model box seat row platform terminal exit size"
)
VERSION_WORDS = words(
    "version v ver release python ios android macos ubuntu windows java php ruby node chrome "
    "firefox http tls section chapter"
)
POSITION_WORDS = words("page step question part slide episode attempt round item day week")
KEY_WORDS = words("press pressing hit tap push dial enter type select key keys button")

# Fields.
ARITHMETIC = words(
    "equals minus subtract multiply multiplied divide divided simplify simplifies solve calculate "
    "compute evaluate equation expression formula"
)
MATH_WORDS = (
    ARITHMETIC
    | _and_plurals("fraction answer result sum product ratio slope probability chance")
    | words(
        "numerator denominator equal plus times add simplified reduce reduces reduced convert cut "
        "half decimal larger bigger smaller greater"
    )
)
SCORE_WORDS = words(
    "score scores scored rate rated rating ratings stars grade graded marks quiz pain won win "
    "wins lost lose beat led lead tied final vote voted record correct correctly gpa"
)
GRADE_WORDS = words("grade grades graded got earned scored rated rating average")
RATIO_WORDS = words("ratio scale dilution odds mix aspect dilute diluted")
SPLIT_WORDS = words("split rule plan mix blend ratio coinsurance portfolio")
BLOOD_WORDS = words("blood rh donor donors transfusion type test tested result positive negative")
TEST_NAMES = words("rh rhd hiv hpv hcv hbv hsv covid er pr her2 ana gbs tb strep gram")
SIGHT_WORDS = words("vision acuity eyesight")
PRESSURE_WORDS = words("pressure bp systolic")
TEMPERATURE_WORDS = words(
    "fever temperature temp oven bake preheat heat high highs low lows degrees thermostat "
    "forecast store stored boils freezes melts warm cold hot"
)
DOSING_WORDS = (
    DOSE_FORMS
    | DOSE_UNITS
    | words("take takes taking give apply inject instill inhale prescribed sig prn po")
)
