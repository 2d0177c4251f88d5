"""French."""

from voicekit.text.context import Context
from voicekit.text.languages.pack import Pack
from voicekit.text.vocabulary import table, words

_FEMININE_ENDINGS = ("ion", "té", "ette", "ule", "ence", "ance", "ure", "ée", "ie", "ine", "elle")
_FEMININE = words(
    "minute seconde foi nuit personne dose goutte carte lampe fenêtre porte pièce place livre "
    "tasse boîte chambre cuillère alarme tranche prise visite facture commande demande erreur page "
    "ligne lumière caméra once tonne taxe analyse étape chose nouvelle milliseconde couronne"
)
_MASCULINE = words(
    "million billion avion camion côté comité été véhicule module musée lycée incendie "
    "joule kilojoule kilowatt-heure"
)
_MILLIONS = ("million", "millions", "milliard", "milliards")


class Language(Pack):
    """Belgium and Switzerland have their own words for 70 and 90."""

    names = table(
        "number=numéro, of=de des du, to=à, and=et, over=sur, out of=sur, ratio=à, per=par, "
        "date of=(?!), yes=oui, no=non, stars=étoiles, money={main} {bare}, .=point, -=tiret, "
        "/=barre oblique, _=tiret bas, :=deux points, @=arobase, −=moins, +=plus, ±=plus ou moins, "
        "×=fois, ÷=divisé par, ==égale, <=moins de, >=plus de, ≤=au plus, ≥=au moins, "
        "≠=différent de, ≈=environ, ~=environ, %=pour cent, ‰=pour mille, °=degrés, &=et, #=dièse, "
        "*=étoile, §=paragraphe, →=vers, ↑=en hausse, ↓=en baisse, √=racine de, ^=puissance, "
        "²=au carré, ³=au cube, ∞=infini, |=barre, ⚠=attention, ?=point d'interrogation"
    ) | {",": "virgule"}
    abbreviations = table(
        "etc.=et cetera, max.=maximum, RDV=rendez-vous, rdv=rendez-vous, svp=s'il vous plaît, "
        "SVP=s'il vous plaît, s. v. p.=s'il vous plaît, av. J.-C.=avant Jésus-Christ, "
        "apr. J.-C.=après Jésus-Christ, et/ou=et ou, RDC=rez-de-chaussée"
    )
    leading = table(
        "M.=monsieur, MM.=messieurs, Mme=madame, Mmes=mesdames, Mlle=mademoiselle, Dr=docteur, "
        "Dre=docteure, Pr=professeur, St=saint, Ste=sainte, av.=avenue, bd=boulevard, n°=numéro, "
        "N°=numéro, nº=numéro, Nº=numéro, tél.=téléphone, env.=environ, réf.=référence, "
        "art.=article, chap.=chapitre, apt.=appartement, bât.=bâtiment, p. ex.=par exemple, "
        "ex.=exemple, c.-à-d.=c'est-à-dire, cf.=voir"
    )
    units = table(
        "j=duration-day, mn=duration-minute, sec=duration-second, ko=kilobyte, Ko=kilobyte, "
        "Mo=megabyte, Go=gigabyte, To=terabyte, euros=EUR, euro=EUR"
    )
    money = table(
        "EUR=euro|euros|centime|centimes, USD=dollar|dollars|cent|cents, "
        "GBP=livre|livres|penny|pence, CHF=franc|francs|centime|centimes"
    )
    scales = table(
        "k=mille|mille, m=million|millions, million=million|millions, millions=million|millions, "
        "milliard=milliard|milliards, milliards=milliard|milliards, mds=milliard|milliards"
    )
    function_words = words(
        "à au aux avec chez dans de des du en entre par pour sans sous sur vers avant après depuis "
        "pendant le la les l un une ce cet cette ces c d j n s qu et ou mais donc car si que qui "
        "ne je tu il elle on nous vous ils elles votre vos notre nos son sa ses est sont a ont "
        "sera était reste plus moins puis ensuite merci oui non demain hier voici veuillez inclus"
    )
    labels = words(
        "vitamine plan numéro n° chambre salle bureau étage ligne chaîne niveau étape option porte "
        "guichet zone type phase page chapitre tapez"
    )
    code_words = words(
        "code pin passe téléphone tél portable fax poste compte carte référence réf dossier "
        "contrat iban appelez composez terminant termine finissant"
    )
    links = words("est le au de du par se nous numéro n° secret confirmation vérification accès")
    date_words = words("le du au date")
    between = words("entre")
    clause_openers = words("mais car parce")
    ordinal_mark = r"(?:ers?|è?res?|i?èmes?|emes?|es?|ᵉʳ|ʳᵉ|ᵉ|nde?)(?![\p{L}\p{N}])"
    clock_word = r"heures?|h"

    def spelled(self, number: int, ruleset: str = "numbering") -> str:
        return super().spelled(number, ruleset).replace("-et-", " et ")

    def is_feminine(self, noun: str) -> bool:
        stem = noun.lower().split()[0].removesuffix("s")
        return stem in _FEMININE or (stem.endswith(_FEMININE_ENDINGS) and stem not in _MASCULINE)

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
        return ("d'" if noun[0] in "aeéiouh" else "de ") * (number_word in _MILLIONS)

    def phone_group(self, digits: str) -> str:
        """In pairs, as they are written."""
        return self.whole(digits) if len(digits) == 2 else self.digits(digits)
