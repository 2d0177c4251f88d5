"""What /metrics shows."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

_FIRST_SOUND_S = (0.025, 0.05, 0.075, 0.1, 0.15, 0.25, 0.5, 1, 2.5)
_RTF = (0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.25, 0.5, 1)


class Metrics:
    """Of one server."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        self.first_sound_s = Histogram(
            "voicekit_first_sound_seconds",
            "From a turn's first text to its first audio",
            buckets=_FIRST_SOUND_S,
            registry=registry,
        )
        self.rtf = Histogram(
            "voicekit_rtf",
            "A turn's synthesis time over its audio",
            buckets=_RTF,
            registry=registry,
        )
        self.streams = Gauge("voicekit_open_streams", "CoreSlots that are open", registry=registry)
        self.calls = Gauge("voicekit_open_calls", "Places that are taken", registry=registry)
        self.max_calls = Gauge("voicekit_max_calls", "Places that there are", registry=registry)
        self.underruns = Counter(
            "voicekit_underruns", "Times that a listener would have run dry", registry=registry
        )
        self.refusals = Counter(
            "voicekit_refusals", "Calls that were turned away", ["reason"], registry=registry
        )
        for reason in ("full", "draining", "key", "site"):
            self.refusals.labels(reason)
