"""The page in Chromium. What it plays is recorded at the node that times the first sound."""

import re
import sys
from itertools import pairwise

import jiwer
import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

import toy
from serving import KEY, LONG, TEXT, Cable, says, served
from support import ROOT, VOICES, contrast, hear, plain, scrolls_sideways, smallest_text_px, token
from voicekit import llm
from voicekit.chat.process import available
from voicekit.models import tts

pytestmark = pytest.mark.system
expect.set_options(timeout=60_000)

STORY = TEXT + " Walk down the hill to the river. Then take the little boat to the other side."
RECORDER = """
window.recorded = [];
window.AnalyserNode = class extends AnalyserNode {
  constructor(context, options) {
    super(context, options);
    const tap = context.createScriptProcessor(16384, 1, 1);
    tap.onaudioprocess = (event) => recorded.push(Array.from(event.inputBuffer.getChannelData(0)));
    this.connect(tap).connect(context.destination);
  }
};
"""
TIMELINE = "import('./page/timeline.js').then((module) => module.Timeline.shown)"
NO_MULTICAST = "--disable-features=WebRtcHideLocalIpsWithMdns"


@pytest.fixture(scope="module")
def kokoro_server(kokoro_files):
    flags = f"--voice=kokoro:{kokoro_files}/af_heart.bin", "--precision=fast", "--max-calls=4"
    with served(*flags) as server:
        yield server


@pytest.fixture
def server(request):
    return request.getfixturevalue(getattr(request, "param", "real_server"))


both_families = pytest.mark.parametrize("server", ["real_server", "kokoro_server"], indirect=True)


@pytest.fixture
def visit(browse):
    errors = []

    def visit(server, *flags):
        page = browse(NO_MULTICAST, *flags)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda r: r.url.startswith(server.http) or errors.append(r.url))
        page.add_init_script(RECORDER)
        page.goto(server.http)
        page.fill("#key", KEY)
        page.press("#key", "Enter")
        expect(page.locator("#status")).to_have_text("Connected")
        return page

    yield visit
    assert not errors


def say(page, text, button="#say"):
    page.fill("#text", text)
    page.click(button)
    expect(page.locator("#interrupt")).to_be_enabled()


def reaches(page, word):
    expect(page.locator("#words .heard", has_text=word).first).to_be_visible()


def recording(page):
    """Once the turn is over."""
    expect(page.locator("#interrupt")).to_be_disabled()
    count = page.evaluate("recorded.length")
    while page.evaluate("recorded.length") < count + 3:
        page.wait_for_timeout(100)
    return np.array(page.evaluate("recorded.flat().join()").split(","), np.float32)


def stops_at(heard, samples):
    """Whether LONG was played up to there. The sound ends in mid-word, and the text does not."""
    played = hear(samples, 48000)
    assert heard and LONG.startswith(heard)
    assert abs(len(played) - len(plain(heard))) <= len(" the corner "), (heard, played)
    # The recognizer makes anything of half a word, and in so short a text one word is 15%.
    whole_words = played.rpartition(" ")[0]
    assert jiwer.cer(plain(LONG)[: len(whole_words)], whole_words) <= 0.15, played
    return True


@pytest.mark.parametrize("transport", ["WebSocket", "WebRTC"])
@both_families
def test_it_says_a_text_and_is_interrupted(visit, server, transport):
    page = visit(server)
    page.select_option("#transport", transport)
    say(page, TEXT)
    assert says(TEXT, recording(page), 48000)
    assert page.locator("#words .heard").all_inner_texts() == TEXT.split()
    expect(page.locator("#first-sound")).to_have_text(re.compile(r"\d+ ms"))
    assert page.locator("#timeline .played").count() and page.locator("#timeline .audio").count()

    page.evaluate("recorded.length = 0")
    say(page, LONG)
    reaches(page, "bakery")
    page.click("#interrupt")
    samples = recording(page)
    heard = page.inner_text("#heard")
    assert stops_at(heard, samples)
    assert np.abs(samples[-8000:]).max() < 0.01
    expect(page.locator("#error")).to_be_hidden()
    assert page.input_value("#transport") == transport
    assert server.metric("open_streams") == 0


def test_text_stays_text(visit, server):
    page, text = visit(server), '🎉 Pay <img src=x onerror="boom()"> **$5** now.'
    page.select_option("#voice", VOICES[1])
    page.select_option("#policy", "sentence")
    say(page, text)
    reaches(page, "now.")
    assert page.inner_text("#words") == text and not page.locator("#words img").count()
    assert page.locator("#words .heard").all_inner_texts() == ["Pay", "$5", "now."]


@pytest.mark.parametrize("transport", ["WebSocket", "WebRTC"])
def test_it_resumes_after_a_drop(visit, server, transport):
    with Cable(server) as cable:
        page = visit(cable.server)
        page.select_option("#transport", transport)
        say(page, STORY)
        reaches(page, "hotel")
        cable.cut()
        assert says(STORY, recording(page), 48000)
    assert page.locator("#words .heard").all_inner_texts() == STORY.split()


def test_the_preroll_grows_after_an_underrun_and_late_frames_are_dropped(visit, server):
    with Cable(server) as cable:
        page = visit(cable.server)
        say(page, LONG)
        reaches(page, "night")
        cable.flowing.clear()
        expect(page.locator("#gaps")).not_to_have_text("0")
        expect(page.locator("#preroll")).not_to_have_text("80 ms")
        page.click("#interrupt")
        recording(page)
        page.evaluate("recorded.length = 0")
        cable.flowing.set()
        assert np.abs(recording(page)).max() < 0.001


def test_a_voice_at_the_microphone_interrupts(visit, server, tmp_path):
    caller = tts(VOICES[1], variation=0).generate("Wait a moment, I have a question.")
    soundfile.write(tmp_path / "mic.wav", np.pad(caller.array, (3 * 22050, 0)), 22050)
    fake = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    page = visit(server, *fake, f"--use-file-for-fake-audio-capture={tmp_path / 'mic.wav'}")
    page.check("#microphone")
    say(page, LONG)
    expect(page.locator("#heard-row")).to_be_visible()
    samples = recording(page)
    assert stops_at(page.inner_text("#heard"), samples)


def test_it_asks_the_llm(visit, server):
    page = visit(server)
    page.click("#ask")
    expect(page.locator("#error")).to_contain_text("voice-llm up")
    expect(page.locator("#interrupt")).to_be_disabled()
    with available(), served("--max-calls=1") as asking:
        page = visit(asking)
        say(page, "What is the capital of France?", "#ask")
        reaches(page, "Paris")
        page.evaluate("setTimeout(() => document.getElementById('interrupt').click(), 500)")
        assert "paris" in plain(hear(recording(page), 48000))
        other = page.context.browser.new_page()
        other.goto(asking.http)
        expect(other.locator("#status")).to_contain_text("full")


@pytest.mark.parametrize("same", [True, False])
def test_a_reply_that_is_asked_for_again(visit, fake_llm, monkeypatch, same):
    monkeypatch.setenv("VOICE_LLM_MODEL", "any")
    first = "The small hotel stands behind the old church. The k"
    second = TEXT if same else "Walk down the hill to the river. Then take the little boat over it."
    fake_llm.script = [token(first), 20]

    def answer_the_probe(self, body):
        if body["messages"] == llm.PROBE:
            self.script = [token("OK"), "data: [DONE]\n\n"]

    fake_llm.answer = answer_the_probe
    with served("--max-calls=3") as server, Cable(server) as cable:
        page = visit(cable.server)
        say(page, "Where is it?", "#ask")
        reaches(page, "hotel")
        fake_llm.script = [*map(token, re.findall(r"\s*\S+", second)), "data: [DONE]\n\n"]
        cable.cut()
        played = hear(recording(page), 48000)
    assert page.locator("#words .heard").all_inner_texts() == second.split()
    assert page.inner_text("#words") == second
    assert jiwer.cer(plain(second), played[-len(plain(second)) :]) <= 0.2, played
    assert ("starting again" in page.text_content("#error")) != same


@both_families
def test_policies_are_explained_and_their_waits_stand_side_by_side(visit, server):
    page, helps = visit(server), set()
    assert page.input_value("#rate") == "30"
    page.select_option("#rate", "10")
    for count, policy in enumerate(("live", "whole"), 1):
        page.select_option("#policy", policy)
        helps.add(page.inner_text("#help"))
        say(page, TEXT)
        expect(page.locator("#recent li")).to_have_count(count)
        # What has come by the first sound shows the difference, however slow the machine.
        tokens = page.evaluate(f"{TIMELINE}.then((t) => t.bars.text.length)")
        page.click("#interrupt")
    assert len(helps - {""}) == 2 and tokens > 10
    last, first = page.locator("#recent li").all_inner_texts()
    assert re.match(r"\d+ ms\s*whole, 10 tokens/s", last) and "live, 10 tokens/s" in first


def test_a_double_click_is_one_turn_over_webrtc(visit, server):
    page = visit(server)
    page.select_option("#transport", "WebRTC")
    page.fill("#text", TEXT)
    page.dblclick("#say")
    reaches(page, "small")
    assert says(TEXT, recording(page), 48000)
    assert page.input_value("#transport") == "WebRTC"
    expect(page.locator("#error")).to_be_hidden()
    expect(page.locator("#heard-row")).to_be_hidden()


@pytest.mark.parametrize("width", [320, 390])
def test_on_a_phone_the_words_are_in_view_and_the_view_follows_them(visit, server, width):
    page = visit(server)
    page.set_viewport_size({"width": width, "height": 640})
    hidden = "[See](https://example.com/" + "a" * 150 + ") "
    say(page, hidden + "Go. " * 3 + "Stop now. " + LONG[:1400])
    reaches(page, "Stop")
    expect(page.locator("#words .now")).to_be_in_viewport()
    assert page.evaluate("words.scrollTop > 0 && scrollY === 0")
    page.click("#interrupt")
    expect(page.locator("#heard")).to_contain_text("aaaa")
    assert not scrolls_sideways(page) and smallest_text_px(page) >= 12
    page.fill("#text", "")
    page.click("#say")
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert min(map(contrast, page.locator("#error, #help, #say, #words").all())) >= 4.5


@pytest.mark.parametrize(
    ("text", "button", "message"),
    [
        ("a" * 2_200_000, "#say", "too long: shorten it to 100,000 characters"),
        ("a" * 100_001, "#ask", "too long: shorten it"),
        (" \n", "#say", "type something first"),
        ("🎉 ...", "#say", "nothing to say in that text"),
    ],
    ids=["long", "long question", "empty", "wordless"],
)
def test_a_text_that_cannot_be_said(visit, server, text, button, message):
    page = visit(server)
    page.eval_on_selector("#text", "(box, text) => { box.hidden = true; box.value = text }", text)
    page.click(button)
    expect(page.locator("#error")).to_contain_text(message)
    expect(page.locator("#interrupt")).to_be_disabled()
    assert page.inner_text("#status") == "Connected"


def test_a_busy_page_draws_no_false_gap_and_a_long_turn_is_drawn_to_its_end(visit, server):
    page = visit(server)
    page.select_option("#rate", "0")
    say(page, TEXT)
    reaches(page, "small")
    page.evaluate("for (const end = Date.now() + 600; Date.now() < end; );")
    expect(page.locator("#interrupt")).to_be_disabled()
    bars = page.evaluate(f"{TIMELINE}.then((t) => t.bars.played.length)")
    assert bars == 1 + int(page.inner_text("#gaps"))
    page.evaluate(f"""{TIMELINE}.then((t) => {{
        for (let s = 20; s < 600; s += 0.1) t.add("audio", t.originS + s);
        clearTimeout(t.pending);  // or it would replace the bars while they are measured
        t.draw();
    }})""")
    last, frame = (page.locator(name).last.bounding_box() for name in ("svg .audio", "#timeline"))
    assert last["x"] + last["width"] == pytest.approx(frame["x"] + frame["width"], abs=4)
    assert page.locator("#timeline rect").count() < 1000 and page.locator("#legend li").count() == 4


def test_when_the_network_goes_silent_and_when_the_server_stops(visit, server):
    with Cable(server) as cable:
        page = visit(cable.server)
        say(page, LONG)
        reaches(page, "night")
        cable.flowing.clear()
        expect(page.locator("#error")).to_contain_text("check the network")
        assert page.inner_text("#gaps") != "0"
        cable.flowing.set()
        expect(page.locator("#error")).to_be_hidden()
        page.click("#interrupt")
        page.evaluate("say.click(); window.atStart = gaps.textContent")
        assert page.evaluate("atStart") == "0"
    expect(page.locator("#error")).to_contain_text("check that voicekit serve is running")


def test_an_idle_page_stays_disconnected_until_it_is_used_and_keeps_the_focus(visit, server):
    with Cable(server) as cable:
        page, sockets = visit(cable.server), []
        expect(page.locator("#text")).to_be_focused()
        page.on("websocket", lambda socket: sockets.append(socket))
        cable.cut()
        expect(page.locator("#status")).to_have_text("Not connected")
        page.wait_for_timeout(1500)
        assert not sockets
        say(page, LONG)
        reaches(page, "night")
        page.press("#interrupt", "Enter")
        expect(page.locator("#say")).to_be_focused()


def test_a_refused_microphone(visit, server):
    page = visit(server, "--use-fake-device-for-media-stream", "--deny-permission-prompts")
    page.click("#microphone")
    expect(page.locator("#error")).to_contain_text("allow it in this site's settings")
    expect(page.locator("#microphone")).not_to_be_checked()


def test_an_llm_that_hangs_or_refuses(visit, fake_llm, monkeypatch):
    monkeypatch.setenv("VOICE_LLM_MODEL", "any")
    fake_llm.script = [20]
    with served("--max-calls=3") as server:
        page = visit(server)
        say(page, "Well?", "#ask")
        expect(page.locator("#error")).to_contain_text("The LLM has sent nothing")
        page.click("#interrupt")
        fake_llm.status, fake_llm.script = 400, ['{"error": "the prompt is too long: shorten it"}']
        page.click("#ask")
        expect(page.locator("#error")).to_contain_text("too long: shorten it")
        assert "VOICE_LLM" not in page.inner_text("#error")


def test_a_server_that_is_stopped_before_the_first_turn_and_started_again(visit):
    with served("--max-calls=3") as server:
        page = visit(server)
    page.fill("#text", TEXT)
    page.click("#say")
    expect(page.locator("#error")).to_contain_text("check that voicekit serve is running")
    with served("--max-calls=3", f"--port={server.port}"):
        reaches(page, "small")
        expect(page.locator("#error")).to_be_hidden()
        assert says(TEXT, recording(page), 48000)


def test_the_audio_threads_code_is_fetched_again_after_a_failure(visit, server):
    page = visit(server)
    page.evaluate("""() => {
        const add = AudioWorklet.prototype.addModule;
        AudioWorklet.prototype.addModule = function () {
            AudioWorklet.prototype.addModule = add;
            return add.call(this, "page/missing.js");
        };
    }""")
    say(page, TEXT)
    assert says(TEXT, recording(page), 48000)


@pytest.mark.parametrize("then", ["WebSocket", "WebRTC"])
def test_the_transport_is_switched_while_webrtc_is_set_up(visit, server, then):
    with Cable(server) as cable:
        page = visit(cable.server)
        say(page, "Hello.")
        recording(page)
        page.select_option("#transport", "WebRTC")
        offers = "window.offers = 0; const send = WebSocket.prototype.send"
        count = "function (data) { offers += data.includes('offer'); send.call(this, data) }"
        page.evaluate(f"() => {{ {offers}; WebSocket.prototype.send = {count} }}")
        cable.flowing.clear()  # so that the answer does not come
        say(page, LONG)
        while not page.evaluate("offers"):
            page.wait_for_timeout(20)
        page.click("#interrupt")
        expect(page.locator("#heard-row")).to_have_text("Interrupted before the first word.")
        page.select_option("#transport", "WebSocket")
        page.select_option("#transport", then)
        page.evaluate("recorded.length = 0")
        say(page, TEXT)
        cable.flowing.set()
        assert says(TEXT, recording(page), 48000)
        assert page.input_value("#transport") == then
        expect(page.locator("#error")).to_be_hidden()


def test_a_message_ends_with_its_cause(visit, server):
    with Cable(server) as cable:
        page = visit(cable.server)
        for text, message in (("", "There is no text"), ("```\nx = 1\n```", "since code, markup")):
            page.fill("#text", text)
            page.click("#say")
            expect(page.locator("#error")).to_contain_text(message)
            page.fill("#text", TEXT)
            expect(page.locator("#error")).to_be_hidden()
    page.click("#say")
    expect(page.locator("#error")).to_contain_text("cannot be reached")
    page.click("#interrupt")
    expect(page.locator("#error")).to_be_hidden()
    assert page.inner_text("#status") == "Not connected"


def test_a_changed_key_is_asked_for_until_it_is_taken_and_the_turn_goes_on(visit):
    with served("--max-calls=3") as server:
        page = visit(server)
        say(page, LONG)
        reaches(page, "night")
    again = "--max-calls=3", f"--port={server.port}"
    with served(*again, env={"VOICEKIT_API_KEY": "new"}):
        expect(page.locator("#error")).to_contain_text("needs another key")
        expect(page.locator("#say")).to_be_disabled()
    page.fill("#key", "new")
    page.press("#key", "Enter")
    expect(page.locator("#error")).to_contain_text("cannot be reached")
    heard = page.locator("#words .heard").count()
    with served(*again, env={"VOICEKIT_API_KEY": "new"}):
        expect(page.locator("#words .heard").nth(heard + 15)).to_be_attached()
        expect(page.locator("#error")).to_be_hidden()
        expect(page.locator("#unlock")).to_be_hidden()


def test_a_wrong_key(page, server):
    page.goto(server.http)
    expect(page.locator("#status")).to_have_text("This server needs its key")
    expect(page.locator("#error")).to_be_hidden()
    page.fill("#key", "wrong")
    page.press("#key", "Enter")
    expect(page.locator("#error")).to_contain_text("not this server's key")


def test_on_a_phone_the_microphones_troubles_and_the_first_sound_are_in_view(visit, server):
    page = visit(server, "--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream")
    page.set_viewport_size({"width": 390, "height": 640})
    page.evaluate("""() => {
        const devices = navigator.mediaDevices, get = devices.getUserMedia.bind(devices);
        devices.getUserMedia = async () => {
            devices.getUserMedia = async (wanted) => (window.stream = await get(wanted));
            throw new DOMException("", "NotReadableError");
        };
    }""")
    page.click("#microphone")
    expect(page.locator("#error")).to_contain_text("The microphone is busy")
    expect(page.locator("#error")).to_be_in_viewport(ratio=1)
    page.check("#microphone")
    expect(page.locator("#error")).to_be_hidden()
    while not page.evaluate("window.stream?.getTracks()[0].onended && true"):
        page.wait_for_timeout(20)
    page.evaluate("stream.getTracks()[0].dispatchEvent(new Event('ended'))")
    expect(page.locator("#error")).to_contain_text("disconnected")
    expect(page.locator("#microphone")).not_to_be_checked()
    say(page, TEXT)
    expect(page.locator("#first-sound")).to_contain_text(" ms")
    expect(page.locator("#first-sound")).to_be_in_viewport(ratio=1)
    assert page.evaluate("scrollY") == 0


@pytest.mark.parametrize("transport", ["WebSocket", "WebRTC"])
def test_a_wait_for_text_is_named_and_counted(visit, fake_llm, monkeypatch, transport):
    monkeypatch.setenv("VOICE_LLM_MODEL", "any")
    fake_llm.script = [token("It is here. The "), 4, token("door is blue."), "data: [DONE]\n\n"]
    with served("--max-calls=3", voicekit=toy.COMMAND) as server:
        page = visit(server)
        page.select_option("#transport", transport)
        say(page, "Where?", "#ask")
        reaches(page, "here")
        expect(page.locator("#note")).to_have_text("Waiting for text…")
        expect(page.locator("#gaps")).not_to_have_text("0")
        expect(page.locator("#interrupt")).to_be_disabled()
    expect(page.locator("#note")).to_be_hidden()
    bars = page.evaluate(f"{TIMELINE}.then((t) => t.bars.played)")
    gaps = [b["fromS"] - a["toS"] for a, b in pairwise(bars) if b["fromS"] - a["toS"] > 0.02]
    assert gaps and int(page.inner_text("#gaps")) == len(gaps)


SLOW_TOY = """
import sys, time, toy
def render(self, text, speed):
    end = time.thread_time() + 2 * toy.TONE_S * len(text.split())
    while time.thread_time() < end: pass
    return toy.sound(text, self.name, speed)
toy.Toy.render, toy.families.load = render, lambda name, *_: toy.Toy(name)
sys.exit(toy.main())
"""


def test_a_voice_that_is_too_slow_is_named(visit):
    slow, env = (sys.executable, "-c", SLOW_TOY), {"PYTHONPATH": str(ROOT / "tests")}
    with served("--max-calls=3", voicekit=slow, env=env) as server:
        page = visit(server)
        page.select_option("#rate", "0")
        say(page, STORY)
        expect(page.locator("#note")).to_contain_text("too slow for this machine")
        expect(page.locator("#gaps")).not_to_have_text("0")


def test_only_turns_of_one_text_are_compared(visit, server):
    page = visit(server)
    for text, count in ((TEXT, 1), (TEXT, 2), ("Hello there, and welcome.", 1)):
        say(page, text)
        expect(page.locator("#compared")).to_contain_text(text[:20])
        expect(page.locator("#recent li")).to_have_count(count)


def test_a_reload_keeps_the_settings_but_not_the_text_or_the_key(visit, server):
    page = visit(server)
    settings = {"#policy": "clause", "#rate": "60", "#voice": VOICES[1], "#transport": "WebRTC"}
    for name, value in settings.items():
        page.select_option(name, value)
    page.fill("#text", "A secret.")
    page.reload()
    page.fill("#key", KEY)
    page.press("#key", "Enter")
    expect(page.locator("#status")).to_have_text("Connected")
    assert {name: page.input_value(name) for name in settings} == settings
    expect(page.locator("#help")).to_contain_text("Waits for a clause")
    assert not re.search(f"secret|{KEY}", page.evaluate("JSON.stringify(localStorage)"))


@both_families
def test_a_word_shows_how_it_is_read(visit, server, kokoro_files):
    page, text = visit(server), "🎉 I have read <b>it</b>: pay $18.50 now."
    say(page, text)
    recording(page)
    name = page.input_value("#voice")
    voice = tts(name if name in VOICES else f"kokoro:{kokoro_files}/af_heart.bin")
    words = {word.text: word for word in voice.pronounce(text)}

    def shows(word):
        shown = page.locator("#reading dd")
        expect(shown).to_have_text([word.text, word.spoken, word.phonemes, word.source])

    box = page.get_by_role("group", name="The words of this turn")
    box.get_by_text("$18.50").click()
    shows(words["$18.50"])
    assert "eighteen dollars" in page.inner_text("#reading-spoken")
    for key, word in (("ArrowRight", "now"), ("ArrowLeft", "$18.50"), ("ArrowLeft", "pay")):
        box.press(key)
        shows(words[word])
    box.get_by_text("read").click()
    shows(words["read"])
