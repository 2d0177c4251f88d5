"""Contexts that have lost text. The rest of "Do not | take the pills" must never be said alone."""

from voicekit.server import limits
from voicekit.server.limits import Refusal


class RefusedContexts:
    """One socket's refused contexts. Each stays refused until its client ends it."""

    def __init__(self) -> None:
        self._causes: dict[str, Refusal] = {}

    def add(self, context: str, cause: Refusal) -> None:
        """A Refusal from this ends the socket: forgetting a context would let it speak."""
        self._causes.setdefault(context[: limits.ID_CHARS + 1], cause)
        if len(self._causes) > limits.REFUSED_CONTEXTS:
            message = f"over {limits.REFUSED_CONTEXTS:,} refused contexts are open: connect again"
            raise Refusal(429, "too_many_contexts", message)

    def refusal(self, context: str) -> Refusal | None:
        """What to answer to more text for this context, if it is refused."""
        if not (cause := self._causes.get(context[: limits.ID_CHARS + 1])):
            return None
        message = f"earlier text of this context was refused, so start a new one ({cause})"
        return Refusal(cause.status, cause.code, message)

    def end(self, context: str) -> None:
        """Forget a context, so that its id may be used again."""
        self._causes.pop(context[: limits.ID_CHARS + 1], None)
