"""The `voice-llm` command."""

import argparse
import sys

from voicekit.chat import process
from voicekit.errors import VoicekitError
from voicekit.process import system


def main() -> int:
    """Exit with 0 on success; `status` exits with 1 when no server is up."""
    parser = argparse.ArgumentParser(
        prog="voice-llm",
        description="A small chat model as an OpenAI-compatible server on loopback.",
    )
    actions = parser.add_subparsers(dest="action", required=True)
    up = actions.add_parser("up", help="start it in the background; returns when it answers")
    up.add_argument("--model", help=f"default: VOICE_LLM_MODEL, else {process.DEFAULT_MODEL}")
    up.add_argument("--port", type=int, default=0, help="default: any free port")
    actions.add_parser("down", help="stop it")
    actions.add_parser("status", help="say whether it is up, and where")
    system.print_utf8()
    args = parser.parse_args()
    try:
        if args.action == "down":
            print("stopped" if process.down() else "not running")
            return 0
        server = process.up(args.model, args.port) if args.action == "up" else process.running()
    except (VoicekitError, OSError) as error:
        print(f"voice-llm: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    print(f"{server.model} is up at {server.url} (pid {server.pid})" if server else "not running")
    return 0 if server else 1
