"""Reading a client's JSON. Unknown fields are ignored, and null is the same as absent."""

import json
import re
from collections.abc import Mapping
from typing import Any, TypeVar

from voicekit.errors import InputError, brief
from voicekit.server.limits import Refusal

T = TypeVar("T")
Json = dict[str, Any]

UNSUPPORTED = "unsupported_field"

_SURROGATE = re.compile("[\ud800-\udfff]")
_KINDS = {
    str: "a string",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    dict: "an object",
    list: "a list",
}


class Fields:
    """A JSON object whose values are checked as they are read."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = values

    @classmethod
    def parse(cls, data: str | bytes) -> "Fields":
        """Read a message or a body, which must be a JSON object."""
        try:
            values = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise InputError(f"the message is not JSON: {brief(error)}") from error
        if not isinstance(values, dict):
            raise InputError("the message must be a JSON object")
        return cls(values)

    def maybe(self, name: str, kind: type[T]) -> T | None:
        """A value, if it is there."""
        value = self.values.get(name)
        if value is None:
            return None
        if kind is int and type(value) is float and value.is_integer():
            value = int(value)
        elif kind is float and type(value) is int and abs(value) < 2**53:
            value = float(value)
        if type(value) is not kind:
            raise InputError(f"{name} must be {_KINDS[kind]}")
        if isinstance(value, str) and _SURROGATE.search(value):
            raise InputError(f"{name} has half of a surrogate pair: send whole characters")
        return value

    def get(self, name: str, default: T) -> T:
        """A value of the default's kind."""
        value = self.maybe(name, type(default))
        return default if value is None else value

    def need(self, name: str, kind: type[T]) -> T:
        """A value that must be there."""
        if (value := self.maybe(name, kind)) is None:
            raise InputError(f"{name} is missing: it must be {_KINDS[kind]}")
        return value

    def inner(self, name: str) -> "Fields":
        """An object, which may be absent."""
        return Fields(self.maybe(name, dict) or {})

    def each(self, name: str) -> list["Fields"]:
        """A list of objects, which may be absent."""
        items = self.maybe(name, list) or []
        if not all(isinstance(item, dict) for item in items):
            raise InputError(f"{name} must be a list of objects")
        return [Fields(item) for item in items]

    def choice(self, name: str, choices: Mapping[str, T], default: str) -> T:
        """What a word stands for."""
        if (word := self.get(name, default)) not in choices:
            raise InputError(f"{name} must be one of {', '.join(choices)}, not {word[:40]!r}")
        return choices[word]

    def refuse(self, name: str, cure: str, *harmless: str) -> None:
        """Refuse the request if it has this field, which would change what is said."""
        if (value := self.values.get(name)) and value not in harmless:
            raise Refusal(400, UNSUPPORTED, f"{name} is not supported: {cure}")

    def identifier(self, name: str) -> str:
        """A string, or an object's id. Anything else names nothing."""
        value = self.values.get(name)
        value = value.get("id") if isinstance(value, dict) else value
        return value if isinstance(value, str) else ""
