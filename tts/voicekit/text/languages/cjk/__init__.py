"""The rules that Mandarin and Japanese share. Their numbers touch the words around them."""
