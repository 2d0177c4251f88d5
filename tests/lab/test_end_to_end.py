"""One real run of the lab, checked as a grader would check it."""

import json
import math
import re
import shutil
import sys
from itertools import combinations
from statistics import fmean

import numpy as np
import psutil
import pytest
import soundfile

from support import (
    ROOT,
    by_path,
    contrast,
    hear,
    make,
    run,
    scrolls_sideways,
    smallest_text_px,
    snr_db,
    wer,
)
from voicekit.text import spoken


@pytest.fixture
def read(lab_run):
    return lambda name: json.loads((lab_run / name).read_text())


def test_synth(lab_run, read):
    synth, wav = read("synth.json"), soundfile.info(lab_run / "hello.wav")
    assert (wav.samplerate, wav.channels, synth["sample_rate"]) == (22050, 1, 22050)
    assert synth["audio_s"] == pytest.approx(wav.duration)
    assert synth["rtf"] == pytest.approx(synth["synth_ms"] / 1000 / synth["audio_s"])
    heard = hear(*soundfile.read(lab_run / "hello.wav"))
    assert wer("Your appointment is on Tuesday at ten in the morning", heard) <= 0.3


def test_graded_files_are_copied(lab_run):
    for name in ("split.py", "normalize.py"):
        assert (lab_run / name).read_bytes() == (ROOT / "tts" / name).read_bytes()


def test_first_audio(read):
    first = read("first_audio.json")
    assert first["sentences"] == 3
    assert all(type(first[key]) is float for key in ("whole_ms", "chunked_ms", "windowed_ms"))


def test_timed_steps_record_the_machine(read):
    for name in ("synth.json", "first_audio.json", "stream.json"):
        assert {"load_1m", "disk_free_gb", "warnings"} <= read(name)["machine"].keys()


def test_stream(lab_run, read):
    stream, wav = read("stream.json"), soundfile.info(lab_run / "stream_out.wav")
    order, times = ([e[key] for e in stream["events"]] for key in ("event", "t_ms"))
    assert times == sorted(times)
    assert order[0] == "llm_first_token"
    assert order.count("llm_done") == order.count("llm_first_token") == 1
    assert order.count("chunk") == order.count("audio") >= 2
    assert all(order[:n].count("audio") <= order[:n].count("chunk") for n in range(len(order)))
    assert stream["overlapped"] == (order.index("audio") < order.index("llm_done"))
    assert wav.samplerate == 22050
    assert wav.duration == pytest.approx(sum(e.get("audio_s", 0) for e in stream["events"]))
    text = by_path("normalize.py").speakable(" ".join(e.get("text", "") for e in stream["events"]))
    assert wer(text, hear(*soundfile.read(lab_run / "stream_out.wav"))) < 0.35


def test_the_tokens_are_replayed_through_each_policy(lab_run, read):
    stream, policies = read("stream.json"), read("policies.json")
    pieces = [event["text"] for event in stream["events"] if event["event"] == "chunk"]
    assert "".join(token["text"] for token in stream["tokens"]).split() == " ".join(pieces).split()
    assert list(policies) == ["live", "clause", "sentence", "whole"]
    for policy, replay in policies.items():
        samples, rate = soundfile.read(lab_run / f"policy_{policy}.wav")
        assert not samples[: int(replay["audio"][0]["t_ms"] * rate / 1000)].any()
        assert np.count_nonzero(samples) <= rate * sum(clip["audio_s"] for clip in replay["audio"])
    assert policies["whole"]["first_sound_ms"] > policies["whole"]["llm_done_ms"]
    heard = hear(*soundfile.read(lab_run / "policy_live.wav"))
    assert wer(spoken(" ".join(pieces)), heard) < 0.35


def test_roundtrip(lab_run, read):
    rows = read("roundtrip.json")
    assert [(r["id"], r["kind"]) for r in rows] == [
        (n, k) for n in (1, 2, 3) for k in ("raw", "norm")
    ]
    for raw, norm in zip(rows[::2], rows[1::2], strict=True):
        meant = by_path("normalize.py").speakable(raw["tts_input"])
        assert raw["meant"] == norm["meant"] == norm["tts_input"] == meant != raw["tts_input"]
    for row in rows:
        samples, rate = soundfile.read(lab_run / "rt{id}_{kind}.wav".format_map(row))
        assert rate == 16000
        assert not samples[:4800].any()
        assert row["wer"] == pytest.approx(wer(row["meant"], row["heard"]))
        assert wer(row["heard"], hear(samples[4800:], rate)) <= 0.25
    assert fmean(r["wer"] for r in rows[1::2]) < fmean(r["wer"] for r in rows[::2])


def test_frames(lab_run, read):
    source, _ = soundfile.read(lab_run / "stream_out.wav")
    pcm = np.fromfile(lab_run / "tts_stream.pcm", "<i2")
    length = round(len(source) * 16000 / 22050)
    fixed = {"format": "s16le", "sample_rate": 16000, "channels": 1, "frame_ms": 20}
    frames = math.ceil(length / 320)
    assert read("tts_stream.json") == {**fixed, "frame_bytes": 640, "frames": frames}
    assert len(pcm) == frames * 320
    assert not pcm[length:].any()
    expected = np.interp(np.arange(length) / 16000, np.arange(len(source)) / 22050, source)
    assert snr_db(expected, pcm[:length]) > 60


def test_report(read):
    report, events = read("report.json"), read("stream.json")["events"]
    assert report["rtf"] == read("synth.json")["rtf"]
    assert report["min_first_fraction"] == pytest.approx(report["rtf"] / (1 + report["rtf"]))
    for key in ("whole_ms", "chunked_ms"):
        assert report[key] == read("first_audio.json")[key]
    first = {event["event"]: event["t_ms"] for event in reversed(events)}
    assert report["llm_first_token_ms"] == first["llm_first_token"]
    assert (report["first_audio_ms"], report["llm_done_ms"]) == (first["audio"], first["llm_done"])
    assert report["wer_norm"] < report["wer_raw"]


def test_no_process_is_left(lab_run):
    for process in psutil.process_iter(["environ"]):
        assert (process.info["environ"] or {}).get("VOICE_OUT") != str(lab_run)


def test_make_runs_only_the_steps_whose_artifacts_are_lacking(lab_run, out):
    shutil.copytree(lab_run, out, dirs_exist_ok=True)
    (out / "synth.json").unlink()
    done = make("report", env={"HF_HUB_OFFLINE": 1})
    assert [line for line in done.stdout.splitlines() if line.startswith("==")] == [
        "== 01_synth.py",
        "== 08_report.py",
    ]
    assert done.returncode == 0


def test_a_dead_llm_is_one_line_and_leaves_the_artifacts(lab_run, out, closed_port):
    shutil.copytree(lab_run, out, dirs_exist_ok=True)
    url = f"http://127.0.0.1:{closed_port}"
    done = run(sys.executable, ROOT / "tts/04_stream.py", env={"VOICE_LLM_URL": url})
    [line] = [line for line in done.stderr.splitlines() if not line.startswith("warning")]
    assert done.returncode == 1
    assert "cannot reach" in line
    assert all(path.read_bytes() == (lab_run / path.name).read_bytes() for path in out.iterdir())


@pytest.mark.system
def test_the_report_in_a_browser(lab_run, out, page):
    shutil.copytree(lab_run, out, dirs_exist_ok=True)
    markup = '<img src=x onerror="document.title=1"></title></svg><script>document.title=1</script>'
    stream, rows = (json.loads((out / n).read_text()) for n in ("stream.json", "roundtrip.json"))
    next(e for e in stream["events"] if e["event"] == "chunk")["text"] = rows[0]["heard"] = markup
    (out / "stream.json").write_text(json.dumps(stream))
    (out / "roundtrip.json").write_text(json.dumps(rows))
    assert make("report").returncode == 0

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((out / "report.html").as_uri())
    page.wait_for_function("[...document.querySelectorAll('audio')].every(a => a.duration > 1)")
    assert page.locator("table audio").count() == 6
    assert page.locator(".policy svg").count() == page.locator(".policy audio").count() == 4
    assert page.locator("img, script").count() == 0
    assert page.locator(".pieces li").first.inner_text() == markup
    assert [url for url in requests if not url.startswith("data:")] == [page.url]


def overlap(a, b):
    return all(
        a[at] + 1 < b[at] + b[size] and b[at] + 1 < a[at] + a[size]
        for at, size in (("x", "width"), ("y", "height"))
    )


@pytest.mark.system
@pytest.mark.parametrize("width", [320, 390, 1280])
def test_the_report_is_legible_and_playable(lab_run, browse, width):
    size = {"width": width, "height": 700}
    page = browse().context.browser.new_page(viewport=size, has_touch=True)
    page.goto((lab_run / "report.html").as_uri())
    assert not scrolls_sideways(page) and smallest_text_px(page) >= 12
    for picture in page.locator("svg, audio").all():
        box = picture.bounding_box()
        assert box["width"] >= 240 and box["height"] >= 40 and box["x"] + box["width"] <= width
    boxes = [each.bounding_box() for each in page.locator("svg, audio").all()]
    assert not any(overlap(*pair) for pair in combinations(boxes, 2))
    assert [pair.locator("audio").count() for pair in page.locator("tbody").all()] == [2, 2, 2]
    start, whole = (each.bounding_box() for each in page.locator(".zoomed svg").all())
    assert start["width"] >= whole["width"] and (start["y"] == whole["y"]) == (width > 760)
    for value in page.locator(".bars span").all():
        assert value.evaluate("e => e.scrollWidth <= e.clientWidth")
    for player in (page.locator(f"{where} audio").first for where in (".policy", "table")):
        page.wait_for_function("a => a.duration", arg=player.element_handle())
        player.tap(position={"x": 25, "y": 20})
        page.wait_for_function("a => a.played.length", arg=player.element_handle())
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert min(map(contrast, page.locator(".good, .bad, .lead, dd").all())) >= 4.5


def test_the_reports_words_agree_with_its_figures_and_charts(lab_run, out):
    shutil.copytree(lab_run, out, dirs_exist_ok=True)
    stream, policies = (json.loads((out / n).read_text()) for n in ("stream.json", "policies.json"))
    first = {event["event"]: event for event in reversed(stream["events"])}
    first["llm_first_token"]["t_ms"], first["audio"]["t_ms"] = 134.6, 503.4
    for event in stream["events"]:  # a quick LLM has had its second piece by then
        if event["event"] == "audio":
            event["t_ms"] = max(event["t_ms"], 503.4)
    first["llm_done"]["t_ms"] = 800
    for replay in policies.values():
        replay["first_sound_ms"] = 1500
    arrivals = (100, 1), (1110, 1), (2400, 2)  # 10 ms late, which is no gap; then 290 ms
    policies["live"] |= {
        "first_sound_ms": 120,
        "audio": [{"t_ms": t, "audio_s": s} for t, s in arrivals],
    }
    (out / "stream.json").write_text(json.dumps(stream))
    (out / "policies.json").write_text(json.dumps(policies))
    assert run(sys.executable, ROOT / "tts/08_report.py").returncode == 0
    html = re.sub('src="[^"]*"', "", (out / "report.html").read_text())
    assert html.count("368 ms") == 2 and "369 ms" not in html
    assert "The first 1 s" in html and "The charts show the first 2 s" in html
    live = html.split('<div class="policy">')[1]
    assert "a gap (red), at 2.1 s" in live and "→" in live and 'class="play" x="6.0%"' in live
    assert not re.search(r"\(s\)|\.wav|light-dark", html)


def test_the_report_gives_each_figure_of_the_json(lab_run):
    report = json.loads((lab_run / "report.json").read_text())
    html = (lab_run / "report.html").read_text()
    shown = dict(re.findall(r"<code>(\w+)</code> <b>([\d.]+)</b>", html))
    assert {key: float(value) for key, value in shown.items()} == pytest.approx(report, abs=0.51)
    for key in ("llm_first_token_ms", "first_audio_ms", "llm_done_ms"):
        assert f"<b>{report[key]:.0f} ms</b>" in html


def reported(lab_run, out, **changes):
    """Step 8, after changes to these JSON artifacts."""
    shutil.copytree(lab_run, out, dirs_exist_ok=True)
    for name, change in changes.items():
        file = out / f"{name}.json"
        file.write_text(json.dumps(change(json.loads(file.read_text()))))
    done = run(sys.executable, ROOT / "tts/08_report.py")
    assert done.returncode == 0, done.stderr
    return re.sub('src="[^"]*"', "", (out / "report.html").read_text())


def test_the_report_divides_before_it_rounds(lab_run, out):
    timed = {"synth_ms": 20.49, "audio_s": 2.714, "rtf": 0.02049 / 2.714}
    html = reported(
        lab_run,
        out,
        first_audio=lambda old: old | {"whole_ms": 97.6, "windowed_ms": 7.45},
        synth=lambda old: old | timed,
    )
    assert "13.1× sooner" in html and "97.60 ms" in html and "7.45 ms" in html
    sentence = r"made ([\d.]+) s of speech in ([\d.]+) ms.*?of ([\d.]+)\. .*?<b>([\d.]+)%"
    audio_s, synth_ms, rtf, percent = map(float, re.search(sentence, html).groups())
    assert (rtf, percent) == (0.00755, 0.749) and html.count("0.00755") == 3
    assert round(synth_ms / 1000 / audio_s, 5) == rtf and round(100 * rtf / (1 + rtf), 3) == percent


def test_the_timeline_shows_the_question_and_all_of_the_llms_work(lab_run, out):
    def slow(stream):
        for event in stream["events"]:
            event["t_ms"] = 2200 if event["event"] == "llm_done" else min(event["t_ms"], 400)
        return stream

    html = reported(lab_run, out, stream=slow)
    start = html.split("<figcaption>The first 3 s</figcaption>")[1].partition("</svg>")[0]
    left, width = re.search(r'class="llm" x="([\d.]+)%" y="\d+" width="([\d.]+)%', start).groups()
    assert float(left) + float(width) == pytest.approx(100 * 2.2 / 3, abs=0.02)
    assert "<q>How do I prepare for a fasting blood test?</q>" in html
    assert '<i class="wait"></i>The LLM reads the question' in html
    assert "To <i>normalize</i> a text is" in html


def test_artifacts_with_no_question_still_give_a_report(lab_run, out):
    html = reported(lab_run, out, stream=lambda old: {"events": old["events"]})
    assert "was asked" not in html and "Speaking while the LLM writes" in html


@pytest.mark.parametrize("has_header", [False, True])
def test_an_empty_recording_names_the_step_that_makes_it(lab_run, out, has_header):
    shutil.copytree(lab_run, out, dirs_exist_ok=True)
    (out / "rt2_raw.wav").write_bytes(b"")
    if has_header:
        soundfile.write(out / "rt2_raw.wav", np.zeros(0), 16000)
    [line] = run(sys.executable, ROOT / "tts/08_report.py").stderr.splitlines()
    assert "rt2_raw.wav is damaged (it has no sound): run 06_roundtrip.py" in line


@pytest.mark.system
@pytest.mark.parametrize("width", [320, 390, 800, 1280])
@pytest.mark.parametrize("percent", [130, 200])
def test_the_report_with_larger_text(lab_run, page, width, percent):
    page.set_viewport_size({"width": width, "height": 700})
    sizes = {"standard": round(16 * percent / 100)}
    page.context.new_cdp_session(page).send("Page.setFontSizes", {"fontSizes": sizes})
    page.goto((lab_run / "report.html").as_uri())
    assert (
        page.evaluate("parseFloat(getComputedStyle(document.body).fontSize)") == sizes["standard"]
    )
    for card in page.locator(".cards div, .cards b, section").all():
        assert card.evaluate("e => e.scrollWidth <= e.clientWidth"), card.inner_text()
    assert not scrolls_sideways(page)


@pytest.mark.system
def test_the_bars_stay_in_print_and_in_forced_colours(lab_run, page):
    page.goto((lab_run / "report.html").as_uri())
    bar = page.locator(".bars i").first
    style = "(e, name) => getComputedStyle(e)[name]"
    usual = bar.evaluate(style, "backgroundColor")
    page.emulate_media(forced_colors="active")
    assert bar.evaluate(style, "backgroundColor") == usual
    page.emulate_media(forced_colors="none", media="print")
    assert bar.evaluate(style, "printColorAdjust") == "exact"
