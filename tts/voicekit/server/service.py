"""What all calls share: the voices, the key, and the slots."""

import asyncio
import hmac
from collections.abc import Hashable, Mapping, Sequence

from aiohttp import web

from voicekit.process.doorbell import Doorbell
from voicekit.server import limits
from voicekit.server.call_slots import TAKEN, CallSlots, Status
from voicekit.server.limits import Refusal
from voicekit.server.metrics import Metrics
from voicekit.server.voices import Served, Voices
from voicekit.server.waiting_room import WaitingRoom
from voicekit.text.lexicon import Entries, compiled
from voicekit.types import GpuModel
from voicekit.voices.voice import Voice

YIELD_S = 0.25


class Service:
    """Used from the event loop alone.

    One that is made with no voice is starting, until `start` is called.
    """

    def __init__(
        self,
        voices: Sequence[Voice] = (),
        max_calls: int = 0,
        key: str = "",
        lexicon: Entries | None = None,
        stun: str | None = None,
        slots: CallSlots | None = None,
    ) -> None:
        self.lexicon = compiled(lexicon or {})  # once, not in each turn on the event loop
        self.stun = stun
        self.clients: set[Doorbell] = set()  # one for each, whether it has a slot or not
        self.slots = slots or CallSlots()
        self.waiting_room = WaitingRoom(self.slots, self.check_open)
        self.phonemizing = asyncio.Lock()  # that work takes no slot, so it goes one at a time
        self.started, self.drained = asyncio.Event(), asyncio.Event()
        self.draining = False
        self.metrics = Metrics()
        self.voices = Voices((), self.metrics.mismatches.inc)
        self._key = key
        self._gpu_models: set[GpuModel] = set()
        self._gpu_failed = False
        self._weights: dict[Hashable, int] = {}  # by model, so that a blend has one too
        if voices:
            self.start([Served.of(voice) for voice in voices], max_calls)

    def start(
        self, voices: Sequence[Served], max_calls: int, weights: Mapping[str, int] | None = None
    ) -> None:
        """Begin to take calls. `weights` has the slots that a call takes, by its voice."""
        weights = weights or {}
        self._weights = {v.model: 1 for _, v, _ in voices}
        self._weights |= {v.model: weights[v.name] for _, v, _ in voices if v.name in weights}
        self.voices = Voices(voices, self.metrics.mismatches.inc)
        self._gpu_models = {each.voice.gpu for each in voices if each.voice.gpu}
        for model in self._gpu_models:
            model.watch(self.metrics.batch, self._fail)
        self.slots.most = max_calls
        self.metrics.max_calls.set(max_calls)
        self.slots.set_status(Status.READY)
        self.started.set()

    async def let_in(self) -> None:
        """A request waits while the server starts.

        It waits a moment too if this worker has its share. In a rush, the last slots should go to
        the other workers' connections, or the quickest worker would take more than it can serve.
        """
        await self.started.wait()
        if self.slots.over_share:
            await asyncio.sleep(YIELD_S)

    def drain(self) -> None:
        """Take no more calls. `drained` is set once the last client has left."""
        self.draining = True
        self.slots.set_status(Status.DRAINING)
        for client in self.clients:
            client.ring()
        if not self.clients:
            self.drained.set()

    def leave(self, client: Doorbell) -> None:
        """Note that a client has gone."""
        self.clients.remove(client)
        if self.draining and not self.clients:
            self.drained.set()

    def _fail(self) -> None:
        """The GPU is lost to this process. Any thread may call this."""
        self._gpu_failed = True
        self.slots.set_status(Status.FAILED)

    def acquire(self, slots: int) -> None:
        """Take slots, whether or not there is room."""
        self.slots.add(TAKEN, slots)
        self.metrics.calls.inc(slots)

    def release(self, slots: int) -> None:
        """Give slots up."""
        self.slots.add(TAKEN, -slots)
        self.metrics.calls.dec(slots)

    @property
    def status(self) -> str:
        """The word that the probes report."""
        if self.slots.any_failed:
            return "failed"
        if self.draining:
            return "draining"
        if not self.started.is_set():
            return "starting"
        return "full" if self.full else "ok"

    def weight(self, voice: Voice) -> int:
        """How many slots a stream of this voice takes."""
        return self._weights[voice.model]

    @property
    def full(self) -> bool:
        """Whether every slot is taken."""
        return self.slots.taken >= self.slots.most

    @property
    def keyed(self) -> bool:
        """Whether clients need a key."""
        return bool(self._key)

    def authorize(self, given: str) -> None:
        """Refuse a wrong key."""
        ours, theirs = (key.encode(errors="backslashreplace") for key in (self._key, given))
        if self._key and not hmac.compare_digest(ours, theirs):
            message = "the API key is missing or wrong: send the server's VOICEKIT_API_KEY"
            raise self.refuse("key", Refusal(401, "invalid_api_key", message))

    def check_open(self) -> None:
        """Refuse a new call while shutting down, or once the GPU has failed."""
        if self._gpu_failed:
            message = "the server's GPU has failed: restart the server"
            raise self.refuse("failed", Refusal(503, "failed", message))
        if self.draining:
            message = "the server is shutting down: connect again"
            raise self.refuse("draining", Refusal(503, "shutting_down", message))

    def claim(self, slots: int) -> None:
        """Take slots, or refuse a stream that would put gaps in the others.

        They are taken before they are counted, so that two workers cannot both get the last one.
        """
        self.acquire(slots)
        if self.slots.taken > self.slots.most:
            self.release(slots)
            raise self.busy()
        # A call may use any of the models in a later turn.
        streams = limits.OWN_CONTEXTS * self.slots.own
        if not all(model.admits(streams) for model in self._gpu_models):
            self.release(slots)
            message = "the server's GPU has no memory for another call: try again shortly"
            raise self.refuse("full", Refusal(503, "system_busy", message))

    def check_room(self) -> None:
        """Refuse a client that could not get a slot now."""
        if self.full:
            raise self.busy()

    def busy(self) -> Refusal:
        """The refusal of a full server, counted."""
        message = f"the server is at its capacity of {self.slots.most} calls: try again shortly"
        return self.refuse("full", limits.Full(503, "system_busy", message))

    def refuse(self, reason: str, refusal: Refusal) -> Refusal:
        """Count it."""
        self.metrics.refusals.labels(reason).inc()
        return refusal


SERVICE = web.AppKey("service", Service)
