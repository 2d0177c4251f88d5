"""Reading text that is still arriving, by the rules of any language."""
