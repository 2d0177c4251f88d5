"""Where a stored network runs: on the processor, in one of the kernel's forms, or on a GPU."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from voicekit.errors import InputError, extra
from voicekit.nn.cpu import forms, storage
from voicekit.nn.stream import Program
from voicekit.process import host, machine

if TYPE_CHECKING:
    from voicekit.nn.cuda.card import Card


class Backend(NamedTuple):
    """A device, and how to compute on it.

    With a card, `form` and `threads` are for the parts of a model that stay on the processor.
    """

    form: forms.Form
    threads: int
    card: Card | None = None

    @classmethod
    def chosen(cls, fast: bool, threads: int | None, device: str) -> Backend:
        """The back end for these options. A device that cannot be used is an error."""
        if threads is not None and not (isinstance(threads, int | np.integer) and threads >= 1):
            raise InputError(f"threads must be a whole number from 1, or None, not {threads!r}")
        threads = int(threads or machine.default_threads())
        if (index := machine.card_index(device)) is None:
            return cls(forms.chosen(fast), threads)
        with extra("cuda"), host.native_call():
            from voicekit.nn.cuda import card

        return cls(forms.chosen(fast), threads, card.opened(index))

    @property
    def name(self) -> str:
        """How the layers compute."""
        return "float16" if self.card else self.form.name

    @property
    def device(self) -> str:
        """Where they compute."""
        return self.card.name if self.card else machine.CPU

    @property
    def unused_files(self) -> list[str]:
        """Patterns for the stored weights that `load` does not read."""
        return storage.unused(forms.float32() if self.card else self.form)

    def load(self, path: Path) -> Program:
        """What `storage.store` wrote."""
        if not self.card:
            return storage.load(path, self.form, self.threads)
        from voicekit.nn.cuda.program import CudaProgram

        return CudaProgram(self.card, *storage.parameters(path))
