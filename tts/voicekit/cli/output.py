"""What `say` and `ask` share: speaking a source to the sound device, a file or a pipe."""

import argparse
import math
import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, nullcontext, suppress
from functools import partial
from pathlib import Path

from voicekit.audio import captions, devices, pcm, saving
from voicekit.audio.clip import Audio, Samples, Word
from voicekit.audio.resample import Resampler
from voicekit.cli import ctrl_c, progress, streams
from voicekit.cli.streams import printable
from voicekit.errors import InputError, VoicekitError
from voicekit.files import decoding
from voicekit.models import tts
from voicekit.process import system
from voicekit.speech.options import Options
from voicekit.speech.speech import RawSpeech
from voicekit.voices.names import is_remote
from voicekit.voices.voice import Voice


class Output:
    """Speaks where the flags say. It checks them before it loads the voice."""

    def __init__(self, args: argparse.Namespace) -> None:
        if args.barge_in and args.output is not None:
            raise InputError("--barge-in is for the sound device: leave out -o")
        if args.output == "-" and system.is_terminal(sys.stdout):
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
        lexicon = args.lexicon and decoding.read_lexicon(args.lexicon)
        self._voice = tts(
            args.voice, precision=args.precision, language=args.language, device=args.device
        )
        self._options = Options(self._voice, 0, args.speed, args.policy, lexicon)

    def speak(self, source: Iterable[str], chars: int = 0) -> None:
        """`chars` is the text's length, or 0 if it is not known."""
        args, voice = self._args, self._voice
        speech = RawSpeech(source, self._options)
        words: list[Word] = []
        if args.captions or self._shows_progress(chars):
            speech.state.transcript.words = words
        bar = progress.shown(speech, chars, playing=args.output is None)
        with speech, bar if self._shows_progress(chars) else nullcontext():
            if args.barge_in:
                _play_until_spoken_to(speech)
            elif args.output is None:
                speech.play()
            elif args.output == "-":
                _write_raw(speech, args.sample_rate or voice.sample_rate)
            else:
                audios = _checked(speech)
                with ctrl_c.unwinding(), closing(audios):
                    saving.save(Path(args.output), audios, voice.sample_rate, args.sample_rate)
        _check_something_was_said(speech)
        if args.captions:
            end_s = speech.state.playhead.heard_s() if speech.state.interrupted else math.inf
            with ctrl_c.unwinding():
                captions.save(args.captions, [word for word in words if word.start_s <= end_s])
        if args.stats:
            policy = self._options.policy_for(voice)
            print(_statistics(speech, policy, voice), file=sys.stderr)

    def _shows_progress(self, chars: int) -> bool:
        if chars and system.is_terminal(sys.stderr):
            return bool(self._args.file) or chars >= progress.LONG_TEXT_CHARS
        return chars >= progress.LONG_TEXT_CHARS and self._args.output not in (None, "-")


def _check_something_was_said(speech: RawSpeech) -> None:
    if not (speech.queue.emitted_s or speech.state.interrupted):
        raise InputError(
            "there is nothing to say: the text is empty, or only code, markup and pictures"
        )


def _write_raw(speech: RawSpeech, rate: int) -> None:
    resampler = Resampler(speech.synthesis.voice.sample_rate, rate)
    for audio in speech.windows(resampler.holds_s):
        samples = resampler.push(audio.array) if isinstance(audio, Audio) else resampler.drain()
        sys.stdout.buffer.write(pcm.s16(samples).tobytes())
        sys.stdout.buffer.flush()


def _play_until_spoken_to(speech: RawSpeech) -> None:
    from voicekit.listening.detector import TalkDetector
    from voicekit.listening.loudspeaker import LoudspeakerDetector

    echo = None
    with suppress(VoicekitError):  # without the phone extra, the user needs headphones
        echo = LoudspeakerDetector()

    def taker(rate: int) -> Callable[[Samples], object]:
        talks = partial(echo.talks, sample_rate=rate) if echo else TalkDetector(rate).talks
        return lambda block: talks(block) and speech.interrupt()

    with devices.microphone(taker):
        speech.play_through(echo.played if echo else None)
    if speech.state.interrupted:
        print(f"\nInterrupted after: {printable(speech.interrupt())}")


def _statistics(speech: RawSpeech, policy: str, voice: Voice) -> str:
    """One line on how a speech went."""
    events, audio_s, work_s = speech.events, speech.queue.emitted_s, speech.state.work_s
    first = {event.name: event.t_ms for event in reversed(events)}
    if not audio_s:
        return "no audio"
    local = "" if is_remote(voice.name) else f"; precision {voice.precision}; device {voice.device}"
    rtf = f"RTF {work_s / audio_s:.3f}; " if work_s else ""  # a remote voice's work is not known
    return (
        f"first audio {first['audio'] - first['first_token']:.0f} ms after the first token; "
        f"{audio_s:.2f} s of audio; {rtf}"
        f"underruns {sum(event.name == 'underrun' for event in events)}; "
        f"policy {policy}; backend {voice.backend}{local}"
    )


def _checked(speech: RawSpeech) -> Generator[Audio, None, None]:
    yield from speech
    _check_something_was_said(speech)  # before an empty file takes the old one's place
