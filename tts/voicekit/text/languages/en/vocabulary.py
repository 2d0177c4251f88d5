"""The English word lists of vocabulary.toml, and those that are made of several."""

from voicekit.language import word_lists

words, tables, rows = word_lists.beside(__file__)

MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

words.calendar = frozenset(name.lower() for name in MONTHS + WEEKDAYS)
# No sentence ends in one of these, and none is a noun.
words.function = words.determiners | words.prepositions | words.auxiliaries | words.conjunctions
words.openers |= (words.function | words.pronouns) - {"may", "will"}
words.measures |= words.dose_forms | words.containers | (words.lengths - {"m", "in"})
words.countable |= words.measures | words.irregular_plurals
words.time |= words.calendar
words.year |= words.calendar
words.duration |= words.waits
words.math |= words.arithmetic
words.dosing |= words.dose_forms | words.dose_units
