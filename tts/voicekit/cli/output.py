"""What `say` and `ask` share: speaking a source to the sound device, a file or a pipe."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from voicekit.cli import ctrl_c, streams
from voicekit.cli.streams import printable
from voicekit.errors import InputError, VoicekitError
from voicekit.runtime import decoding

if TYPE_CHECKING:
    from voicekit.audio.clip import Audio, Samples, Word
    from voicekit.speech.pipeline import Pipeline

LONG_TEXT_CHARS = 1500  # from here on, writing a file shows its progress


class Output:
    """It checks its options before it loads the voice."""

    def __init__(self, args: argparse.Namespace) -> None:
        from voicekit.audio import captions, saving
        from voicekit.models import tts

        if args.barge_in and args.output is not None:
            raise InputError("--barge-in is for the sound device: leave out -o")
        if args.output == "-" and sys.stdout.isatty():
            raise InputError("-o - writes raw audio: send it to a pipe or a file")
        if args.output == "-":
            streams.need("stdout", "give -o a file")
            saving.check_rate(".wav", args.sample_rate)
        elif args.output is not None:
            saving.check(Path(args.output), args.sample_rate)
        elif args.sample_rate is not None:
            raise InputError("--sample-rate is for a file or a pipe: add -o")
        if args.captions:
            captions.check(args.captions)
        self._args = args
        self._lexicon = args.lexicon and decoding.read_lexicon(args.lexicon)
        self._voice = tts(args.voice, precision=args.precision)

    def speak(self, source: Iterable[str], chars: int = 0) -> None:
        from voicekit.audio import captions, saving
        from voicekit.speech.pipeline import Pipeline
        from voicekit.speech.speech import Speech

        args, voice = self._args, self._voice
        options = {"speed": args.speed, "policy": args.policy, "lexicon": self._lexicon}
        pipeline = Pipeline(source, voice=voice, **options)
        words: list[Word] = []
        if args.captions:
            pipeline.on_word(words.append)
        with Speech(pipeline) as speech:
            if args.barge_in:
                _play_until_spoken_to(pipeline)
            elif args.output is None:
                speech.play()
            elif args.output == "-":
                _write_raw(pipeline, args.sample_rate or voice.sample_rate)
            else:
                audios = _with_progress(speech, chars)
                with ctrl_c.unwinding(), closing(audios):
                    saving.save(Path(args.output), audios, voice.sample_rate, args.sample_rate)
        if args.captions:
            end_s = pipeline.played_s() if pipeline.interrupted else pipeline.audio_s
            with ctrl_c.unwinding():
                captions.save(args.captions, [word for word in words if word.start_s <= end_s])
        if args.stats:
            print(_statistics(pipeline, voice.backend), file=sys.stderr)


def _write_raw(pipeline: Pipeline, rate: int) -> None:
    from voicekit.audio import pcm
    from voicekit.audio.resample import Resampler

    resampler = Resampler(pipeline.sample_rate, rate)
    for audio in pipeline.windows(resampler.holds_s):
        samples = resampler.push(audio.array) if audio else resampler.drain()
        sys.stdout.buffer.write(pcm.s16(samples).tobytes())
        sys.stdout.buffer.flush()


def _play_until_spoken_to(pipeline: Pipeline) -> None:
    from voicekit.audio import microphone
    from voicekit.audio.jitter import DEFAULT_PREROLL_MS
    from voicekit.listening.activity import RATE
    from voicekit.speech.speech import Speech
    from voicekit.vad import BargeIn

    speech, echo = Speech(pipeline), None
    with suppress(VoicekitError):  # without the phone extra, the user needs headphones
        from voicekit.listening.loudspeaker import EchoFilter

        echo = EchoFilter()

    def listener(rate: int) -> Callable[[Samples], object]:
        barge_in = BargeIn(speech, RATE if echo else rate)
        return lambda block: barge_in.feed(echo.clean(block, rate) if echo else block)

    with microphone.listening(listener):
        pipeline.play(DEFAULT_PREROLL_MS, echo.played if echo else None)
    if pipeline.interrupted:
        print(f"\nInterrupted after: {printable(speech.interrupt())}")


def _statistics(pipeline: Pipeline, backend: str) -> str:
    """One line on how a speech went."""
    events, audio_s = pipeline.events, pipeline.audio_s
    first = {event.name: event.t_ms for event in reversed(events)}
    if not audio_s:
        return "no audio"
    return (
        f"first audio {first['audio'] - first['first_token']:.0f} ms after the first token; "
        f"{audio_s:.2f} s of audio; RTF {pipeline.work_s / audio_s:.3f}; "
        f"underruns {sum(event.name == 'underrun' for event in events)}; "
        f"policy {pipeline.policy}; backend {backend}"
    )


def _with_progress(speech: Iterable[Audio], chars: int) -> Generator[Audio, None, None]:
    """`chars` is about the text's length, or 0 if it is not known."""
    from tqdm import tqdm

    bar = None
    try:
        for audio in speech:
            done = audio.words[-1].span[1] if audio.words else 0
            if bar is None and max(chars, done) >= LONG_TEXT_CHARS:
                bar = tqdm(total=chars or None, unit="char", unit_scale=True, mininterval=1)
            if bar is not None and done:
                bar.update(done - bar.n)
            yield audio
        if bar is not None:
            bar.total = bar.n
    finally:
        if bar is not None:
            bar.close()
