"""Users' names as labels: shown as typed, measured, and cut to the room that there is."""

import textwrap
from collections.abc import Iterable
from typing import Any

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

#: Type sizes in points: headings, labels, and the least that a journal accepts.
HEADING, LABEL, SMALLEST = 9.5, 8.0, 6.0
#: Inches from one line to the next, for each point of type.
LEADING = 1.25 / 72
#: Without these, matplotlib would set ``$x$`` as mathematics.
AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}
_LONGEST = 200


def one_line(name: object) -> str:
    """Spell out the control characters, which no font draws and SVG forbids."""
    text = " ".join(str(name).split())
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def width_of(texts: Iterable[str], size: float) -> float:
    """Measure the widest of some lines, in inches."""
    font = FontProperties(size=size)
    widths = (text_to_path.get_text_width_height_descent(t, font, False)[0] for t in texts)
    return float(max(widths, default=0)) / 72


def fitted(name: object, room: float, size: float = LABEL, suffix: str = "") -> str:
    """Cut a name from the middle, since long names often differ only at the end."""
    whole = text = one_line(name)
    kept = min(len(whole), _LONGEST)
    while True:
        if kept < len(whole):
            tail = (kept + 1) // 3
            text = f"{whole[: kept - tail].rstrip()}…{whole[-tail:].lstrip()}"
        if kept <= 4 or (width := width_of([text + suffix], size)) <= room:
            return text + suffix
        kept = max(4, min(kept - 1, int(kept * room / width)))


def wrapped(text: object, room: float, size: float = LABEL) -> str:
    """Break a heading or a note into lines that fit."""
    line = one_line(text)
    width = width_of([line], size)
    if width <= room:
        return line
    return textwrap.fill(line, max(8, int(0.9 * len(line) * room / width)), max_lines=5)


def size_for(pitch: float) -> float:
    """Choose the type size for labels that are ``pitch`` inches apart."""
    return min(LABEL, pitch / LEADING)


def lines_in(length: float) -> int:
    """Count the labels that a length has room for, in the smallest type."""
    return max(2, int(length / (SMALLEST * LEADING)))


def with_size(size: float) -> str:
    """Write a class's size, to follow its name."""
    return f" ({size:,.0f})" if size >= 10 or size == round(size) else f" ({size:.2g})"
