"""Results in the forms that the docs use."""

from collections.abc import Mapping, Sequence
from html import escape

from lab.listening import Hearing

import numpy as np

SUMMARY = "Median ms / p95 ms / replies with a gap"
WIDTH = 720
LABELS = 260
ROW = 27


def summary(hearings: Sequence[Hearing]) -> str:
    """A cell, as SUMMARY says."""
    median, p95 = np.percentile([hearing.first_sound_ms for hearing in hearings], [50, 95])
    return f"{median:.0f} / {p95:.0f} / {sum(bool(hearing.gaps) for hearing in hearings)}"


def table(heads: Sequence[str], rows: Mapping[str, Sequence[str]]) -> None:
    """Print a Markdown table."""
    lines = [heads, ["---"] * len(heads), *([name, *cells] for name, cells in rows.items())]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("|", " | ".join(cell.ljust(n) for cell, n in zip(line, widths, strict=True)), "|")


def bars(title: str, values: Mapping[str, float], unit: str) -> str:
    """An SVG bar chart, smallest first, with ours in colour."""
    height, scale = 56 + ROW * len(values), (WIDTH - LABELS - 90) / max(values.values())
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
        'font-family="system-ui, sans-serif" font-size="14" fill="#1f2430">',
        f'<rect width="{WIDTH}" height="{height}" rx="8" fill="#fff"/>',
        f'<text x="16" y="28" font-size="16" font-weight="600">{escape(title)}</text>',
    ]
    for row, (name, value) in enumerate(sorted(values.items(), key=lambda item: item[1])):
        top, width = 44 + ROW * row, round(value * scale)
        colour = "#13866f" if name.startswith("voicekit") else "#a9afba"
        parts += [
            f'<text x="{LABELS - 10}" y="{top + 15}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{LABELS}" y="{top}" width="{width}" height="20" rx="3" fill="{colour}"/>',
            f'<text x="{LABELS + width + 8}" y="{top + 15}">{value:.0f} {unit}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
