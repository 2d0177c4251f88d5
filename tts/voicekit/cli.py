"""The `voicekit` command. Models and runtimes load only once the arguments have been checked."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from voicekit import ctrl_c, decoding
from voicekit.errors import InputError, VoicekitError, extra
from voicekit.voices.families import DEFAULT_VOICE, PRECISIONS, is_remote, published

if TYPE_CHECKING:
    from voicekit.audio.clip import Audio, Samples
    from voicekit.speech.pipeline import Pipeline

LEXICON_HELP = 'JSON such as {"Nguyen": "win"}'
PRECISION_HELP = "fast (the default) uses int8 where it is not heard; exact is the model's own"
COLUMN_CHARS = 40
LONG_TEXT_CHARS = 1500  # from here on, writing a file shows its progress


def main() -> int:
    """Exit with 1 on an error, 130 on Ctrl-C, and 141 when the reader of the output has gone."""
    args = _parser().parse_args()
    try:
        args.run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return ctrl_c.STATUS
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        return 141
    except (VoicekitError, OSError) as error:
        print(f"voicekit: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    speaking = argparse.ArgumentParser(add_help=False)
    add = speaking.add_argument
    add("-o", "--output", metavar="FILE", help=".wav, .flac, .opus or .mp3; - for raw s16le")
    _add_voice(speaking)
    add("--speed", type=float, default=1.0, help="from 0.25 to 4 (default: 1)")
    add("--policy", default="live", help="live (the default), clause, sentence or whole")
    add("--precision", choices=PRECISIONS, help=PRECISION_HELP)
    add("--stats", action="store_true", help="print timings to standard error")

    parser = argparse.ArgumentParser(prog="voicekit", description="Token stream in, speech out.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    say = commands.add_parser("say", parents=[speaking], help="speak a text, a file or a pipe")
    say.add_argument("text", nargs="*", help="with none, standard input is spoken as it arrives")
    say.add_argument("-f", "--file", help="a text file")
    say.set_defaults(run=_say, barge_in=False)
    ask = commands.add_parser("ask", parents=[speaking], help="speak the LLM's reply")
    ask.add_argument("question", nargs="+")
    ask.add_argument("--barge-in", action="store_true", help="stop when you start to talk")
    ask.set_defaults(run=_ask)
    explain = commands.add_parser("explain", help="show how each word would be said")
    explain.add_argument("text", nargs="+")
    _add_voice(explain)
    explain.set_defaults(run=_explain)
    commands.add_parser("voices", help="list the voices").set_defaults(run=_voices)
    prepare = commands.add_parser("prepare", help="download and prepare voices ahead of time")
    prepare.add_argument("voice", nargs="*", default=[DEFAULT_VOICE], help="names or paths")
    prepare.set_defaults(run=_prepare)
    _add_serve(commands.add_parser("serve", help="stand in for the hosted streaming voices"))
    return parser


def _add_voice(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--voice",
        default=DEFAULT_VOICE,
        help="a name, an .onnx path, kokoro:NAME or VENDOR:ID (default: %(default)s)",
    )
    command.add_argument("--lexicon", metavar="FILE", type=Path, help=LEXICON_HELP)


def _add_serve(serve: argparse.ArgumentParser) -> None:
    add = serve.add_argument
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add("--port", type=int, default=8000, help="0 for any free one (default: %(default)s)")
    add("--wyoming-port", type=int, metavar="N", help="also serve Wyoming, usually on 10200")
    add("--voice", action="append", metavar="NAME", help="repeatable; the first is the default")
    add("--lexicon", metavar="FILE", type=Path, help=LEXICON_HELP)
    add("--variation", type=float, default=1.0, help="of the voices; 0 is repeatable (default: 1)")
    add("--precision", choices=PRECISIONS, help=PRECISION_HELP)
    add("--workers", default="1", metavar="N", help="processes, or auto (default: 1)")
    add("--max-calls", type=int, metavar="N", help="in place of the capacity measured at start")
    add("--allow-host", action="append", default=[], metavar="NAME", help="a name clients use")
    add("--allow-keyless", action="store_true", help="listen beyond loopback with no key")
    add("--stun", metavar="URL", help="a STUN server for the page's WebRTC (default: none)")
    serve.set_defaults(run=_serve)


def _serve(args: argparse.Namespace) -> None:
    with extra("server"):
        from voicekit.server import run

    run.main(args)


def _say(args: argparse.Namespace) -> None:
    if args.text and args.file:
        raise InputError("give a text or -f FILE, not both")
    if args.file not in (None, "-"):
        path = Path(args.file)
        _Speaker(args).speak(decoding.read(path), path.stat().st_size)
    elif args.text not in ([], ["-"]):
        text = " ".join(args.text)
        _Speaker(args).speak(text, len(text))
    else:
        if sys.stdin.isatty():
            print("Type what to say; Ctrl-D ends.", file=sys.stderr)
        blocks = decoding.blocks_of(io.FileIO(sys.stdin.fileno(), closefd=False))
        _Speaker(args).speak(decoding.decoded(blocks, "the input"))


def _ask(args: argparse.Namespace) -> None:
    from voicekit.chat.process import available
    from voicekit.llm import answer

    speaker, screen = _Speaker(args), sys.stderr if args.output == "-" else sys.stdout
    if isinstance(screen, io.TextIOWrapper):
        screen.reconfigure(errors="replace")

    def shown() -> Iterator[str]:
        for token in answer(" ".join(args.question)):
            print(_printable(token), end="", file=screen, flush=True)
            yield token
        print(file=screen)

    with available():
        speaker.speak(shown())


def _explain(args: argparse.Namespace) -> None:
    from voicekit.models import tts

    lexicon = args.lexicon and decoding.read_lexicon(args.lexicon)
    words = tts(args.voice, precision="exact").pronounce(" ".join(args.text), lexicon=lexicon)
    rows = [("written", "spoken", "phonemes"), *((w.text, w.spoken, w.phonemes) for w in words)]
    cells = [[_printable(" ".join(cell.split())) for cell in row] for row in rows]
    widths = [min(COLUMN_CHARS, max(map(len, column))) for column in zip(*cells, strict=True)]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _prepare(args: argparse.Namespace) -> None:
    from voicekit.models import tts

    for name in args.voice:
        if is_remote(name):
            raise InputError(f"{name} is a remote voice: it has nothing to prepare")
    for name in args.voice:
        ready = (f"{each} on {tts(name, threads=1, precision=each).backend}" for each in PRECISIONS)
        print(f"{_printable(name)}: {', '.join(ready)}", flush=True)


def _voices(_: argparse.Namespace) -> None:
    for name, downloaded in published().items():
        print(name + "  (downloaded)" * downloaded)


class _Speaker:
    """The options that `say` and `ask` share."""

    def __init__(self, args: argparse.Namespace) -> None:
        from voicekit.audio import saving
        from voicekit.models import tts

        if args.barge_in and args.output is not None:
            raise InputError("--barge-in is for the sound device: leave out -o")
        if args.output == "-" and sys.stdout.isatty():
            raise InputError("-o - writes raw audio: send it to a pipe or a file")
        if args.output not in (None, "-"):
            saving.check(Path(args.output))
        self._args = args
        self._lexicon = args.lexicon and decoding.read_lexicon(args.lexicon)
        self._voice = tts(args.voice, precision=args.precision)

    def speak(self, source: Iterable[str], chars: int = 0) -> None:
        from voicekit.audio import pcm, saving
        from voicekit.speech.pipeline import Pipeline
        from voicekit.speech.speech import Speech

        args, voice = self._args, self._voice
        options = {"speed": args.speed, "policy": args.policy, "lexicon": self._lexicon}
        pipeline = Pipeline(source, voice=voice, **options)
        with Speech(pipeline) as speech:
            if args.barge_in:
                _play_until_spoken_to(pipeline)
            elif args.output is None:
                speech.play()
            elif args.output == "-":
                for audio in speech:
                    sys.stdout.buffer.write(pcm.s16(audio.array).tobytes())
                    sys.stdout.buffer.flush()
            else:
                audios = _with_progress(speech, chars)
                with ctrl_c.unwinding(), closing(audios):
                    saving.save(Path(args.output), audios, voice.sample_rate)
        if args.stats:
            print(_statistics(pipeline, voice.backend), file=sys.stderr)


def _play_until_spoken_to(pipeline: Pipeline) -> None:
    from voicekit.activity import RATE
    from voicekit.audio import microphone
    from voicekit.audio.jitter import DEFAULT_PREROLL_MS
    from voicekit.speech.speech import Speech
    from voicekit.vad import BargeIn

    speech, echo = Speech(pipeline), None
    with suppress(VoicekitError):  # without the phone extra, the user needs headphones
        from voicekit.phone.loudspeaker import EchoFilter

        echo = EchoFilter()

    def listener(rate: int) -> Callable[[Samples], object]:
        barge_in = BargeIn(speech, RATE if echo else rate)
        return lambda block: barge_in.feed(echo.clean(block, rate) if echo else block)

    with microphone.listening(listener):
        pipeline.play(DEFAULT_PREROLL_MS, echo.played if echo else None)
    if pipeline.interrupted:
        print(f"\nInterrupted after: {_printable(speech.interrupt())}")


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


def _printable(text: str) -> str:
    """A model's text must not drive the terminal."""
    return "".join(char for char in text if char.isprintable() or char == "\n")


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
