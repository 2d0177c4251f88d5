"""Whole texts wait for a slot. Sockets do not."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from serving import KEY, SHORT, audio_of, in_process
from support import until
from toy import Toy, says
from voicekit.server import limits
from voicekit.server.service import Service

SPEECH = "/v1/audio/speech"
BODY = {"input": SHORT, "response_format": "pcm"}


@pytest.fixture
def service():
    return Service([Toy()], 2, KEY)


@pytest.fixture
def small(service):
    with in_process(service) as server:
        yield server


def sent(server, body=BODY):
    """A connection that has sent a request, and reads nothing."""
    client, data = socket.socket(), json.dumps(body)
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    client.connect(("127.0.0.1", server.port))
    head = f"POST {SPEECH} HTTP/1.1\r\nHost: localhost\r\nAuthorization: {KEY}\r\n"
    client.sendall(f"{head}Content-Length: {len(data)}\r\n\r\n{data}".encode())
    return client


def test_twenty_at_once_all_get_their_audio_beside_a_live_call(small):
    with small.socket() as live, ThreadPoolExecutor(20) as pool:
        replies = [pool.submit(small.request, SPEECH, BODY) for _ in range(20)]
        live.say("a", SHORT)
        assert says(SHORT, audio_of(live.until(type="done")))
        assert all(says(SHORT, reply.result()[1], 24000) for reply in replies)
    assert small.metric('refusals_total{reason="full"}') == 0


def test_a_queue_leaves_a_slot_for_a_live_call(small, service):
    endless = {**BODY, "input": "word " * 20_000}
    with sent(small, endless), sent(small, endless) as second:
        until(lambda: service.slots.taken == 2)
        with sent(small):
            until(lambda: service.waiting_room.waiting == 1)
            second.close()
            until(lambda: service.slots.taken == 1)
            with small.socket() as live:
                live.say("a", SHORT)
                assert says(SHORT, audio_of(live.until(type="done")))
                assert service.waiting_room.waiting == 1


def test_the_queue_is_bounded_and_one_who_leaves_gives_up_its_place(small, service, monkeypatch):
    monkeypatch.setattr(limits, "QUEUED_REQUESTS", 1)
    with small.socket(), small.socket():
        with sent(small):
            until(lambda: service.waiting_room.waiting == 1)
            assert small.request(SPEECH, BODY)[0] == 503
        until(lambda: service.waiting_room.waiting == 0)
        monkeypatch.setattr(limits, "QUEUE_S", 0.05)
        status, body = small.request(SPEECH, BODY)
    assert (status, json.loads(body)["error"]["code"]) == (503, "system_busy")
    assert small.request(SPEECH, BODY)[0] == 200


def test_a_shutdown_turns_away_those_who_wait(small, service):
    with small.socket(), small.socket(), ThreadPoolExecutor() as pool:
        reply = pool.submit(small.request, SPEECH, BODY)
        until(lambda: service.waiting_room.waiting == 1)
        service.draining = True
        assert b"shutting_down" in reply.result()[1]
