"""Timelines as inline SVG."""

from dataclasses import dataclass
from html import escape

WIDTH = 840
LABELS = 96
LANE = 34


@dataclass(frozen=True)
class Bar:
    """Something that went on for a while."""

    start_ms: float
    end_ms: float
    kind: str  # a CSS class
    label: str = ""
    hint: str = ""


def played(arrivals: list[tuple[float, float]]) -> list[Bar]:
    """When each (ready at ms, seconds long) clip is heard, and the gaps that it is late for."""
    bars: list[Bar] = []
    for ready_ms, audio_s in arrivals:
        free_ms = bars[-1].end_ms if bars else ready_ms
        if ready_ms > free_ms:
            bars.append(Bar(free_ms, ready_ms, "gap", hint=f"a gap of {ready_ms - free_ms:.0f} ms"))
        start_ms = max(free_ms, ready_ms)
        bars.append(Bar(start_ms, start_ms + 1000 * audio_s, "play"))
    return bars


def svg(title: str, lanes: dict[str, list[Bar]], mark_ms: float, end_ms: float) -> str:
    """Lanes of bars from 0 to `end_ms`, with a line at `mark_ms`."""
    bottom = LANE * len(lanes) + 4

    def x(ms: float) -> float:
        return round(LABELS + (WIDTH - LABELS - 16) * min(ms, end_ms) / end_ms, 1)

    parts = []
    tick_ms = next((t for t in (250, 500, 1000, 2000, 5000) if end_ms / t <= 12), int(end_ms / 10))
    for ms in range(0, int(end_ms) + 1, tick_ms):
        parts.append(f'<path class="grid" d="M{x(ms)} 0V{bottom}"/>')
        parts.append(f'<text class="tick" x="{x(ms)}" y="{bottom + 16}">{ms / 1000:g} s</text>')
    for row, (name, bars) in enumerate(lanes.items()):
        top = row * LANE + 6
        parts.append(f'<text x="0" y="{top + 17}">{escape(name)}</text>')
        for bar in (bar for bar in bars if bar.start_ms < end_ms):
            left, width = x(bar.start_ms), max(1.5, x(bar.end_ms) - x(bar.start_ms))
            parts.append(
                f'<rect class="{bar.kind}" x="{left}" y="{top}" width="{width:.1f}" height="24" '
                f'rx="3"><title>{escape(bar.hint)}</title></rect>'
            )
            if width > 8 * len(bar.label) > 0:
                middle = f"{left + width / 2:.1f}"
                parts.append(
                    f'<text class="on" x="{middle}" y="{top + 17}">{escape(bar.label)}</text>'
                )
    parts.append(f'<path class="mark" d="M{x(mark_ms)} 0V{bottom}"/>')
    box = f"0 0 {WIDTH} {bottom + 22}"
    return f'<svg viewBox="{box}" role="img" aria-label="{escape(title)}">{"".join(parts)}</svg>'
