"""Step 4. Can the voice start while the LLM is still writing?

    LLM tokens → cut the leading piece → queue.Queue → TTS thread → audio

Then the same tokens, at the same times, go through each policy of `voicekit.speak`.

Reads nothing. Writes stream.json (what happened when) and stream_out.wav, then policies.json and
policy_{live,clause,sentence,whole}.wav.
"""

import queue
import re
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any

from lab import machine, policies, step

from split import sentences
from voicekit import VoicekitError
from voicekit.audio.clip import Audio, joined
from voicekit.chat.process import available
from voicekit.llm import chat_stream
from voicekit.models import tts

SYSTEM = "You are a clinic phone assistant. Answer in two or three short sentences."
QUESTION = "How do I prepare for a fasting blood test?"
MESSAGES = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": QUESTION}]

Event = dict[str, Any]


def cut(buffer: str) -> tuple[str, str]:
    """The leading piece, or "" if none is ready yet, and the rest of the buffer.

    A word counts only once white space follows it, so "$3." can still become "$3.50".
    """
    words = list(re.finditer(r"\S+(?=\s)", buffer))
    found = sentences(buffer)
    commas = [n for n, word in enumerate(words, 1) if n > 5 and word[0].endswith(",")]
    if len(found) > 1:
        count = len(found[0].split())
    elif commas:
        count = commas[0]
    elif len(words) >= 12:
        count = 12
    else:
        return "", buffer
    return " ".join(word[0] for word in words[:count]), buffer[words[count - 1].end() :]


def stream(tokens: Iterable[str], say: Callable[[str], Audio]) -> tuple[list[Event], list[Audio]]:
    """Speak the tokens on a second thread as they arrive."""
    events: list[Event] = []
    clips: list[Audio] = []
    failures: list[BaseException] = []
    pieces: queue.Queue[str | None] = queue.Queue()
    lock, start = threading.Lock(), time.perf_counter()

    def log(event: str, **details: object) -> None:
        with lock:  # read the clock and append as one, so that the list is in time order
            events.append({"event": event, "t_ms": step.ms_since(start), **details})

    def speak() -> None:
        try:
            while (piece := pieces.get()) is not None and not failures:
                began = time.perf_counter()
                clips.append(clip := say(piece))
                audio_s = len(clip.array) / clip.sample_rate
                log("audio", audio_s=audio_s, synth_ms=step.ms_since(began))
        except BaseException as error:
            failures.append(error)

    def send(piece: str) -> None:
        log("chunk", text=piece)
        pieces.put(piece)

    speaker = threading.Thread(target=speak)
    speaker.start()
    try:
        buffer = ""
        for token in tokens:
            if failures:
                break
            if not events:
                log("llm_first_token")
            piece, buffer = cut(buffer + token)
            while piece:
                send(piece)
                piece, buffer = cut(buffer)
        log("llm_done")
        if buffer.strip():
            send(" ".join(buffer.split()))
    except BaseException as error:
        failures.append(error)
    finally:
        pieces.put(None)
        speaker.join()
    if failures:
        raise failures[0]
    return events, clips


def main() -> None:
    state = machine.check()
    voice = tts()
    with available():  # starts the small local model, unless a server is already there
        voice.generate("Warming up.")
        list(chat_stream([{"role": "user", "content": "Hello."}], max_tokens=4))
        tokens, reply = policies.recorded(chat_stream(MESSAGES, max_tokens=80))
        events, clips = stream(reply, voice.generate)
    samples = joined([clip.array for clip in clips])
    if not len(samples):
        raise VoicekitError("the LLM's reply has nothing to say: try another VOICE_LLM_MODEL")

    for event in events:
        detail = f"{event['audio_s']:.2f} s" if "audio_s" in event else event.get("text", "")
        print(f"{event['t_ms']:7.0f} ms  {event['event']:16}{detail}")
    order = [event["event"] for event in events]
    overlapped = order.index("audio") < order.index("llm_done")
    if not overlapped:
        step.warn("no overlap: the LLM had finished before the first audio was ready")

    replays = policies.compare(tokens, voice)

    step.write_wav("stream_out.wav", samples, voice.sample_rate)
    found = {"events": events, "overlapped": overlapped, "tokens": tokens, "machine": state}
    step.write_json("stream.json", found | {"question": QUESTION})
    policies.write(replays)


if __name__ == "__main__":
    step.run(main)
