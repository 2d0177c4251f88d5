"""Record an LLM's tokens, and replay them through each policy of `voicekit.speak`."""

import time
from collections.abc import Iterable, Iterator
from typing import Any

from lab import step
from lab.artifacts import POLICIES
from lab.listening import Hearing, Replay

import voicekit
from voicekit.voices.voice import Voice

Token = dict[str, Any]


def recorded(source: Iterable[str]) -> tuple[list[Token], Iterator[str]]:
    """A list, and the source again: reading it fills the list, with times from the first token."""
    tokens: list[Token] = []

    def read() -> Iterator[str]:
        start = 0.0
        for text in source:
            start = start or time.perf_counter()
            tokens.append({"text": text, "t_ms": step.ms_since(start)})
            yield text

    return tokens, read()


def compare(tokens: list[Token], voice: Voice) -> dict[str, Hearing]:
    """What a listener gets from each policy."""
    list(voicekit.speak([token["text"] for token in tokens[:8]], voice=voice))  # to warm up
    hearings = {}
    for policy in POLICIES:
        replay = Replay([(token["t_ms"] / 1000, token["text"]) for token in tokens])
        speech = voicekit.speak(replay, voice=voice, policy=policy)
        hearing = hearings[policy] = replay.listen((a.array for a in speech), voice.sample_rate)
        print(f"{policy:9}first sound after {hearing.first_sound_ms:5.0f} ms, {hearing.gaps} gaps")
    return hearings


def write(hearings: dict[str, Hearing]) -> None:
    """policies.json, and for each policy a WAV that starts at the first token."""
    found = {}
    for policy, hearing in hearings.items():
        step.write_wav(f"policy_{policy}.wav", hearing.as_heard(), hearing.sample_rate)
        found[policy] = {
            "first_sound_ms": hearing.first_sound_ms,
            "gaps": hearing.gaps,
            "llm_done_ms": 1000 * hearing.source_s,
            "audio": [
                {"t_ms": 1000 * at_s, "audio_s": len(samples) / hearing.sample_rate}
                for at_s, samples in hearing.arrivals
            ],
        }
    step.write_json("policies.json", found)
