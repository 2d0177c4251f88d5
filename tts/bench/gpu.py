"""Kokoro on a GPU, beside the published design on the same GPU and beside our CPU path.

The published design is the `kokoro` package on PyTorch, which takes one sentence at a time. Install
it beside the peers: `pip install kokoro`. Without it or its weights, only its row is left out.
"""

import json
import math
import multiprocessing
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from threading import Lock
from typing import TypeVar

import numpy as np
from websockets.sync.client import connect

from bench import capacity, chart, server, systems
from bench.replies import REPLIES, replayed, tokens
from voicekit.audio.clip import Samples
from voicekit.errors import VoicekitError
from voicekit.model_files import hub
from voicekit.models import tts
from voicekit.process.machine import cores
from voicekit.text import spoken
from voicekit.voices.kokoro import catalog
from voicekit.voices.kokoro.engine import style_for
from voicekit.voices.kokoro.harmonics import SAMPLE_RATE
from voicekit.voices.kokoro.voice import KokoroVoice
from voicekit.voices.phonemes import ids

T = TypeVar("T")

PUBLISHED, PUBLISHED_FILES = "hexgrad/Kokoro-82M", ("config.json", "kokoro-v1_0.pth")
TOKENS_PER_S = 30
JOINING_S, TOGETHER_S = 8, 12
MAX_P95_MS = 200
REQUESTS_PER_CORE = 6  # that are open at once, when whole sentences are asked for
SENTENCES = [each for reply in REPLIES for each in re.split(r"(?<=[a-z][.?]) ", spoken(reply))]


def _published(voice: str, device: str) -> systems.Say:
    """It is given our phonemes, so that its own slower phonemizer does not count against it."""
    try:
        import torch
        from kokoro import KModel
    except ModuleNotFoundError as error:
        raise VoicekitError(f"{error.name} is not installed: run pip install kokoro") from error
    config, weights = (str(hub.fetch(PUBLISHED, name)) for name in PUBLISHED_FILES)
    model, lock = KModel(PUBLISHED, config, weights).to(device).eval(), Lock()
    ours, styles = tts(f"kokoro:{voice}"), catalog.styles(catalog.locate(voice)[0])
    assert isinstance(ours, KokoroVoice)

    def say(text: str) -> Iterator[Samples]:
        for sentence in ids.of_sentences(ours.phonemizer, re.findall(r"\S+\s*", spoken(text))):
            given = [sentence.ids], style_for(styles, len(sentence.ids) - 2)[None]
            with lock:
                audio, _ = model.forward_with_tokens(*(torch.tensor(x).to(device) for x in given))
                samples = audio.cpu().numpy()
            yield samples

    return say


def _after_second_word_ms(system: systems.System) -> float:
    """The median wait from the token that begins the second word to the first sound."""
    waits_ms = []
    for reply in REPLIES:
        second = next(at for at, token in enumerate(tokens(reply)) if token.startswith(" "))
        replay = replayed(TOKENS_PER_S, reply)
        first_ms = replay.listen(system(replay), SAMPLE_RATE).first_sound_ms
        waits_ms.append(first_ms - 1000 * second / TOKENS_PER_S)
    return float(np.median(waits_ms))


def _live_call(url: str, count: int, index: int) -> list[tuple[float, int]]:
    """Each turn's first sound and gaps. A turn begins when the last has been heard."""
    end_s, turns = time.perf_counter() + JOINING_S + TOGETHER_S, list[tuple[float, int]]()
    time.sleep(JOINING_S * index / count)
    with connect(url, proxy=None) as socket:
        while (start_s := time.perf_counter()) < end_s:
            heard = server.turn(socket, REPLIES[(index + len(turns)) % len(REPLIES)])
            turns.append((heard.first_sound_ms, heard.gaps))
            time.sleep(max(0, start_s + len(heard.as_heard()) / server.RATE - time.perf_counter()))
    return turns


def _whole_sentences(url: str, count: int, index: int) -> list[float]:
    """The seconds of audio in each chunk that comes within TOGETHER_S."""
    end_s, lengths_s = time.perf_counter() + TOGETHER_S, []
    with connect(url, proxy=None) as socket:
        while time.perf_counter() < end_s:
            text, index = SENTENCES[index % len(SENTENCES)], index + count + 1
            request = {"context_id": str(index), "transcript": text, "output_format": server.FORMAT}
            socket.send(json.dumps(request))
            while (reply := json.loads(socket.recv()))["type"] == "chunk":
                if time.perf_counter() < end_s:
                    lengths_s.append(len(reply["data"]) * 3 / 4 / 2 / server.RATE)
            if reply["type"] != "done":
                raise VoicekitError(f"the server failed: {reply['message']}")
    return lengths_s


def _on_threads(client: Callable[[int], list[T]], indexes: range) -> list[T]:
    with ThreadPoolExecutor(max(1, len(indexes))) as threads:
        return [each for found in threads.map(client, indexes) for each in found]


def _clients(client: Callable[[str, int, int], list[T]], url: str, count: int) -> list[T]:
    """In several processes, so that the clients' own lock is not what is measured."""
    parts = -(-cores() // 4)
    with ProcessPoolExecutor(parts, multiprocessing.get_context("spawn")) as processes:
        run = partial(_on_threads, partial(client, url, count))
        shares = processes.map(run, (range(part, count, parts) for part in range(parts)))
        return [each for share in shares for each in share]


def _ours(voice: str, device: str) -> list[str]:
    def holds(count: int) -> bool:
        first_ms, gaps = zip(*_clients(_live_call, url, count), strict=True)
        median_ms, p95_ms = np.percentile(first_ms, [50, 95])
        print(
            f"{device}, {count} streams: first sound {median_ms:.0f} ms, p95 {p95_ms:.0f} ms; "
            f"{np.count_nonzero(gaps)} of {len(gaps)} turns with a gap",
            flush=True,
        )
        return not any(gaps) and bool(p95_ms < MAX_P95_MS)

    system = systems.warmed({"": systems.ours(voice=f"kokoro:{voice}", device=device)})[""]
    first_ms = _after_second_word_ms(system)
    flags = f"--voice=kokoro:{voice}", f"--device={device}", "--max-calls=100000"
    with server.serving("auto", *flags) as url:
        rate = sum(_clients(_whole_sentences, url, REQUESTS_PER_CORE * cores())) / TOGETHER_S
        held = capacity.most(holds, guess=math.ceil(rate / 2))  # live speech costs about twice
    return [f"{first_ms:.0f}", str(held), f"{rate:.0f}"]


def _theirs(say: systems.Say) -> list[str]:
    system = systems.warmed({"": systems.by_sentence(say)})[""]
    first_ms = _after_second_word_ms(system)
    held = capacity.most(partial(capacity.holds, system, 5, SAMPLE_RATE), cores())
    start_s = time.perf_counter()
    samples = sum(len(audio) for text in SENTENCES * 4 for audio in say(text))
    rate = samples / SAMPLE_RATE / (time.perf_counter() - start_s)
    return [f"{first_ms:.0f}", f"{held} (starting within {capacity.MAX_FIRST_S} s)", f"{rate:.0f}"]


def main(voice: str, device: str) -> None:
    """Print a table. `voice` is a name or a path."""
    name = tts(f"kokoro:{voice}", device=device).device
    rows = {f"voicekit, {name}": _ours(voice, device), "voicekit, cpu": _ours(voice, "cpu")}
    try:
        rows[f"PyTorch, a sentence at a time, {name}"] = _theirs(_published(voice, device))
    except VoicekitError as error:
        print(f"PyTorch is left out: {error}")
    heads = "First sound after the second word, ms", "Streams held", "Seconds of audio a second"
    chart.table(["", *heads], rows)
