"""Twilio's side of a Media Stream, with a simulated caller behind it."""

import base64
import json
import time
from collections import deque
from contextlib import contextmanager

import numpy as np
from websockets.sync.client import connect

from bench.phone import FarEnd

SID = "MZ0123"
SILENCE = b"\xff" * 160


class Twilio:
    """It plays a frame for each that it sends, behind `backlog` frames that it holds."""

    def __init__(self, socket, backlog=0, real_time=False):
        self.socket, self.real_time = socket, real_time
        self.far_end = FarEnd(echo_ms=120, echo_db=-20)
        self.received, self.held = [], deque([SILENCE] * backlog)
        self.send("connected", protocol="Call", version="1.0.0")
        form = {"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1}
        start = {"streamSid": SID, "callSid": "CA1", "customParameters": {"who": "Ann"}}
        self.send("start", start=start | {"tracks": ["inbound"], "mediaFormat": form})

    def send(self, event, **fields):
        self.socket.send(json.dumps({"event": event, "streamSid": SID, **fields}))

    def run(self, seconds=60, until=lambda: False, bunch=1):
        for _ in range(round(50 * seconds / bunch)):
            if until():
                return
            payloads = []
            for _ in range(bunch):
                payloads.append(base64.b64encode(self.far_end.frame()).decode())
                self._play()
            for payload in payloads:
                self.send("media", media={"track": "inbound", "payload": payload})
            for _ in payloads:
                self._receive_a_frame()
            time.sleep(0.02 * self.real_time)

    def stall(self, seconds):
        """The network holds the caller's frames up, and then delivers them at once."""
        self.run(seconds, bunch=round(50 * seconds))

    def silent_for(self, seconds):
        frames = round(50 * seconds)
        return len(self.far_end.got) > frames and not np.any(self.far_end.got[-frames:])

    def count(self, event):
        return sum(message["event"] == event for message in self.received)

    def _receive_a_frame(self):
        while True:
            self.received.append(message := json.loads(self.socket.recv(60)))
            if message["event"] == "media":
                return self.held.append(base64.b64decode(message["media"]["payload"]))
            if message["event"] == "mark":
                self.held.append(message["mark"])
            else:
                self.held = deque(mark for mark in self.held if isinstance(mark, dict))
                self._return_marks()

    def _play(self):
        self._return_marks()
        self.far_end.play(self.held.popleft() if self.held else SILENCE)

    def _return_marks(self):
        while self.held and isinstance(self.held[0], dict):
            self.send("mark", mark=self.held.popleft())


@contextmanager
def calling(port, headers=None, **options):
    url = f"ws://127.0.0.1:{port}/"
    with connect(url, additional_headers=headers, proxy=None, close_timeout=1) as socket:
        yield Twilio(socket, **options)
