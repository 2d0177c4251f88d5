"""Language codes and word lists, for the text rules, the voices and the phone line."""
