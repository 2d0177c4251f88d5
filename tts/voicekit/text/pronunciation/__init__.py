"""English words that the phonemizer would get wrong, and their sounds."""
