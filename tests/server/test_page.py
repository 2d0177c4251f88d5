"""The page in Chromium. What it plays is recorded at the node that times the first sound."""

import re

import jiwer
import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from serving import KEY, LONG, TEXT, Cable, says, served
from support import VOICES, contrast, hear, plain, scrolls_sideways, smallest_text_px, token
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
        expect(page.locator("#underruns")).not_to_have_text("0")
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
    assert bars == 1 + int(page.inner_text("#underruns"))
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
        assert page.inner_text("#underruns") != "0"
        cable.flowing.set()
        expect(page.locator("#error")).to_be_hidden()
        page.click("#interrupt")
        page.evaluate("say.click(); window.atStart = underruns.textContent")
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
