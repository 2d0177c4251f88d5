"""The `voicekit` command. Models and runtimes load only once the arguments have been checked."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from voicekit import decoding
from voicekit.errors import InputError, VoicekitError
from voicekit.models import DEFAULT_VOICE

if TYPE_CHECKING:
    from voicekit.audio.clip import Audio

ASSISTANT = "You are a voice assistant. Answer briefly, in plain spoken sentences."
ASK_MAX_TOKENS = 400
LONG_TEXT_CHARS = 1500  # from here on, writing a file shows its progress


def main() -> int:
    """Exit with 1 on an error, 130 on Ctrl-C, and 141 when the reader of the output has gone."""
    args = _parser().parse_args()
    try:
        args.run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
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
    add("--voice", default=DEFAULT_VOICE, help="a name or an .onnx path (default: %(default)s)")
    add("--speed", type=float, default=1.0, help="from 0.25 to 4 (default: 1)")
    add("--policy", default="live", help="live (the default), clause, sentence or whole")
    add("--lexicon", metavar="FILE", type=Path, help='JSON such as {"Nguyen": "win"}')
    add("--stats", action="store_true", help="print timings to standard error")

    parser = argparse.ArgumentParser(prog="voicekit", description="Token stream in, speech out.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    say = commands.add_parser("say", parents=[speaking], help="speak a text, a file or a pipe")
    say.add_argument("text", nargs="*", help="with none, standard input is spoken as it arrives")
    say.add_argument("-f", "--file", help="a text file")
    say.set_defaults(run=_say)
    ask = commands.add_parser("ask", parents=[speaking], help="speak the LLM's reply")
    ask.add_argument("question", nargs="+")
    ask.set_defaults(run=_ask)
    commands.add_parser("voices", help="list the voices").set_defaults(run=_voices)
    return parser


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
    from voicekit.llm import chat_stream

    speaker, screen = _Speaker(args), sys.stderr if args.output == "-" else sys.stdout
    question = " ".join(args.question)
    messages = [{"role": "system", "content": ASSISTANT}, {"role": "user", "content": question}]

    if isinstance(screen, io.TextIOWrapper):
        screen.reconfigure(errors="replace")

    def shown() -> Iterator[str]:
        for token in chat_stream(messages, ASK_MAX_TOKENS):
            # A model's text must not drive the terminal.
            print(
                "".join(c for c in token if c.isprintable() or c == "\n"),
                end="",
                file=screen,
                flush=True,
            )
            yield token
        print(file=screen)

    with available():
        speaker.speak(shown())


def _voices(_: argparse.Namespace) -> None:
    from voicekit.models import catalog

    for name in catalog.names():
        print(name + "  (downloaded)" * catalog.is_downloaded(name))


class _Speaker:
    """The options that `say` and `ask` share."""

    def __init__(self, args: argparse.Namespace) -> None:
        from voicekit.audio import saving
        from voicekit.models import tts

        if args.output == "-" and sys.stdout.isatty():
            raise InputError("-o - writes raw audio: send it to a pipe or a file")
        if args.output not in (None, "-"):
            saving.check(Path(args.output))
        self._args = args
        self._lexicon = args.lexicon and decoding.read_lexicon(args.lexicon)
        self._voice = tts(args.voice)

    def speak(self, source: Iterable[str], chars: int = 0) -> None:
        from voicekit.audio import pcm, saving
        from voicekit.speech.speech import speak, statistics

        args, voice = self._args, self._voice
        options = {"speed": args.speed, "policy": args.policy, "lexicon": self._lexicon}
        with speak(source, voice=voice, **options) as speech:
            if args.output is None:
                speech.play()
            elif args.output == "-":
                for audio in speech:
                    sys.stdout.buffer.write(pcm.s16(audio.array).tobytes())
                    sys.stdout.buffer.flush()
            else:
                saving.save(Path(args.output), _with_progress(speech, chars), voice.sample_rate)
        if args.stats:
            print(statistics(speech), file=sys.stderr)


def _with_progress(speech: Iterable[Audio], chars: int) -> Iterator[Audio]:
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
