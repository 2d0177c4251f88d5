"""From words to the phoneme ids that a local model reads."""
