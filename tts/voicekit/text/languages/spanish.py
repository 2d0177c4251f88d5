"""Spanish."""

from voicekit.text.context import Context
from voicekit.text.languages.pack import Pack
from voicekit.text.vocabulary import table, words

_FEMININE_ENDINGS = ("a", "ión", "ione", "dad", "dade", "tad", "tade", "tud", "tude", "umbre")
_FEMININE = words(
    "vez vece noche tarde clase parte llave luz luce dosi calle mano foto fuente imagen imágene "
    "red rede mujer mujere base fase serie nube torre flor flore"
)
_MASCULINE = words(
    "día mapa problema sistema programa idioma clima tema síntoma sofá planeta diagrama lempira "
    "balboa córdoba avión avione camión camione"
)
_MILLIONS = ("millón", "millones", "billón", "billones")


class Language(Pack):
    """With no region, it guesses neither way at a number such as 1,250."""

    names = table(
        "number=número, of=de del, to=a, and=y, over=sobre, out of=sobre, ratio=a, per=por, "
        "date of=del?, yes=sí, no=no, stars=estrellas, money={main} con {cents}, .=punto, -=guion, "
        "/=barra, _=guion bajo, :=dos puntos, @=arroba, −=menos, +=más, ±=más o menos, ×=por, "
        "÷=entre, ==igual a, <=menos de, >=más de, ≤=como máximo, ≥=como mínimo, ≠=distinto de, "
        "≈=aproximadamente, ~=aproximadamente, %=por ciento, ‰=por mil, °=grados, &=y, "
        "#=almohadilla, *=asterisco, §=apartado, →=a, ↑=sube, ↓=baja, √=raíz de, ^=elevado a, "
        "²=al cuadrado, ³=al cubo, ∞=infinito, |=barra, ⚠=atención, ?=interrogación"
    ) | {",": "coma"}
    abbreviations = table(
        "etc.=etcétera, aprox.=aproximadamente, máx.=máximo, mín.=mínimo, Ud.=usted, Uds.=ustedes, "
        "Vd.=usted, EE. UU.=Estados Unidos, S. A.=ese a, S. L.=ese ele, dcha.=derecha, "
        "izq.=izquierda, izda.=izquierda, a. C.=antes de Cristo, d. C.=después de Cristo, "
        "s/n=sin número, y/o=y o, incl.=incluido"
    )
    leading = table(
        "Dr.=doctor, Dra.=doctora, Sr.=señor, Sra.=señora, Srta.=señorita, Sres.=señores, "
        "Dña.=doña, Lic.=licenciado, Lcda.=licenciada, Ing.=ingeniero, Prof.=profesor, "
        "Profa.=profesora, Sta.=santa, Sto.=santo, av.=avenida, avda.=avenida, pza.=plaza, "
        "C/=calle, núm.=número, n.º=número, nº=número, n°=número, N.º=número, Nº=número, "
        "N°=número, nro.=número, tel.=teléfono, tfno.=teléfono, ext.=extensión, pág.=página, "
        "págs.=páginas, art.=artículo, cap.=capítulo, dpto.=departamento, depto.=departamento, "
        "cta.=cuenta, ref.=referencia, hab.=habitación, p. ej.=por ejemplo, vs.=contra"
    )
    units = table(
        "seg=duration-second, hr=duration-hour, hrs=duration-hour, hs=duration-hour, gr=gram"
    )
    money = table(
        "EUR=euro|euros|céntimo|céntimos, USD=dólar|dólares|centavo|centavos, "
        "GBP=libra|libras|penique|peniques"
    )
    scales = table(
        "k=mil|mil, m=millón|millones, mil millones=mil millones|mil millones, mil=mil|mil, "
        "millón=millón|millones, millones=millón|millones, billón=billón|billones, "
        "billones=billón|billones"
    )
    function_words = words(
        "a al ante con contra de del desde en entre hacia hasta para por según sin sobre tras el "
        "la los las lo un una unos unas y e o u ni pero sino que si no sí se le les me te nos su "
        "sus mi mis tu tus es son era fue será está están estará ha han hay tiene sigue queda más "
        "menos ya cada como cuando porque este esta ese esa hoy mañana ayer ahora luego después "
        "antes también usted yo él ella gracias"
    )
    labels = words(
        "vitamina plan número habitación sala consulta consultorio piso planta línea canal nivel "
        "paso opción puerta ventanilla zona tipo fase página capítulo pulse marque presione oprima"
    )
    code_words = words(
        "código pin clave contraseña teléfono tel tfno móvil celular fax extensión ext cuenta "
        "tarjeta referencia ref expediente póliza folio iban clabe dni nie postal llame llámenos "
        "llámanos llama llamar llamando termina terminada terminado acaba acabada"
    )
    links = words(
        "es de del al el en su número núm nº n.º verificación acceso confirmación seguridad"
    )
    date_words = words("el del al día fecha vence hasta desde")
    between = words("entre")
    clause_openers = words("pero porque aunque")
    ordinal_mark = r"\.?(?:ᵉʳ|er|ª|º(?! ?[CF]))(?!\p{L})|\.°|(?:ro|do|to|vo|ra|da|ta|va)(?!\p{L})"
    clock_word = r"horas|hrs?|hs?"

    def is_feminine(self, noun: str) -> bool:
        stem = noun.lower().split()[0].removesuffix("s")
        return stem in _FEMININE or (stem.endswith(_FEMININE_ENDINGS) and stem not in _MASCULINE)

    def counting(self, number: int, noun: str, context: Context) -> str:
        if noun.startswith("por "):
            return self.spelled(number)
        return super().counting(number, noun, context)

    def ordinal(self, number: int, mark: str, noun: str, context: Context) -> str | None:
        if mark == "º" and not (self.is_noun(noun) or context.after(words("el del al"))):
            return None  # often typed for degrees
        form = "feminine" if mark[-1] in "ªa" else "masculine"
        short = (
            form == "masculine" and (mark[-1] in "ʳr" or self.is_noun(noun)) and number % 100 != 11
        )
        return self.spelled(number, f"ordinal-{form}" + "-adjective" * short)

    def fraction(self, whole: int | None, over: int, under: int, noun: str) -> str:
        feminine = bool(noun) and self.is_feminine(noun)
        if under == 2:
            part = "media" if feminine else "medio" if noun or whole is not None else "un medio"
        else:
            name = "tercio" if under == 3 else self.spelled(under, "ordinal-masculine")
            name = name if under <= 10 else self.spelled(under).replace(" y ", "i") + "avo"
            part = f"{self.spelled(over, 'cardinal-masculine')} {name.replace('aavo', 'avo')}"
            part += "s" * (over > 1) + " de" * bool(noun and whole is None)
        if whole is None:
            return part
        return f"{self.spelled(whole, 'cardinal-feminine' if feminine else 'numbering')} y {part}"

    def decimal_word(self, written: str) -> str:
        return self.names[self.decimal_sign if self.region else written]

    def groups_by(self, sign: str, digits: str, is_money: bool) -> bool | None:
        if self.region:
            return sign != self.decimal_sign
        return True if digits == "000" or is_money else None

    def date(self, day: str, month: str, year: str) -> str:
        return " de ".join(filter(None, [day, month, year]))

    def time(self, hour: int, minute: int, half: str) -> str:
        said = self.spelled(hour, "cardinal-feminine")
        if minute:
            part = {15: "cuarto", 30: "media"}.get(minute) if 0 < hour <= 12 else None
            said += f" y {part or self.spelled(minute)}"
        elif not half and not 0 < hour <= 12:
            said += " horas"
        if half == "a":
            return f"{said} de la {'noche' if hour == 12 else 'mañana'}"
        if half == "p":
            late = "de la tarde" if hour % 12 < 8 else "de la noche"
            return f"{said} {'del mediodía' if hour == 12 else late}"
        return said

    def span(self, first: int | None, last: int | None, counted: bool) -> str:
        return "o" if counted and first is not None and first < 6 and last == first + 1 else "a"

    def agrees_before(self, link: str) -> bool:
        return link == "o"

    def of(self, number_word: str, noun: str) -> str:
        return "de " * (number_word.endswith(_MILLIONS))
