"""The ratios as one SVG chart. It brings its own background, so it reads the same on light and dark pages."""

import math
from collections.abc import Iterator
from itertools import groupby
from xml.sax.saxutils import escape

from speed.report import Result, machine_of

WIDTH, LEFT, RIGHT, TOP, LINE = 760, 230, 690, 88, 20
INK, FAINT, GRID, MET, MISSED = "#1f2328", "#59636e", "#d8dee4", "#2f6fdb", "#e08a1e"


def text(x: float, y: float, words: str, anchor: str = "start", colour: str = INK, more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}" fill="{colour}" {more}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def group_of(result: Result) -> str:
    return "Start, against llama.cpp" if result.row.start else "Prompts" if result.row.prompt else "Generation"


def heading(results: list[Result]) -> Iterator[str]:
    yield text(20, 30, "weft's speed over the faster of its peers", more='font-size="17" font-weight="600"')
    yield text(20, 50, machine_of([result.record for result in results]), colour=FAINT)
    for x, colour, words in ((20, MET, "ratio meets its target"), (185, MISSED, "ratio misses it")):
        yield box(x, 62, 12, 12, colour) + text(x + 18, 72, words)
    yield box(310, 60, 2, 16, INK) + text(320, 72, "target")


def bar(result: Result, ratio: float, target: float, y: int, unit: float) -> Iterator[str]:
    yield text(LEFT - 10, y + 14, f"{result.model}, {result.test}", "end")
    yield box(LEFT, y + 3, ratio * unit, LINE - 6, MISSED if "ratio" in (result.misses or []) else MET)
    yield box(LEFT + target * unit - 1, y + 1, 2, LINE - 2, INK)
    yield text(WIDTH - 20, y + 14, f"{ratio:.2f}×", "end")


def chart(all_results: list[Result]) -> str | None:
    """None if no row has a peer to compare with."""
    results = [result for result in all_results if result.ratio and result.row.ratio]
    if not results:
        return None
    most = max(max(result.ratio or 0, result.row.ratio or 0) for result in results)
    step = 0.5 if most <= 4 else math.ceil(most / 8)
    steps = math.ceil(most / step)
    unit = (RIGHT - LEFT) / (steps * step)

    bars, y = [], TOP
    for name, group in groupby(results, group_of):
        bars.append(text(20, y + 18, name, more='font-weight="600"'))
        y += LINE + 4
        for result in group:
            bars += bar(result, result.ratio or 0, result.row.ratio or 0, y, unit)
            y += LINE
    grid = []
    for value in (i * step for i in range(steps + 1)):
        grid.append(box(LEFT + value * unit - 0.5, TOP + LINE, 1, y - TOP - LINE + 4, FAINT if value == 1 else GRID))
        grid.append(text(LEFT + value * unit, y + 20, "1× (peer)" if value == 1 else f"{value:g}×", "middle", FAINT))
    height = y + 36
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" '
        'font-family="Helvetica, Arial, sans-serif" font-size="12">',
        f'<rect x="0.5" y="0.5" width="{WIDTH - 1}" height="{height - 1}" rx="8" fill="#ffffff" stroke="{GRID}"/>',
        *heading(results),
        *grid,
        *bars,
        "</svg>",
    ]
    return "\n".join(lines) + "\n"
