"""`serve --workers`, the probes, and starting up."""

import json
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import psutil
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from wyoming.tts import Synthesize

from serving import KEY, SHORT, Server, audio_of, says, served, wyoming_events, wyoming_pcm
from support import BIN, run, until

pytestmark = pytest.mark.system
SPEECH = {"input": SHORT, "response_format": "pcm"}


def workers(server):
    children = psutil.Process(server.process.pid).children()
    return [each for each in children if "resource_tracker" not in " ".join(each.cmdline())]


def calls_on(worker, server):
    found = worker.net_connections("tcp")
    return {
        c.raddr.port for c in found if c.laddr.port == server.port and c.status == "ESTABLISHED"
    }


def probe(server, path="/readyz"):
    with suppress(OSError):
        status, body = server.request(path, headers={"Host": "10-0-0-1.pod.example"})
        return status, json.loads(body)["status"]


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture(scope="module")
def farm(voice):
    with served("--workers=2", "--max-calls=4") as server:
        yield server


def test_every_protocol_is_on_the_one_port_and_the_metrics_are_the_whole_servers(farm):
    with farm.socket() as first, farm.socket() as second:
        for client in (first, second):
            client.say("a", SHORT)
            assert says(SHORT, audio_of(client.until(type="done")))
        assert says(SHORT, farm.request("/v1/audio/speech", SPEECH)[1], 24000)
        events = wyoming_events(farm.wyoming_port, [Synthesize(SHORT)], "audio-stop")
        assert says(SHORT, wyoming_pcm(events), 22050)
        until(lambda: farm.metric("open_calls") == 2)
        assert [farm.metric("first_sound_seconds_count") for _ in range(4)] == [4] * 4
    assert farm.metric("max_calls") == 4


def test_a_crowd_fills_all_workers_evenly_and_exactly(farm):
    farm.until_idle()
    time.sleep(0.3)  # until the polls above no longer count as load
    with ExitStack() as calls:

        def call(_):
            try:
                return calls.enter_context(farm.socket()).raw.local_address[1]
            except InvalidStatus as refused:
                assert refused.response.status_code == 503

        with ThreadPoolExecutor(12) as pool:
            admitted = set(pool.map(call, range(12))) - {None}
        assert len(admitted) == 4
        assert [len(calls_on(worker, farm) & admitted) for worker in workers(farm)] == [2, 2]
        assert (probe(farm), probe(farm, "/healthz")) == ((503, "full"), (200, "full"))
        assert farm.metric('refusals_total{reason="full"}') == 8
    until(lambda: probe(farm) == (200, "ok"))


def test_a_dead_worker_loses_only_its_own_calls_and_is_replaced(farm):
    farm.until_idle()
    time.sleep(0.3)
    with farm.socket() as first, farm.socket() as second:
        for client in (first, second):
            client.say("a", "The key is under ", goes_on=True)
        [victim] = (w for w in workers(farm) if first.raw.local_address[1] in calls_on(w, farm))
        victim.kill()
        with pytest.raises(ConnectionClosed):
            first.until(type="done")
        second.say("a", "the blue door.")
        assert says(SHORT, audio_of(second.until(type="done")))
        assert farm.metric("open_calls") == json.loads(farm.request("/healthz")[1])["calls"] == 1

        def reaches_a_new_worker():
            with farm.socket() as client:
                port = client.raw.local_address[1]
                [worker] = (w for w in workers(farm) if port in calls_on(w, farm))
                return second.raw.local_address[1] not in calls_on(worker, farm)

        until(reaches_a_new_worker)
    assert len(workers(farm)) == 2


def test_sigterm_drains_all(voice):
    with served("--workers=2", stderr=subprocess.PIPE) as server, ExitStack() as calls:
        assert server.metric("max_calls") >= 2
        children, clients = workers(server), [calls.enter_context(server.socket()) for _ in "ab"]
        for client in clients:
            client.say("a", "The key is under ", goes_on=True)
        until(lambda: server.metric("open_streams") == 2)
        for process in (server.process, *children):  # as systemd does
            process.send_signal(signal.SIGTERM)
        until(lambda: probe(server) == (503, "draining"))
        for client in clients:
            client.say("a", "the blue door.")
            assert says(SHORT, audio_of(client.until(type="done")))
        errors = server.process.communicate(timeout=60)[1]
    assert server.process.returncode == 0 and "Traceback" not in errors
    assert all(map(is_gone, children))


@pytest.mark.parametrize("count", [1, 2])
def test_while_it_starts_probes_say_so_and_a_request_waits(voice, count):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [BIN / "voicekit", "serve", f"--port={port}", "--variation=0", f"--workers={count}"]
    with subprocess.Popen(command) as process:
        try:
            server = Server(port, process=process)
            until(lambda: probe(server) == (503, "starting"))
            assert probe(server, "/healthz") == (503, "starting")
            assert says(SHORT, server.request("/v1/audio/speech", SPEECH)[1], 24000)
            until(lambda: probe(server) == (200, "ok"))
            children = workers(server)
            assert len(children) == (count if count > 1 else 0)
        finally:
            process.kill()
    until(lambda: all(map(is_gone, children)))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--workers=0"], "from 1 to 256"),
        (["--workers=many"], "or auto"),
        (["--workers=2", "--voice=no.onnx"], "no.onnx not found"),
    ],
)
def test_what_it_will_not_start_with(flags, cause):
    done = run(
        BIN / "voicekit", "serve", "--port=0", *flags, env={"VOICEKIT_API_KEY": KEY}, timeout=120
    )
    assert done.returncode == 1 and cause in done.stderr and done.stderr.count("\n") == 1
