"""Timelines as inline SVG."""

from dataclasses import dataclass, replace
from html import escape
from itertools import count

from lab.listening import GAP_S

LANE = 48  # pixels: its name, and its bars under that
NARROWEST = 240  # pixels; the widths are percentages, so that text keeps its size on any screen
MAX_TICKS = 5


@dataclass(frozen=True)
class Bar:
    """Something that went on for a while."""

    start_ms: float
    end_ms: float
    kind: str  # a CSS class
    label: str = ""
    hint: str = ""


def played(arrivals: list[tuple[float, float]]) -> list[Bar]:
    """When each (ready at ms, seconds long) clip is heard, and the gaps that it is late for.

    A gap that is too short to hear is neither drawn nor counted.
    """
    bars: list[Bar] = []
    for ready_ms, audio_s in arrivals:
        free_ms = bars[-1].end_ms if bars else ready_ms
        if ready_ms > free_ms + 1000 * GAP_S:
            bars.append(Bar(free_ms, ready_ms, "gap", hint=f"a gap of {ready_ms - free_ms:.0f} ms"))
        start_ms = max(free_ms, ready_ms)
        bars.append(Bar(start_ms, start_ms + 1000 * audio_s, "play"))
    return bars


def merged(playback: list[Bar], start_ms: float) -> list[Bar]:
    """One bar for each stretch of sound or gap, from the first sound at `start_ms` on."""
    bars: list[Bar] = []
    for bar in (bar for bar in playback if bar.end_ms > start_ms):
        if bars and bars[-1].kind == bar.kind:
            bars[-1] = replace(bars[-1], end_ms=bar.end_ms)
        else:
            bars.append(replace(bar, start_ms=max(start_ms, bar.start_ms)))
    return bars


def svg(
    title: str, lanes: dict[str, list[Bar]], mark_ms: float, end_ms: float, zoom_ms: float = 0
) -> str:
    """Lanes of bars from 0 to `end_ms`, with a line at `mark_ms`. Up to `zoom_ms` it is shaded.

    A bar that goes on past the end has an arrow.
    """
    bottom = LANE * len(lanes) + 4

    def x(ms: float) -> float:
        return round(100 * min(ms, end_ms) / end_ms, 2)

    def line(kind: str, ms: float) -> str:
        return f'<line class="{kind}" x1="{x(ms)}%" x2="{x(ms)}%" y2="{bottom}"/>'

    parts, names = [], []
    if zoom_ms:
        parts.append(f'<rect class="zoom" width="{x(zoom_ms)}%" height="{bottom}"/>')
    steps = (digit * 10**power for power in count(1) for digit in (1, 2, 5))
    tick_ms = next(step for step in steps if end_ms / step <= MAX_TICKS)
    for ms in range(0, int(0.95 * end_ms) + 1, tick_ms):
        parts.append(line("grid", ms))
        parts.append(f'<text class="tick" x="{x(ms)}%" y="{bottom + 16}">{ms / 1000:g} s</text>')
    for row, (name, bars) in enumerate(lanes.items()):
        top = row * LANE + 22
        names.append(f'<text class="lane" x="4" y="{top - 6}">{escape(name)}</text>')
        for bar in (bar for bar in bars if bar.start_ms < end_ms):
            left, width = x(bar.start_ms), max(0.3, x(bar.end_ms) - x(bar.start_ms))
            parts.append(
                f'<rect class="{bar.kind}" x="{left}%" y="{top}" width="{width:.2f}%" height="24" '
                f'rx="3"><title>{escape(bar.hint)}</title></rect>'
            )
            room = width / 100 * NARROWEST
            if bar.end_ms > end_ms:
                room -= 32
                parts.append(f'<text class="on" x="100%" dx="-9" y="{top + 17}">→</text>')
            if room > 8 * len(bar.label) > 0:
                place = f'x="{left + width / 2:.2f}%" y="{top + 17}"'
                parts.append(f'<text class="on" {place}>{escape(bar.label)}</text>')
    parts += [line("mark", mark_ms), *names]
    about = f'role="img" aria-label="{escape(title)}"'
    return f'<svg height="{bottom + 22}" {about}>{"".join(parts)}</svg>'
