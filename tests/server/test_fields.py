"""Fields and messages that change what is said, and ids that are used again."""

import pytest
from cartesia import APIStatusError, Cartesia
from elevenlabs import ElevenLabs, PronunciationDictionaryVersionLocator
from elevenlabs.core import ApiError

from serving import CARTESIA, KEY, MULTI, SHORT, audio_of, samples_of
from toy import says

LOCATOR = {"pronunciation_dictionary_id": "a", "version_id": "b"}


@pytest.fixture
def generate(server):
    tts = Cartesia(base_url=server.http, api_key=KEY).tts
    return lambda **fields: tts.generate(**CARTESIA, transcript="Hi", **fields).read()


def test_cartesias_volume(generate):
    peaks = [samples_of(generate(generation_config={"volume": v})).max() for v in (0.5, 1, 2)]
    assert peaks == pytest.approx([0.15, 0.3, 0.6], abs=0.001)
    with pytest.raises(APIStatusError, match=r"volume must be from 0.5 to 2"):
        generate(generation_config={"volume": 3})


@pytest.mark.parametrize("fields", [{"pronunciation_dict_id": "a"}, {"normalization": "off"}])
def test_cartesias_fields_that_change_the_words_are_refused(generate, fields):
    with pytest.raises(APIStatusError, match=f"{next(iter(fields))} is not supported"):
        generate(**fields)
    assert says("Hi", generate(pronunciation_dict_id=None, normalization="auto"))


def test_elevenlabs_fields_that_change_the_words_are_refused(server):
    convert = ElevenLabs(base_url=server.http, api_key=KEY).text_to_speech.convert
    locators = [PronunciationDictionaryVersionLocator(**LOCATOR)]
    with pytest.raises(ApiError, match="--lexicon"):
        list(convert("any", text="Hi", pronunciation_dictionary_locators=locators))
    with pytest.raises(ApiError, match="apply_text_normalization is not supported"):
        list(convert("any", text="Hi", apply_text_normalization="off"))
    assert list(convert("any", text="Hi", pronunciation_dictionary_locators=[]))


def test_a_context_that_was_opened_with_a_dictionary_says_nothing_without_it(server):
    with server.socket(MULTI) as client:
        client.send(context_id="a", text=" ", pronunciation_dictionary_locators=[LOCATOR])
        client.send(context_id="a", text=SHORT, flush=True)
        assert [client.next()["error"] for _ in range(2)] == ["unsupported_field"] * 2


@pytest.mark.parametrize(
    "broken",
    ['{"transcript": " not", "context_id": "a"', b"\xff\x00", "[" * 100_000, "[]"],
    ids=lambda each: str(each)[:9],
)
def test_a_message_that_is_not_json_stops_every_context(server, broken):
    with server.socket() as client:
        for context in "ab":
            client.say(context, "Do", goes_on=True)
        client.raw.send(broken)
        client.say("a", " take the pills.")
        client.say("c", SHORT)
        messages = client.until(type="done")
    errors = [message for message in messages if message["type"] == "error"]
    assert [error["context_id"] for error in errors] == ["a", "b", "a"]
    assert all("JSON" in error["message"] for error in errors)
    assert audio_of(messages, "a") == audio_of(messages, "b") == b""
    assert says(SHORT, audio_of(messages, "c"))


def test_an_id_may_be_used_again_while_its_audio_is_still_going_out(server):
    texts = [" ".join([SHORT] * 20), "And then.", "At last."]
    with server.socket(MULTI) as client:
        for text in texts:
            client.send(context_id="a", text=" ", voice_settings={"speed": 1})
            client.send(context_id="a", text=text, flush=True)
            client.send(context_id="a", close_context=True)
        client.send(close_socket=True)
        for text in texts:
            assert says(text, audio_of(client.until(isFinal=True), "a"))
    server.until_idle()
