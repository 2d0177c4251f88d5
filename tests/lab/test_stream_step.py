import threading

import numpy as np
import pytest

from support import by_path
from voicekit.audio.clip import Audio
from voicekit.chat.process import DEFAULT_MODEL, available
from voicekit.llm import chat_stream

step4 = by_path("04_stream.py")
ELEVEN = "a b c d e f g h i j k"


def silence(_):
    return Audio(np.zeros(2205, np.float32), 22050)


@pytest.mark.parametrize(
    ("buffer", "piece"),
    [
        ("Hello there. How", "Hello there."),
        ("Hello there.", ""),
        ("It costs $3.", ""),
        ("See Dr. Lee", ""),
        ("a b c d e, f", ""),
        ("a b c d e f, g", "a b c d e f,"),
        ("Well, b c d e f, g", "Well, b c d e f,"),
        ("a b c d e 12,", ""),
        ("a b c d e 12,500 g", ""),
        ("a b c d e f, g. Next", "a b c d e f, g."),
        (f"{ELEVEN} lo", ""),
        (f"{ELEVEN}\nlong m", f"{ELEVEN} long"),
    ],
)
def test_cut(buffer, piece):
    found, rest = step4.cut(buffer)
    assert found == piece
    assert (found + rest).split() == buffer.split()


def test_the_rest_is_flushed_and_no_number_is_cut():
    text = "It is $3.50 in all. Or 12,500 cents, maybe "
    events, clips = step4.stream(iter(text), silence)
    pieces = [e["text"] for e in events if e["event"] == "chunk"]
    assert pieces == ["It is $3.50 in all.", "Or 12,500 cents, maybe"]
    assert len(clips) == 2


@pytest.mark.system
def test_the_default_model_is_heard_before_it_has_finished(voice, monkeypatch):
    monkeypatch.setenv("VOICE_LLM_MODEL", DEFAULT_MODEL)
    second_piece_begun, said = threading.Event(), []

    def say(text):
        said.append(text)
        if len(said) == 2:
            second_piece_begun.set()
        return voice.generate(text)

    def gated():
        yield from chat_stream(step4.MESSAGES, max_tokens=80)
        assert second_piece_begun.wait(120)

    with available():
        events, _ = step4.stream(gated(), say)
    order = [event["event"] for event in events]
    assert order.index("audio") < order.index("llm_done")


@pytest.mark.parametrize("side", ["llm", "tts"])
def test_an_error_on_either_side_fails_the_step(side):
    def tokens():
        yield "One. Two. "
        while side == "tts":
            yield "More. "
        raise RuntimeError("llm")

    def say(text):
        if side == "tts":
            raise RuntimeError("tts")
        return silence(text)

    threads = threading.active_count()
    with pytest.raises(RuntimeError, match=side):
        step4.stream(tokens(), say)
    assert threading.active_count() <= threads
