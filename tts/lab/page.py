"""report.html, a section for each artifact. It is one file that needs no network and no script."""

import base64
import io
import math
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

from lab import chart, step
from lab.chart import Bar

import soundfile

Json = dict[str, Any]

POLICIES = {
    "live": "starts at the second word",
    "clause": "waits for a clause",
    "sentence": "waits for a sentence",
    "whole": "waits for the reply",
}
BARS = {
    "wait": "The LLM reads the question",
    "llm": "It writes its reply",
    "synth": "The voice makes a piece",
    "play": "The piece is heard",
}
TAKES = {"raw": "As written", "norm": "Normalized"}
MEANINGS = {
    "rtf": "Real-time factor: the seconds of work for each second of speech",
    "min_first_fraction": "The least share of a text that can go first, with no gap after it",
    "whole_ms": "The wait for the first sound, if all of a text is made first",
    "chunked_ms": "The same, if its first sentence is",
    "windowed_ms": "The same, if only its first window (a moment of sound) is",
    "llm_first_token_ms": "From the request to the LLM's first token",
    "first_audio_ms": "From the request to the first audio",
    "llm_done_ms": "From the request to the LLM's last token",
    "wer_raw": "The mean word error rate, for text as it was written",
    "wer_norm": "The same, for normalized text",
}


def whole(report: dict[str, float], sections: list[str]) -> str:
    """The page."""
    # The two times are shown in whole milliseconds, and this must be their difference.
    wait_ms = round(report["first_audio_ms"]) - round(report["llm_first_token_ms"])
    lead = report["whole_ms"] / report["windowed_ms"]
    figures = {
        f"{wait_ms:.0f} ms": "from the first token to the first audio, piece by piece",
        f"{lead:.1f}× sooner": "a first moment of sound, against a whole text",
        f"{report['wer_raw']:.0%} → {report['wer_norm']:.0%}": (
            "word errors, once the text is normalized: its numbers and signs put into words"
        ),
        _precise(report["rtf"]): "real-time factor (RTF): seconds of work for a second of speech",
    }
    cards = "".join(f"<div><b>{figure}</b>{name}</div>" for figure, name in figures.items())
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>From first token to first sound</title>
<style>{Path(__file__).with_name("page.css").read_text("utf-8")}</style>
<main><h1>From first token to first sound</h1>
<p class="lead">What the voicekit lab measured on this machine.</p>
<div class="cards">{cards}</div>
{"".join(sections)}{_key(report)}</main></html>
"""


def _key(report: dict[str, float]) -> str:
    rows = "".join(
        f"<dt><code>{key}</code> <b>{_precise(value)}</b></dt><dd>{MEANINGS[key]}</dd>"
        for key, value in report.items()
    )
    return _section("The figures in report.json", f"<dl>{rows}</dl>", {})


def timeline(stream: Json) -> str:
    """Step 4."""

    def named(name: str) -> list[Json]:
        return [event for event in stream["events"] if event["event"] == name]

    first_ms, audio_ms, done_ms = (
        round(named(name)[0]["t_ms"]) for name in ("llm_first_token", "audio", "llm_done")
    )
    texts, clips = [chunk["text"] for chunk in named("chunk")], named("audio")
    playback = chart.played([(clip["t_ms"], clip["audio_s"]) for clip in clips])
    numbered = iter(enumerate(texts, 1))
    for index, bar in enumerate(playback):
        if bar.kind == "play":
            number, text = next(numbered, (0, ""))
            playback[index] = replace(bar, label=str(number), hint=text)
    lanes = {
        "LLM": [
            Bar(0, first_ms, "wait", hint="reading the question"),
            Bar(first_ms, done_ms, "llm", "writing"),
        ],
        "Synthesis": [
            Bar(clip["t_ms"] - clip.get("synth_ms", 0), clip["t_ms"], "synth", str(number))
            for number, clip in enumerate(clips, 1)
        ],
        "Playback": playback,
    }
    times = (
        f"Time starts at the request. The first token came at <b>{first_ms:.0f} ms</b>, the first "
        f"audio (the dashed line) at <b>{audio_ms:.0f} ms</b>, and the last token at "
        f"<b>{done_ms:.0f} ms</b>. The {audio_ms - first_ms:.0f} ms at the top of this page is the "
        "time between the first two."
    )
    verdict = (
        f"The voice began {done_ms - audio_ms} ms before the LLM had finished."
        if done_ms > audio_ms
        else "The LLM finished before the voice began, so nothing overlapped."
    )
    zoom_ms = _half_seconds_past(max(audio_ms, done_ms))
    end_ms = max(zoom_ms, playback[-1].end_ms)
    start = f"The first {zoom_ms / 1000:g} s"
    whole_run = f"All {end_ms / 1000:.1f} s, with that part shaded"
    pictures = _figure(start, chart.svg(start, lanes, audio_ms, zoom_ms))
    pictures += _figure(whole_run, chart.svg(whole_run, lanes, audio_ms, end_ms, zoom_ms))
    pieces = "".join(f"<li>{escape(text)}</li>" for text in texts)
    question = stream.get("question")  # an earlier release did not store it
    asked = f"<p>The LLM was asked: <q>{escape(question)}</q></p>" if question else ""
    legend = "".join(f'<li><i class="{kind}"></i>{name}</li>' for kind, name in BARS.items())
    body = (
        f"{asked}<p>{times}</p><p>{verdict} Playback had {_gaps(playback)}.</p>"
        f'<div class="zoomed">{pictures}</div><ul class="legend">{legend}</ul>'
        f'<ol class="pieces">{pieces}</ol>'
        + _recording("stream_out.wav", "The reply, piece after piece")
    )
    return _section("Speaking while the LLM writes", body, stream)


def policies(replays: Json) -> str:
    """Step 4's replays."""
    end_ms = _half_seconds_past(max(replay["first_sound_ms"] for replay in replays.values()))
    rows = []
    for policy, replay in replays.items():
        wait_ms = replay["first_sound_ms"]
        played = chart.played([(clip["t_ms"], clip["audio_s"]) for clip in replay["audio"]])
        heard = chart.merged(played, wait_ms)
        lanes = {"LLM": [Bar(0, replay["llm_done_ms"], "llm", "writing")], "Playback": heard}
        picture = chart.svg(f"The start of the reply under {policy}", lanes, wait_ms, end_ms)
        rows.append(
            f'<div class="policy"><div><h3>{escape(policy)}</h3><b>{wait_ms:.0f} ms</b>'
            f"{POLICIES.get(policy, '')}; {_gaps(heard)}</div><div>{picture}"
            f"{_recording(f'policy_{policy}.wav', f'The whole reply under {policy}')}</div></div>"
        )
    words = (
        "<p>The same tokens, at the same times, through each policy of <code>voicekit.speak</code>."
        " Here time starts at the first token, in the recordings too: the silence is the wait. The"
        " run above waits for a whole piece, much as <code>clause</code> does, so <code>live</code>"
        " shows what starting sooner saves. These are replays, with no LLM on the cores.</p>"
        f"<p>The charts show the first {end_ms / 1000:g} s, and an arrow means that the sound goes"
        " on. The dashed line is the first sound.</p>"
    )
    return _section("Four ways to start", words + "".join(rows), {})


def first_sound(first: Json) -> str:
    """Step 3."""
    waits = {
        f"All {int(first['sentences'])} sentences": first["whole_ms"],
        "The first sentence": first["chunked_ms"],
        "The first window": first["windowed_ms"],
    }
    bars = "".join(
        f'<span>{name}</span><span><i style="width:{70 * ms / max(waits.values()):.1f}%"></i>'
        f"{ms:.2f} ms</span>"
        for name, ms in waits.items()
    )
    words = (
        "<p>A listener waits only for the first piece. The rest is made while it plays. A"
        " <i>window</i> is the smallest piece: a fraction of a second of a sentence's sound, which"
        " the voice can make before the rest of that sentence.</p>"
    )
    return _section(
        "A smaller first piece, a shorter wait", f'{words}<div class="bars">{bars}</div>', first
    )


def round_trip(rows: list[Json]) -> str:
    """Step 6."""
    pairs: dict[int, str] = {}
    for row in rows:
        take = TAKES[row["kind"]]
        player = _player("rt{id}_{kind}.wav".format_map(row), f"Sentence {row['id']}: {take}")
        pairs[row["id"]] = pairs.get(row["id"], "") + (
            f'<tr><td>{take}</td><td data-name="Given">{escape(row["tts_input"])}</td>'
            f'<td data-name="Heard">{escape(row["heard"])}</td>'
            f'<td data-name="WER" class="{"bad" if row["wer"] else "good"}">{row["wer"]:.0%}</td>'
            f"<td>{player}</td></tr>"
        )
    body = "".join(f"<tbody>{pair}</tbody>" for pair in pairs.values())
    head = "".join(f"<th>{name}</th>" for name in ("Text", "Given", "Heard", "WER", "Listen"))
    words = (
        "<p>To <i>normalize</i> a text is to put its numbers, signs and abbreviations into words."
        " Each sentence was spoken both as written and normalized, and a recognizer wrote down what"
        " it heard. The word error rate (WER) compares that with the normalized text.</p>"
    )
    table = f"<table><thead><tr>{head}</tr></thead>{body}</table>"
    return _section("What a listener hears", words + table, {})


def speed(synth: Json) -> str:
    """Step 1."""
    rtf = synth["rtf"]
    words = (
        f"<p>The voice made {synth['audio_s']:.3f} s of speech in {synth['synth_ms']:.2f} ms, a "
        f"real-time factor (RTF) of {_precise(rtf)}. So a text cut in two "
        "plays with no gap if its first part is at least about "
        f"<b>{_precise(100 * rtf / (1 + rtf))}%</b> of it: RTF / (1 + RTF).</p>"
        f'<p class="lead">{escape(synth["voice"])} on {escape(synth["backend"])}</p>'
    )
    body = words + _recording("hello.wav", "The sentence that was timed")
    return _section("Keeping ahead of the listener", body, synth)


def _precise(value: float) -> str:
    """With three significant digits or more, so that a reader can redo our sums."""
    return f"{value:.0f}" if abs(value) >= 100 or value == 0 else f"{value:#.3g}".rstrip(".")


def _half_seconds_past(ms: float) -> int:
    """An end for a chart that leaves some room after this time."""
    return 500 * math.ceil(1.15 * ms / 500)


def _gaps(playback: list[Bar]) -> str:
    """In words, with their times, since some may lie beyond a chart's end."""
    starts = [f"{bar.start_ms / 1000:.1f} s" for bar in playback if bar.kind == "gap"]
    count = "a gap" if len(starts) == 1 else f"{len(starts)} gaps"
    return f"{count} (red), at {', '.join(starts)}" if starts else "no gaps"


def _section(title: str, body: str, artifact: Json) -> str:
    warnings = artifact.get("machine", {}).get("warnings", [])
    notes = "".join(f'<p class="warning">This step warned that {escape(w)}.</p>' for w in warnings)
    return f"<section><h2>{title}</h2>{notes}{body}</section>\n"


def _figure(caption: str, content: str) -> str:
    return f"<figure><figcaption>{escape(caption)}</figcaption>{content}</figure>"


def _recording(name: str, caption: str) -> str:
    return _figure(caption, _player(name, caption))


def _player(name: str, label: str) -> str:
    with step.reading(name) as data:
        if not data or not soundfile.info(io.BytesIO(data)).frames:
            raise ValueError("it has no sound")
        source = f"data:audio/wav;base64,{base64.b64encode(data).decode()}"
    return f'<audio controls aria-label="{escape(label)}" src="{source}"></audio>'
