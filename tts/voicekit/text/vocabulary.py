"""English word lists that both the reading rules and the sentence rules use. All lower case."""


def words(text: str) -> frozenset[str]:
    """A set, from words separated by white space."""
    return frozenset(text.split())


def table(text: str) -> dict[str, str]:
    """A mapping, from "key=value" entries separated by commas."""
    pairs = (entry.strip().rsplit("=", 1) for entry in text.split(", ") if entry.strip())
    return {key: " ".join(value.split()) for key, value in pairs}


MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
CALENDAR = frozenset(name.lower() for name in MONTHS + WEEKDAYS)

DETERMINERS = words("a an the this that each every another my your his her its our their")
PREPOSITIONS = words(
    "about above across after against along among around as at before behind below between "
    "beyond by despite during for from in inside into near of off on onto over per since than "
    "through till to toward towards under until upon versus via with within without"
)
AUXILIARIES = words(
    "am is are was were be been being has have had do does did will would shall should can "
    "could may might must"
)
CONJUNCTIONS = words(
    "and or but nor so yet because although though while whereas if unless when where whether"
)
PRONOUNS = words("i you he she it we they me him us them who what which these those there")
# No sentence ends in one of these, and none is a noun.
FUNCTION_WORDS = DETERMINERS | PREPOSITIONS | AUXILIARIES | CONJUNCTIONS
# After an abbreviation, one of these with a capital starts a sentence and is not part of a name.
OPENERS = (FUNCTION_WORDS | PRONOUNS) - words("may will") | words(
    "how why whose here then now also however meanwhile moreover therefore thus instead still "
    "next finally later today tomorrow yesterday please let yes no not all both many most some "
    "several such other one once just only even thanks thank sorry call bring take see use try "
    "make ask go come keep don didn doesn isn"
)
# A capital letter after these is a label and not an initial: "vitamin C".
LABELS = words(
    "vitamin plan option type grade class group part section point figure table appendix exhibit "
    "hepatitis gate row block column model phase letter is or war generation"
)
