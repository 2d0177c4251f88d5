"""A context that has lost any text stays refused until it ends."""

import pytest
from websockets.exceptions import ConnectionClosed
from wyoming.tts import SynthesizeChunk, SynthesizeStart

from serving import KEY, MULTI, audio_of, in_process, wyoming_events
from toy import heard, pitches, says
from voicekit.server import limits
from voicekit.server.page.resuming import Resumed
from voicekit.server.service import Service

SINGLE = MULTI.replace("multi-", "")


class Cartesia:
    path, done, name = "/tts/websocket", {"type": "done"}, "context_id"

    def write(client, context, text, **more):
        client.say(context, text, goes_on=True, **more)

    def end(client, context, text):
        client.say(context, text)


class ElevenLabs:
    path, done, name = MULTI, {"isFinal": True}, "contextId"

    def write(client, context, text, **more):
        client.send(context_id=context, text=text, **more)

    def end(client, context, text):
        client.send(context_id=context, text=text, flush=True)
        client.send(context_id=context, close_context=True)


def is_error(message):
    return "error" in message or message.get("type") == "error"


def finish(client, protocol, context, text):
    protocol.end(client, context, text)
    return client.until(**protocol.done, **{protocol.name: context})


@pytest.fixture
def small(toy):
    with in_process(Service([toy], max_calls=4, key=KEY)) as server:
        yield server


@pytest.mark.parametrize("protocol", [Cartesia, ElevenLabs])
def test_the_end_of_a_refused_sentence_is_not_said_once_there_is_room(small, protocol):
    with small.socket(protocol.path) as client:
        for context in "abcdef":
            protocol.write(client, context, "Do not ")
        messages = [m for c in "abcd" for m in finish(client, protocol, c, "take the pills.")]
        for context in "ef":
            protocol.write(client, context, "take ")
            protocol.end(client, context, "the pills.")
        messages += finish(client, protocol, "g", "Good morning.")
        assert says("Do not take the pills.", audio_of(messages, "a"))
        for context in "ef":
            mine = [m for m in messages if m[protocol.name] == context]
            assert len(mine) >= 3 and all(map(is_error, mine))
            assert "earlier text" in mine[-1]["message"] and "capacity" in mine[-1]["message"]
        assert says("Good night.", audio_of(finish(client, protocol, "e", "Good night.")))


@pytest.mark.parametrize("protocol", [Cartesia, ElevenLabs])
@pytest.mark.parametrize(
    "lost", [{"text": ["not"]}, {"text": "x" * 100_000}, {"text": "not ", "flush": "yes"}]
)
def test_a_message_that_is_refused_in_mid_context_ends_it(server, protocol, lost):
    with server.socket(protocol.path) as client:
        protocol.write(client, "a", "Do ")
        protocol.write(client, "a", **lost)
        protocol.end(client, "a", "take the pills.")
        messages = finish(client, protocol, "b", "Good morning.")
    assert sum(map(is_error, messages)) >= 2 and is_error(messages[0])
    assert audio_of(messages, "a") == b""


@pytest.mark.parametrize("protocol", [Cartesia, ElevenLabs])
def test_a_context_that_was_refused_no_text_may_try_again(small, protocol):
    with small.socket(protocol.path) as client:
        for context in "abcde":
            protocol.write(client, context, " ")
        assert is_error(client.next())
        finish(client, protocol, "a", "Hi.")
        assert says("Good night.", audio_of(finish(client, protocol, "e", "Good night."), "e"))


@pytest.mark.parametrize("lost", ['{"text": "not ', '{"text": 5}'])
def test_a_single_stream_ends_with_its_error(server, lost):
    with server.socket(SINGLE) as client:
        client.send(text="Do ")
        client.raw.send(lost)
        client.send(text="take the pills.")
        client.send(text="")
        messages = []
        with pytest.raises(ConnectionClosed):
            while True:
                messages.append(client.next())
    assert audio_of(messages) == b"" and is_error(messages[-1])


def test_refused_contexts_are_not_forgotten_to_save_memory(small, monkeypatch):
    monkeypatch.setattr(limits, "REFUSED_CONTEXTS", 3)
    with small.socket() as client:
        for context in "abcd":
            Cartesia.write(client, context, 5)
        client.until(error_code="too_many_contexts")
        with pytest.raises(ConnectionClosed):
            client.next()


def test_wyoming_hangs_up_on_lost_text(server):
    sent = [SynthesizeStart(), SynthesizeChunk("Do "), SynthesizeChunk("x" * 100_000)]
    until_closed = wyoming_events(server.wyoming_port, sent, last=None)
    assert [event.type for event in until_closed] == ["audio-start", "error"]


@pytest.mark.parametrize(
    ("known", "heard", "reply", "differs", "said"),
    [
        ("", 0, "Take one.", False, "Take one."),
        ("Take one ta", 8, "Take one tablet.", False, " tablet."),
        ("Take one ta", 8, "Never take it.", True, "Never take it."),
        ("Take one ta", 4, "Take one", True, "Take one"),
        ("Take 1", 6, "Take 10 mg.", True, "Take 10 mg."),
        ("Take 1", 6, "Take 1 now.", False, " now."),
        ("Take 1", 6, "Take 1", False, ""),
    ],
)
def test_a_reply_goes_on_only_if_it_is_the_same(known, heard, reply, differs, said):
    for tokens in ([reply], list(reply)):
        resumed = Resumed(known, heard)
        shown, spoken = map("".join, zip(*map(resumed.take, [*tokens, None]), strict=True))
        assert (shown, spoken, resumed.differs) == (reply, said, differs)


@pytest.mark.parametrize(("protocol", "stray"), [(Cartesia, None), (Cartesia, ""), (ElevenLabs, 5)])
def test_text_for_no_context_stops_all_that_it_may_have_been_for(server, protocol, stray):
    with server.socket(protocol.path) as client:
        protocol.write(client, "a", "Do ")
        protocol.write(client, stray, "not ")
        protocol.end(client, "a", "take it.")
        messages = finish(client, protocol, "b", "Goodbye.")
    assert any(is_error(message) and message[protocol.name] == "a" for message in messages)
    assert heard(audio_of(messages, "a")) in ([], pitches("Do"))
