"""The start of a Markdown text, made whole."""

import regex

_FENCE = regex.compile(r"(?m)^ *(`{3,})")
_MARK = regex.compile(r"\\[()\[\]]|\\.|`+|\*+|~~|_+|\$\$|[\[\]]")
_CLOSERS = {"\\(": "\\)", "\\[": "\\]"}


def closed(text: str) -> str:
    """Close the marks that a text's last paragraph leaves open: "**Dr." gives "**Dr.**".

    A link that has not got as far as its target loses its opening bracket instead.
    """
    fences = _FENCE.findall(text)
    if len(fences) % 2:
        return f"{text}\n{fences[-1]}"
    opened: list[tuple[str, int]] = []  # what would close each mark, and where that mark stands
    for match in _MARK.finditer(text, max(text.rfind("\n\n"), text.rfind("\n\r\n"), 0)):
        mark, before, after = (
            match[0],
            text[match.start() - 1 : match.start()],
            text[match.end() :][:1],
        )
        closers = [closer for closer, _ in opened]
        literal = bool(closers) and closers[-1][0] in "`\\$"
        closes_emphasis = before.strip() and not literal
        if mark in closers and (mark[0] not in "*_" or closes_emphasis):
            del opened[len(closers) - 1 - closers[::-1].index(mark) :]
        elif literal:
            continue
        elif mark[0] in "*_" and before.strip() and "".join(closers[-2:]) == mark:
            del opened[-2:]  # "**bold and *both***"
        elif mark in _CLOSERS or mark == "$$":
            opened.append((_CLOSERS.get(mark, mark), match.start()))
        elif mark == "*" and after in set("#0123456789"):  # a phone's key, as in "dial *67"
            continue
        elif mark[0] in "`*_~[" and after.strip() and not before.isalnum():
            opened.append(("]" if mark == "[" else mark, match.start()))
    for closer, at in reversed(opened):
        text = text[:at] + text[at + 1 :] if closer == "]" else text + closer
    return text
