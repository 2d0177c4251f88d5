"""What /metrics shows."""

import os
from collections.abc import Sequence
from functools import partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, multiprocess

SHARED = "PROMETHEUS_MULTIPROC_DIR"
_FIRST_SOUND_S = (0.025, 0.05, 0.075, 0.1, 0.15, 0.25, 0.5, 1, 2.5)
_RTF = (0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.25, 0.5, 1)
_BATCH_SIZES = (1, 2, 4, 8, 16, 32, 64, 128)
_GPU_WAIT_S = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25)


class Metrics:
    """One server's metrics. Its workers keep theirs in the folder that SHARED names."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        if SHARED in os.environ:
            self.registry = CollectorRegistry()
            multiprocess.MultiProcessCollector(self.registry)  # type: ignore[no-untyped-call]
        gauge = partial(Gauge, registry=registry, multiprocess_mode="livesum")
        histogram = partial(Histogram, registry=registry)
        self.first_sound_s = histogram(
            "voicekit_first_sound_seconds",
            "From a turn's first text to its first audio",
            buckets=_FIRST_SOUND_S,
        )
        self.rtf = histogram("voicekit_rtf", "A turn's synthesis time over its audio", buckets=_RTF)
        self._batch_size = histogram(
            "voicekit_batch_size", "Windows in a batch on the GPU", buckets=_BATCH_SIZES
        )
        self._gpu_wait_s = histogram(
            "voicekit_gpu_wait_seconds",
            "A window's wait until its batch goes to the GPU",
            buckets=_GPU_WAIT_S,
        )
        self.streams = gauge("voicekit_open_streams", "Turns that are open")
        self.calls = gauge("voicekit_open_calls", "Slots that are taken")
        self.max_calls = gauge("voicekit_max_calls", "Slots in all", multiprocess_mode="max")
        self.underruns = Counter(
            "voicekit_underruns", "Times that a listener would have run dry", registry=registry
        )
        self.mismatches = Counter(
            "voicekit_language_mismatches",
            "Turns whose voice is not of the language that was asked for",
            registry=registry,
        )
        self.refusals = Counter(
            "voicekit_refusals", "Calls that were turned away", ["reason"], registry=registry
        )
        for reason in ("full", "draining", "failed", "key", "site"):
            self.refusals.labels(reason)

    def batch(self, waits_s: Sequence[float]) -> None:
        """A batch goes to the GPU. Any thread may call this."""
        self._batch_size.observe(len(waits_s))
        for wait_s in waits_s:
            self._gpu_wait_s.observe(wait_s)
