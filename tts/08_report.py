"""Step 8. What did we learn?

Nothing is measured here: every figure comes from an earlier step.

Reads the artifacts of steps 1, 3, 4 and 6. Writes report.json and report.html.
"""

import json
from statistics import fmean

from lab import page, step

FIRST_OF = {
    "llm_first_token_ms": "llm_first_token",
    "first_audio_ms": "audio",
    "llm_done_ms": "llm_done",
}


def main() -> None:
    report: dict[str, float] = {}
    with step.reading("synth.json") as data:
        synth = json.loads(data)
        report["rtf"] = rtf = float(synth["rtf"])
        # Cut a text in two, the first part being a fraction p of it. That part plays for p while
        # the rest takes rtf * (1 - p) to make, so there is no gap if p >= rtf / (1 + rtf).
        report["min_first_fraction"] = rtf / (1 + rtf)
        speed = page.speed(synth)
    with step.reading("first_audio.json") as data:
        first = json.loads(data)
        report |= {key: float(first[key]) for key in ("whole_ms", "chunked_ms", "windowed_ms")}
        first_sound = page.first_sound(first)
    with step.reading("stream.json") as data:
        stream = json.loads(data)
        for key, name in FIRST_OF.items():
            report[key] = min(float(e["t_ms"]) for e in stream["events"] if e["event"] == name)
        timeline = page.timeline(stream)
    with step.reading("policies.json") as data:
        policies = page.policies(json.loads(data))
    with step.reading("roundtrip.json") as data:
        rows = json.loads(data)
        for kind in ("raw", "norm"):
            report[f"wer_{kind}"] = fmean(row["wer"] for row in rows if row["kind"] == kind)
        round_trip = page.round_trip(rows)
    html = page.whole(report, [timeline, policies, first_sound, round_trip, speed])

    for key, value in report.items():
        print(f"{key:20}{value:10.3f}")
    step.write_json("report.json", report)
    step.write_bytes("report.html", html.encode(errors="replace"))


if __name__ == "__main__":
    step.run(main)
