"""From a voice's name to its family. A family is imported only when one of its voices is used."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from voicekit.errors import InputError
from voicekit.language import locales
from voicekit.process import host, machine
from voicekit.voices.names import EXACT, FAST, KOKORO, LIGHT, PRECISIONS, in_full, is_remote

if TYPE_CHECKING:
    from voicekit.nn.backend import Backend
    from voicekit.voices.voice import Voice


def load(
    name: str,
    threads: int | None,
    variation: float,
    precision: str | None,
    language: str | None,
    device: str,
) -> Voice:
    """The voice with this name or path."""
    if precision not in (None, *PRECISIONS):
        raise InputError(f'precision must be "exact", "fast", "light" or None, not {precision!r}')
    if language is not None:
        locales.check(language)
    name = in_full(name)
    precision = precision or (EXACT if variation == 0 else FAST)
    fast = precision != EXACT
    on_gpu = machine.gpu_index(device) is not None
    if is_remote(name) and on_gpu:
        raise InputError(f"{name} is a remote voice, so it cannot run on {device}")
    with host.native_call():  # importing a runtime is one too
        if is_remote(name):
            from voicekit.voices.remote.voice import RemoteVoice

            make: Callable[[], Voice] = partial(RemoteVoice, name, language)
        elif name.startswith(KOKORO):
            from voicekit.voices.kokoro.voice import load as load_kokoro

            backend, light = _backend(fast, threads, device), precision == LIGHT and not on_gpu
            make = partial(load_kokoro, name.removeprefix(KOKORO), backend, variation, light)
        else:
            from voicekit.voices.piper.voice import PiperVoice

            make = partial(PiperVoice, name, _backend(fast, threads, device), variation)
    return make().in_region(language) if language else make()


def offered(name: str, load: Callable[[str], Voice]) -> list[Voice]:
    """All of Kokoro's voices for "kokoro", or a folder's for "kokoro:FOLDER". For any other, none.

    The first is loaded by `load`. The others are like it, and are loaded on first use.
    """
    folder = Path(name.removeprefix(KOKORO)).expanduser()
    is_folder = name.startswith(KOKORO) and name != KOKORO and os.path.isdir(folder)  # noqa: PTH112
    if not is_folder and f"{name}:" != KOKORO:
        return []
    with host.native_call():
        from voicekit.voices.kokoro import catalog
        from voicekit.voices.kokoro.voice import KokoroVoice

    first, *others = catalog.offered(folder if is_folder else None)
    voice = load(KOKORO + first)
    return [voice, *map(voice.sibling, others)] if isinstance(voice, KokoroVoice) else [voice]


def _backend(fast: bool, threads: int | None, device: str) -> Backend:
    from voicekit.nn.backend import Backend

    return Backend.chosen(fast, threads, device)


def published() -> dict[str, bool]:
    """The names of the voices that can be downloaded, and whether each has been."""
    from voicekit.voices.kokoro import catalog as kokoro
    from voicekit.voices.piper import catalog as piper

    found = {name: piper.is_downloaded(name) for name in piper.names()}
    return found | {KOKORO + name: kokoro.is_downloaded(name) for name in kokoro.NAMES}
