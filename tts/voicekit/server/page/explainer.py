"""Tells the page how a word is read and pronounced, as `voicekit explain` does."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import asdict

from voicekit.errors import VoicekitError
from voicekit.server.service import Service
from voicekit.voices.voice import Pronunciation, Voice

Words = Sequence[Pronunciation]
Find = Callable[[Words], Pronunciation | None]
Answer = Callable[..., Awaitable[None]]  # it takes the fields of a message


def _here(at: int, words: Words) -> Pronunciation | None:
    return next((word for word in reversed(words) if word.span[0] <= at <= word.span[1]), None)


def _next(at: int, words: Words) -> Pronunciation | None:
    return next((word for word in words if word.span[0] > at), None)


def _previous(at: int, words: Words) -> Pronunciation | None:
    return next((word for word in reversed(words) if word.span[0] < at), None)


FINDERS = {"here": _here, "next": _next, "previous": _previous}  # from an offset in the text


class Explainer:
    """Works on a task, so that no interruption waits for it. Only the latest question waits."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._waiting: tuple[Voice, str, Find, Answer] | None = None
        self._task: asyncio.Task[None] | None = None

    def ask(self, voice: Voice, text: str, find: Find, answer: Answer) -> None:
        """The text is read from its start, since a word's reading depends on what came before."""
        self._waiting = voice, text, find, answer
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._work())

    async def _work(self) -> None:
        while self._waiting:
            question, self._waiting = self._waiting, None
            with suppress(ConnectionError):
                await self._explain(*question)

    async def _explain(self, voice: Voice, text: str, find: Find, answer: Answer) -> None:
        try:
            async with self._service.phonemizing:
                words = await asyncio.to_thread(
                    voice.pronounce, text, lexicon=self._service.lexicon
                )
        except VoicekitError as error:
            await answer(text=str(error))
        else:
            word = find(words)
            await answer(word=asdict(word) if word else None)
