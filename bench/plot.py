"""Draws each contender's speed, as a multiple of OpenMP's, on a logarithmic scale."""

import math
from collections.abc import Iterator
from html import escape

from contenders import CROSSWARP, OPENMP, POCL

WIDTH = 640
LEFT, RIGHT, TOP, BOTTOM = 130, 30, 40, 44
ROW_HEIGHT = 18
# Crosswarp comes last, so that it is drawn on top. Hollow and solid marks survive printing in grey.
MARKS = {
    POCL.name: 'r="4" fill="white" stroke="#c4590b" stroke-width="2"',
    CROSSWARP.name: 'r="5" fill="#0b62c4"',
}

# By row and then by contender.
Speeds = dict[str, dict[str, float]]


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:.0f}" y="{y + 4:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="{colour}"/>'


def mark(x: float, y: float, contender: str) -> str:
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" {MARKS[contender]}/>'


class Plot:
    def __init__(self, speeds: Speeds) -> None:
        self.speeds = speeds
        self.contenders = [name for name in MARKS if name in next(iter(speeds.values()))]
        powers = [math.log2(speed) for row in speeds.values() for speed in row.values()]
        self.lowest = math.floor(min(-1, *powers))
        self.highest = math.ceil(max(1, *powers))
        self.floor = TOP + ROW_HEIGHT * len(speeds)

    def position(self, power: float) -> float:
        return LEFT + (WIDTH - LEFT - RIGHT) * (power - self.lowest) / (self.highest - self.lowest)

    def legend(self) -> Iterator[str]:
        for number, name in enumerate(reversed(self.contenders)):
            x = LEFT + 110 * number
            yield mark(x, TOP / 2, name)
            yield text(x + 10, TOP / 2, "start", name)

    def axis(self) -> Iterator[str]:
        for power in range(self.lowest, self.highest + 1):
            x = self.position(power)
            yield line(x, TOP, x, self.floor, "#ddd" if power else "#222")
            yield text(
                x, self.floor + 10, "middle", f"1/{2**-power}" if power < 0 else f"{2**power}"
            )
        caption = "speed as a multiple of tuned OpenMP's; further right is faster"
        yield text((LEFT + WIDTH - RIGHT) / 2, self.floor + 30, "middle", caption)

    def rows(self) -> Iterator[str]:
        for number, (label, row) in enumerate(self.speeds.items()):
            y = TOP + ROW_HEIGHT * (number + 0.5)
            yield text(LEFT - 12, y, "end", label)
            yield line(LEFT, y, WIDTH - RIGHT, y, "#eee")
            for name in self.contenders:
                yield mark(self.position(math.log2(row[name])), y, name)


def draw(run_times: dict[str, dict[str, float]]) -> str:
    """Returns an SVG document. Each row of times has one for OpenMP."""
    plot = Plot(
        {
            label: {name: row[OPENMP.name] / time for name, time in row.items()}
            for label, row in run_times.items()
        }
    )
    size = f'width="{WIDTH}" height="{plot.floor + BOTTOM}"'
    elements = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">',
        f'<rect {size} fill="white"/>',
        *plot.legend(),
        *plot.axis(),
        *plot.rows(),
        "</svg>",
    ]
    return "\n".join(elements) + "\n"
