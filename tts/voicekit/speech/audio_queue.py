"""Audio on its way from the synthesizer to the consumer."""

from collections import deque
from contextlib import suppress
from enum import Enum

from voicekit.audio.clip import Audio
from voicekit.speech.state import SpeechState, Stage

MAX_QUEUED_S = 5.0  # synthesis waits for a consumer that is further behind than this


class Gap(Enum):
    """A place where the audio stops for now, so that the consumer should flush what it holds."""

    STARVED = "nothing more is coming in time"
    MARK = "all the text before a mark has been said"


class AudioQueue:
    """A bounded queue. One thread puts and one pops, so it needs no lock."""

    def __init__(self, state: SpeechState) -> None:
        self.slack_s = 0.0  # how much the consumer holds back before anything can play it
        self.emitted_s = self.popped_s = 0.0  # how much has been put in, and taken out
        self._state = state
        self._queue: deque[Audio | Gap] = deque()
        self._starved = False

    def __bool__(self) -> bool:
        return bool(self._queue)

    @property
    def full(self) -> bool:
        """Whether synthesis should wait."""
        return self.emitted_s - self.popped_s >= MAX_QUEUED_S

    def lead_s(self) -> float:
        """How long the listener can go on without more."""
        ahead_s = self.emitted_s - self._state.playhead.played_s()
        return max(0.0, ahead_s - (0 if self._starved else self.slack_s) - 1e-6)

    def put(self, item: Audio | Gap) -> None:
        """Add to it."""
        if not self._state.interrupted:
            self.emitted_s += _seconds(item)
            self._starved = isinstance(item, Gap)
            self._queue.append(item)
            self._state.consumer.ring()

    def take_back(self) -> list[Audio]:
        """Remove the audio that has not been popped, for the thread that puts. Marks stay."""
        items: list[Audio | Gap] = []
        with suppress(IndexError):
            while True:
                items.insert(0, self._queue.pop())
        self.emitted_s -= sum(map(_seconds, items))
        self._queue.extend(item for item in items if item is Gap.MARK)
        return [item for item in items if isinstance(item, Audio)]

    def finish(self) -> None:
        """End with a gap."""
        self.put(Gap.STARVED)
        self._state.reach(Stage.MADE)
        self._state.consumer.ring()

    def pop(self) -> Audio | Gap:
        """The next item, which must have been there. If it was taken back since, a gap."""
        try:
            item = self._queue.popleft()
        except IndexError:
            return Gap.STARVED
        self.popped_s += (seconds := _seconds(item))
        if self.emitted_s - self.popped_s + seconds >= MAX_QUEUED_S - 1e-6:
            self._state.synthesis.ring()
        return item

    def has_news(self) -> bool:
        """Whether there is something to pop, or an end."""
        self._state.check_process()  # nothing would ever come
        return bool(self._queue) or Stage.MADE in self._state or self._state.interrupted

    def wait(self) -> bool:
        """Wait until there is something to pop. It gives False at the end."""
        self._state.consumer.wait_for(self.has_news)
        return not self.exhausted()

    async def async_wait(self) -> bool:
        """Like `wait`, for a task."""
        await self._state.consumer.async_wait_for(self.has_news)
        return not self.exhausted()

    def exhausted(self) -> bool:
        """Whether nothing more will come out. If the speech failed, this then raises its error."""
        state = self._state
        if state.interrupted:
            self._queue.clear()
            return True
        # In this order, since the last audio is queued before the end is marked.
        done = Stage.MADE in state and not self._queue
        if done and state.error:
            raise state.error
        return done


def _seconds(item: Audio | Gap) -> float:
    return len(item.array) / item.sample_rate if isinstance(item, Audio) else 0.0
