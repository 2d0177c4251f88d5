"""English: the reading rules, a file for each family. language.py puts them in order."""
