"""The server's own process, started by `voicekit.chat.process`.

It answers its parent with one line of JSON on standard output: the URL, or an error.
"""

import asyncio
import json
import os
import signal
import socket
import sys
import threading

from filelock import FileLock

from voicekit.chat import process
from voicekit.errors import VoicekitError, brief, extra
from voicekit.files import writing


def main(model_name: str, port: str, lifetime: str) -> None:
    """Serve until killed or, if `lifetime` is "parent", until standard input closes."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if lifetime == "parent":
        # On Windows a library cannot load while a thread reads from standard input itself.
        pipe = os.dup(0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        threading.Thread(target=_end_with_parent, args=[pipe], daemon=True).start()
    try:
        asyncio.run(_serve(model_name, int(port), register=lifetime != "parent"))
    except (VoicekitError, OSError) as error:
        print(json.dumps({"error": str(error)}), flush=True)


def _end_with_parent(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(0)


async def _serve(model_name: str, port: int, register: bool) -> None:
    with extra("llm"):
        from aiohttp import web

        from voicekit.chat.api import application
        from voicekit.chat.model import ChatModel
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise VoicekitError(f"cannot use port {port} ({brief(error)}): choose another") from error
    runner = web.AppRunner(application(ChatModel(model_name)), access_log=None)
    await runner.setup()
    await web.SockSite(runner, listener).start()
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
    state = json.dumps({"url": url, "model": model_name, "pid": os.getpid()})
    alive = FileLock(process.path("alive"))
    if register:
        writing.write_bytes(process.path("json"), state.encode())
        alive.acquire()
    # From here on, hold no terminal or pipe of whoever started us.
    with process.path("log").open("w") as log:
        os.dup2(log.fileno(), 2)
    print(state, flush=True)
    os.dup2(2, 1)
    await asyncio.Event().wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
