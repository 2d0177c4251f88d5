"""The flags of `voicekit serve`, checked."""

import argparse
import os
from collections import Counter
from dataclasses import dataclass

from voicekit.errors import InputError
from voicekit.files import decoding
from voicekit.process import system
from voicekit.process.machine import cores, gpu_index, is_loopback
from voicekit.server import origins
from voicekit.server.voices import VoiceFlag
from voicekit.text.lexicon import Entries, compiled
from voicekit.voices.names import DEFAULT_VOICE, is_remote

MAX_WORKERS = 256
CORES_PER_WORKER = 2  # for "auto"; each worker has its own copy of the voices


@dataclass(frozen=True)
class Settings:
    """What a worker needs in order to serve."""

    voices: list[str]
    languages: list[str]  # with the regions that voices of those languages take
    variation: float
    precision: str | None
    device: str
    lexicon: Entries
    max_calls: int | None
    workers: int
    names: list[str]  # by which clients may know this server
    origins: list[str]  # of other sites, whose pages may use it
    key: str
    stun: str | None
    zeroconf: bool


def checked(args: argparse.Namespace) -> Settings:
    """Refuses what cannot work, and a server that would be open to all by mistake."""
    key, voices = os.environ.get("VOICEKIT_API_KEY", "").strip(), args.voice or [DEFAULT_VOICE]
    if args.max_calls is not None and not 1 <= args.max_calls < 2**31:
        raise InputError("--max-calls must be 1 or more, and under 2,147,483,648")
    if not all(0 <= (port or 0) <= 65535 for port in (args.port, args.wyoming_port)):
        raise InputError("a port must be from 0 to 65535")
    gpu_index(args.device)
    if args.stun and not args.stun.startswith("stun:"):
        raise InputError("--stun takes a URL such as stun:stun.example.org:3478")
    if not (args.allow_keyless or is_loopback(args.host)):
        exposed = f"anyone who can reach {args.host!r} could use this server"
        if not key:
            raise InputError(f"{exposed}: set VOICEKIT_API_KEY, or add --allow-keyless")
        if args.wyoming_port is not None:
            raise InputError(f"Wyoming has no key, so {exposed}: add --allow-keyless")
    if args.zeroconf and (args.wyoming_port is None or is_loopback(args.host)):
        raise InputError("--zeroconf announces Wyoming: add --wyoming-port, and --host 0.0.0.0")
    flags = [VoiceFlag.parse(each) for each in dict.fromkeys(voices)]
    for alias, count in Counter(flag.alias for flag in flags if flag.alias).items():
        if count > 1:
            raise InputError(f"--voice gives the alias {alias!r} to {count} voices")
    for name in filter(is_remote, (flag.voice for flag in flags)):
        raise InputError(f"{name} is a remote voice: the server takes only local ones")
    allowed = [*map(origins.checked, args.allow_origin)]
    if origins.ANY in allowed and not key:
        raise InputError("--allow-origin '*' lets any site use this server: set VOICEKIT_API_KEY")
    lexicon = dict(compiled(decoding.read_lexicon(args.lexicon))) if args.lexicon else {}
    names = [args.host, *args.allow_host]
    return Settings(
        voices,
        args.language,
        args.variation,
        args.precision,
        args.device,
        lexicon,
        args.max_calls,
        _workers(args.workers),
        names,
        allowed,
        key,
        args.stun,
        args.zeroconf,
    )


def _workers(given: str) -> int:
    if given == "auto":
        return max(1, cores() // CORES_PER_WORKER) if system.CAN_SHARE_PORTS else 1
    if not (given.isdecimal() and len(given) < 9 and 1 <= int(given) <= MAX_WORKERS):
        raise InputError(f"--workers must be from 1 to {MAX_WORKERS}, or auto")
    if int(given) > 1 and not system.CAN_SHARE_PORTS:
        raise InputError(
            "on Windows, workers cannot share a port: leave out --workers, "
            "or start several servers behind a proxy"
        )
    return int(given)
