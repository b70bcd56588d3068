"""Draws the README's chart, which has a row of bars for each workload.

The SVG is written by hand, so that the benchmarks need no plotting library. Bars start from a ratio
of 1 on a logarithmic scale, so that twice as fast and twice as slow are equally long.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from statistics import geometric_mean

from results import BROOK_ON, Row, ratios_of
from tables import figure

# Okabe and Ito's palette, which the colour-blind can tell apart.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7"]

# In pixels. GitHub shows a README about 830 wide, so it does not shrink the chart.
MARGIN = 12
BARS_LEFT = 150
BARS_RIGHT = 610
COLUMN_WIDTH = 64
ROW_HEIGHT = 17
BARS_HEIGHT = 12

MOST_LABELS = 11  # that fit along the scale


def text(x: float, y: float, words: str, anchor: str = "start", weight: str = "normal") -> str:
    style = f"text-anchor='{anchor}' font-weight='{weight}'"
    return f"<text x='{x:.0f}' y='{y:.0f}' {style}>{escape(words)}</text>"


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    size = f"width='{width:.1f}' height='{height:.1f}'"
    return f"<rect x='{x:.1f}' y='{y:.1f}' {size} fill='{colour}'/>"


def column_right(number: int) -> int:
    return BARS_RIGHT + (number + 1) * COLUMN_WIDTH + MARGIN


@dataclass(frozen=True)
class Scale:
    powers: range  # of two

    def x_of(self, ratio: float) -> float:
        share = (math.log2(ratio) - self.powers[0]) / (len(self.powers) - 1)
        return BARS_LEFT + share * (BARS_RIGHT - BARS_LEFT)


def draw_row(scale: Scale, y: int, name: str, ratios: list[float], weight: str) -> Iterator[str]:
    for power in scale.powers:
        colour = "#ddd" if power else "#444"
        yield box(scale.x_of(2**power) - 0.5, y - BARS_HEIGHT - 1, 1, ROW_HEIGHT, colour)
    yield text(BARS_LEFT - MARGIN, y, name, "end", weight)
    height = BARS_HEIGHT / len(ratios)
    for number, ratio in enumerate(ratios):
        left, right = sorted([scale.x_of(1), scale.x_of(ratio)])
        top = y - BARS_HEIGHT + 1 + number * height
        yield box(left, top, right - left, height, COLOURS[number % len(COLOURS)])
        yield text(column_right(number), y, figure(ratio), "end", weight)


def draw_header(scale: Scale, y: int, devices: list[str]) -> Iterator[str]:
    step = 1 if len(scale.powers) <= MOST_LABELS else 2
    for power in scale.powers:
        if power % step == 0:
            yield text(scale.x_of(2**power), y, f"{2**power:g}×", "middle")
    for number, device in enumerate(devices):
        yield text(column_right(number), y, device, "end")
        yield box(column_right(number) - 40, y + 5, 40, 6, COLOURS[number % len(COLOURS)])


def draw_chart(groups: dict[str, list[Row]], devices: list[str]) -> str:
    """Each group has a title. Its rows are sorted by their ratio on the first device."""

    def ratios(rows: list[Row]) -> list[list[float]]:
        return [list(ratios_of(rows, BROOK_ON + device).values()) for device in devices]

    def means(rows: list[Row]) -> list[float]:
        return [geometric_mean(each) for each in ratios(rows)]

    everything = [row for rows in groups.values() for row in rows]
    powers = [math.log2(ratio) for each in ratios(everything) for ratio in each]
    scale = Scale(range(math.floor(min(-1, *powers)), math.ceil(max(1, *powers)) + 1))

    heading = "Brook's time divided by that of hand-written C++. Below 1, Brook is faster."
    shapes = [text(MARGIN, 22, heading), *draw_header(scale, 46, devices)]
    y = 54
    for title, rows in groups.items():
        y += ROW_HEIGHT + 10
        shapes.append(text(MARGIN, y - 3, title, weight="bold"))
        for row in sorted(rows, key=lambda row: means([row])):
            y += ROW_HEIGHT
            shapes += draw_row(scale, y, row.name, means([row]), "normal")
        y += ROW_HEIGHT
        shapes += draw_row(scale, y, "geometric mean", means(rows), "bold")
    y += ROW_HEIGHT + 10
    shapes += draw_row(scale, y, f"mean of all {len(everything)}", means(everything), "bold")

    width, height = column_right(len(devices) - 1) + MARGIN, y + MARGIN
    opening = (
        f"<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' "
        f"viewBox='0 0 {width} {height}' font-family='sans-serif' font-size='13'>"
    )
    return "\n".join([opening, box(0, 0, width, height, "white"), *shapes, "</svg>\n"])
