"""The subcommands. Models and runtimes load only once the arguments have been checked."""

import argparse
import io
import os
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from voicekit.cli import ctrl_c, streams
from voicekit.cli.streams import printable
from voicekit.errors import InputError, VoicekitError, extra
from voicekit.files import decoding
from voicekit.models import tts
from voicekit.process import system
from voicekit.voices.families import published
from voicekit.voices.names import DEFAULT_VOICE, PRECISIONS, is_remote

LEXICON_HELP = 'JSON such as {"Nguyen": "win"}'
LANGUAGE_HELP = "the voice's, with the region whose readings you want, such as es-MX"
PRECISION_HELP = (
    "fast (the default) uses int8 where it is not heard; exact is the model's own; "
    "light gives Kokoro a small decoder, for a fraction of the work"
)
DEVICE_HELP = "cpu (the default), or cuda or cuda:N for an NVIDIA GPU"
COLUMN_CHARS = 40


def main() -> int:
    """Exit with 1 on an error, 130 on Ctrl-C, and 141 when the reader of the output has gone."""
    streams.stand_in_for_closed()
    system.print_utf8()
    args = _parser().parse_args()
    try:
        args.run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return ctrl_c.STATUS
    except (VoicekitError, OSError) as error:
        if system.is_broken_pipe(error):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
            return 141
        print(f"voicekit: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    speaking = argparse.ArgumentParser(add_help=False)
    add = speaking.add_argument
    add("-o", "--output", metavar="FILE", help=".wav, .flac, .opus or .mp3; - for raw s16le")
    add("--sample-rate", type=int, metavar="HZ", help="of the output (default: the voice's)")
    add("--captions", metavar="FILE", type=Path, help="also write the words, as .vtt or .srt")
    _add_voice(speaking)
    add("--speed", type=float, default=1.0, help="from 0.25 to 4 (default: 1)")
    add("--policy", default="live", help="live (the default), clause, sentence or whole")
    add("--precision", choices=PRECISIONS, help=PRECISION_HELP)
    add("--device", default="cpu", help=DEVICE_HELP)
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
    prepare.add_argument("--device", default="cpu", help="a GPU, to compile its kernels too")
    prepare.set_defaults(run=_prepare)
    _add_serve(commands.add_parser("serve", help="stand in for the hosted streaming voices"))
    return parser


def _add_voice(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--voice",
        default=DEFAULT_VOICE,
        help="a name, an .onnx path, kokoro:NAME or VENDOR:ID (default: %(default)s)",
    )
    command.add_argument("--language", metavar="CODE", help=LANGUAGE_HELP)
    command.add_argument("--lexicon", metavar="FILE", type=Path, help=LEXICON_HELP)


def _add_serve(serve: argparse.ArgumentParser) -> None:
    add = serve.add_argument
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add("--port", type=int, default=8000, help="0 for any free one (default: %(default)s)")
    add("--wyoming-port", type=int, metavar="N", help="also serve Wyoming, usually on 10200")
    add("--zeroconf", action="store_true", help="let Home Assistant discover Wyoming")
    add(
        "--voice",
        action="append",
        metavar="[ALIAS=]VOICE[#SPEAKER]",
        help="repeatable; the first is the default. kokoro or kokoro:FOLDER offers all of those",
    )
    add(
        "--language",
        action="append",
        default=[],
        metavar="CODE",
        help=f"{LANGUAGE_HELP}; repeatable",
    )
    add("--lexicon", metavar="FILE", type=Path, help=LEXICON_HELP)
    add("--variation", type=float, default=1.0, help="the voices' noise (default: 1)")
    add("--precision", choices=PRECISIONS, help=PRECISION_HELP)
    add("--device", default="cpu", help=DEVICE_HELP)
    add("--workers", default="1", metavar="N", help="processes, or auto (default: 1)")
    add("--max-calls", type=int, metavar="N", help="in place of the capacity measured at start")
    add("--allow-host", action="append", default=[], metavar="NAME", help="a name clients use")
    add(
        "--allow-origin",
        action="append",
        default=[],
        metavar="URL",
        help="a site whose pages may call",
    )
    add("--allow-keyless", action="store_true", help="listen beyond loopback with no key")
    add("--stun", metavar="URL", help="a STUN server for the page's WebRTC (default: none)")
    serve.set_defaults(run=_serve)


def _serve(args: argparse.Namespace) -> None:
    with extra("server"):
        from voicekit.server import run

    run.main(args)


def _say(args: argparse.Namespace) -> None:
    from voicekit.cli.output import Output

    if args.text and args.file:
        raise InputError("give a text or -f FILE, not both")
    if args.file not in (None, "-"):
        path = Path(args.file)
        output, blocks = Output(args), decoding.read(path)
        if path.is_file():  # and not a pipe, whose length is not known
            output.speak(parts := list(blocks), sum(map(len, parts)))
        else:
            output.speak(blocks)
    elif args.text not in ([], ["-"]):
        text = " ".join(args.text)
        Output(args).speak(text, len(text))
    else:
        streams.need("stdin", "give a text, or -f FILE")
        if system.is_terminal(sys.stdin):
            print(f"Type what to say, and end with {system.END_OF_INPUT_KEYS}.", file=sys.stderr)
        Output(args).speak(decoding.read(sys.stdin.fileno()))


def _ask(args: argparse.Namespace) -> None:
    from voicekit.chat.process import available
    from voicekit.cli.output import Output
    from voicekit.llm import CutShort, answer

    output, screen = Output(args), sys.stderr if args.output == "-" else sys.stdout
    if isinstance(screen, io.TextIOWrapper):
        screen.reconfigure(errors="replace")

    def shown(reply: Iterator[str]) -> Iterator[str]:
        try:
            for token in reply:
                print(printable(token), end="", file=screen, flush=True)
                yield token
            print(file=screen)
        except CutShort as error:
            print(f"\nvoicekit: {error}", file=sys.stderr)

    with available(), closing(answer(" ".join(args.question))) as reply:
        output.speak(shown(reply))


def _explain(args: argparse.Namespace) -> None:
    streams.need("stdout", "there is nowhere to print")
    lexicon = args.lexicon and decoding.read_lexicon(args.lexicon)
    voice = tts(args.voice, precision="exact", language=args.language)
    words = voice.pronounce(" ".join(args.text), lexicon=lexicon)
    rows = [("written", "spoken", "phonemes", "from")]
    rows += [(word.text, word.spoken, word.phonemes, word.source) for word in words]
    cells = [[printable(" ".join(cell.split())) for cell in row] for row in rows]
    widths = [min(COLUMN_CHARS, max(map(len, column))) for column in zip(*cells, strict=True)]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _prepare(args: argparse.Namespace) -> None:
    for name in args.voice:
        if is_remote(name):
            raise InputError(f"{name} is a remote voice: it has nothing to prepare")
    for name in args.voice:
        voices = [tts(name, threads=1, precision=each) for each in PRECISIONS]
        ready = [*dict.fromkeys(f"{voice.precision} on {voice.backend}" for voice in voices)]
        if args.device != "cpu":  # loading a voice there fills CuPy's cache
            ready.append(tts(name, threads=1, device=args.device).device)
        print(f"{printable(name)}: {', '.join(ready)}", flush=True)


def _voices(_: argparse.Namespace) -> None:
    streams.need("stdout", "there is nowhere to print")
    for name, downloaded in published().items():
        print(f"{name}  (downloaded)" if downloaded else name)
