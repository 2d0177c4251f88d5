"""Remote voices, against a stand-in that enforces what the services do."""

import base64
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from support import until
from voicekit import InputError, speak
from voicekit.models import tts
from voicekit.voices.remote import voice as remote

AUDIO = base64.b64encode(b"\0\x20" * 2205).decode()


@pytest.fixture
def service(monkeypatch):
    """It answers a text once `release` is set, and never the first one that says "Hush"."""
    state = SimpleNamespace(release=threading.Event(), texts=[], sockets=[], speeds=[], bodies=[])

    def answer(socket, contexts, name, cartesia):
        state.release.wait()
        contexts.discard(name)
        replies = [{"type": "chunk", "data": AUDIO}, {"type": "done"}]
        with suppress(ConnectionClosed):
            for reply in replies if cartesia else [{"audio": AUDIO}, {"isFinal": True}]:
                socket.send(json.dumps(reply | {"context_id": name}))

    def handle(socket):
        cartesia, contexts = "/tts/" in socket.request.path, set()
        state.sockets.append(socket)
        for message in map(json.loads, socket):
            name, text = message["context_id"], message.get("transcript", message.get("text", ""))
            settings = message.get("generation_config") or message.get("voice_settings") or {}
            least, most = (0.6, 1.5) if cartesia else (0.7, 1.2)
            contexts.update([name] * bool(text))
            if not least <= settings.get("speed", 1) <= most or (
                len(contexts) > 5 and not cartesia
            ):
                return socket.close(1008)
            state.speeds += settings.values()
            if text.strip():
                state.texts.append(text.strip()), state.bodies.append(message)
                if text.strip() != "Hush" or state.texts.count("Hush") > 1:
                    threading.Thread(target=answer, args=(socket, contexts, name, cartesia)).start()

    with serve(handle, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for vendor in ("ELEVENLABS", "CARTESIA"):
            port = server.socket.getsockname()[1]
            monkeypatch.setenv(f"{vendor}_BASE_URL", f"http://127.0.0.1:{port}")
            monkeypatch.setenv(f"{vendor}_API_KEY", "key")
        yield state
        state.release.set()
        for socket in state.sockets:
            socket.close()


def test_more_speeches_than_a_socket_may_have_contexts(service):
    voice = tts("elevenlabs:any")
    with ThreadPoolExecutor(12) as pool:
        audios = pool.map(voice.generate, map(str, range(12)))
        until(lambda: len(service.texts) >= 12)
        service.release.set()
        assert [len(audio.array) for audio in audios] == [2205] * 12
    assert len(service.texts) == 12 and len(service.sockets) == 3


@pytest.mark.parametrize(
    ("vendor", "speeds"), [("elevenlabs", [1.2, 0.7]), ("cartesia", [1.5, 0.6])]
)
def test_a_speed_beyond_the_services_range_is_the_nearest(service, vendor, speeds, caplog):
    service.release.set()
    remote._warned.clear()
    speak("Hi.", voice=f"{vendor}:x", speed=2).audio()
    speak('<prosody rate="30%">Hi.</prosody>', voice=f"{vendor}:x").audio()
    assert service.speeds == speeds
    assert sum("takes speeds of" in message for message in caplog.messages) == 1


def test_the_language_is_sent(service):
    service.release.set()
    for vendor in ("elevenlabs", "cartesia"):
        voice = tts(f"{vendor}:x", language="es-MX")
        assert voice.language == "es-mx" and len(voice.generate("Hola.").array)
    assert "language_code=es" in service.sockets[0].request.path
    assert service.bodies[1]["language"] == "es"


def test_with_no_language_only_english_text_gets_english_words(service):
    words = tts("cartesia:any").pronounce("Cuesta $5 hoy. Your total is $5.")
    assert [word.spoken for word in words if word.text == "$5"] == ["$5", "five dollars"]


def test_a_local_voice_takes_only_its_own_language(voice):
    assert tts(variation=0, language="en_GB").language == "en-gb" != voice.language
    with pytest.raises(InputError, match="speaks en, not es"):
        tts(variation=0, language="es")
    with pytest.raises(InputError, match="must be a code"):
        tts(language="Spanish")


def test_one_silent_piece_does_not_drop_the_socket_for_the_others(service, monkeypatch):
    voice = tts("cartesia:any")
    with ThreadPoolExecutor(2) as pool:
        other = pool.submit(voice.generate, "Hello")
        until(lambda: service.texts)
        monkeypatch.setattr(remote, "QUIET_S", 0.2)
        hushed = pool.submit(voice.generate, "Hush")
        until(lambda: service.texts.count("Hush") > 1)
        service.release.set()
        assert len(other.result().array) == len(hushed.result().array) == 2205
    assert service.texts.count("Hello") == 1
