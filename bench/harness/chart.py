"""Draws CPU ratios as an SVG: a panel of bars for each program, all on one scale."""

from collections.abc import Mapping
from html import escape

from .stats import Series

COLUMNS, PANEL_WIDTH, LABEL_WIDTH, BAR_SPACE = 3, 290, 84, 150
MARGIN, HEADER_HEIGHT, TITLE_HEIGHT, ROW_HEIGHT, BAR_HEIGHT = 20, 66, 38, 21, 14
# Longer bars are broken off, so that the differences near 1 stay visible.
LONGEST_RATIO = 4.0
INK, FAINT_INK, BAR, HIGHLIGHT, PAPER = "#1f2328", "#59636e", "#b6bec8", "#0969da", "#ffffff"


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


def _length(ratio: float) -> float:
    return min(ratio, LONGEST_RATIO) / LONGEST_RATIO * BAR_SPACE


def _bar(name: str, ratio: Series, top: float, highlighted: bool) -> list[str]:
    weight = 'font-weight="bold"' if highlighted else ""
    low, high = _length(min(ratio.values)), _length(max(ratio.values))
    baseline = top + BAR_HEIGHT - 3
    shapes = [
        _text(-8, baseline, name, f'text-anchor="end" {weight}'),
        f'<rect y="{top}" width="{_length(ratio.median):.1f}" height="{BAR_HEIGHT}" '
        f'fill="{HIGHLIGHT if highlighted else BAR}"/>',
        f'<path d="M{low:.1f} {top + BAR_HEIGHT / 2}H{high:.1f}" stroke="{INK}"/>',
        _text(
            max(high, _length(1)) + 5,
            baseline,
            f"{ratio.median:.{2 if ratio.median < 10 else 0}f}×",
            weight,
        ),
    ]
    if ratio.median > LONGEST_RATIO:
        gap = f"M{BAR_SPACE - 18} {top + BAR_HEIGHT + 1}l6 {-BAR_HEIGHT - 2}"
        shapes.append(f'<path class="break" d="{gap}" stroke="{PAPER}" stroke-width="4"/>')
    return shapes


def _panel(title: str, ratios: Mapping[str, Series], highlight: str) -> list[str]:
    shapes = [_text(0, -9, title, 'font-size="14" font-weight="bold"')]
    for row, (name, ratio) in enumerate(ratios.items()):
        shapes += _bar(name, ratio, row * ROW_HEIGHT, name == highlight)
    plain = f"M{_length(1)} -3v{len(ratios) * ROW_HEIGHT}"
    return [*shapes, f'<path d="{plain}" stroke="{FAINT_INK}" stroke-dasharray="2 2"/>']


def overhead_chart(panels: Mapping[str, Mapping[str, Series]], highlight: str) -> str:
    panel_height = TITLE_HEIGHT + ROW_HEIGHT * max(map(len, panels.values()))
    width = 2 * MARGIN + COLUMNS * PANEL_WIDTH
    height = HEADER_HEIGHT + -(-len(panels) // COLUMNS) * panel_height + MARGIN // 2
    heading = "CPU time when profiled, against the plain build (shorter is better)"
    key = (
        "Bars are medians and lines the range; the dashes mark the plain build. "
        "The floor is -pg with an mcount that only returns."
    )
    shapes = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="{INK}">',
        f"<title>{heading}</title>",
        f'<rect width="100%" height="100%" rx="6" fill="{PAPER}"/>',
        _text(MARGIN, 32, heading, 'font-size="17" font-weight="bold"'),
        _text(MARGIN, 53, key, f'fill="{FAINT_INK}"'),
    ]
    for index, (title, ratios) in enumerate(panels.items()):
        row, column = divmod(index, COLUMNS)
        x = MARGIN + column * PANEL_WIDTH + LABEL_WIDTH
        y = HEADER_HEIGHT + row * panel_height + TITLE_HEIGHT
        shapes += [f'<g transform="translate({x} {y})">', *_panel(title, ratios, highlight), "</g>"]
    return "\n".join([*shapes, "</svg>\n"])
