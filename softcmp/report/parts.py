"""What a page is made of, as data for the templates."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from softcmp.report.layout import amount, number, visible


class Cell(NamedTuple):
    """Text, with the exact value to sort by where it is a number."""

    text: str
    value: float | None = None
    link: str | None = None


class Column(NamedTuple):
    """A heading and its cells. The kind is "name", "number", "brief" or "prose"."""

    head: str
    cells: Sequence[Cell]
    kind: str


@dataclass(frozen=True)
class Listing:
    """A table, cut to its first rows where there are too many."""

    columns: Sequence[Column]
    sortable: bool = True
    more: int = 0

    @property
    def rows(self) -> Iterable[Iterable[tuple[Cell, Column]]]:
        """Each row's cells, with their columns."""
        rows = zip(*(column.cells for column in self.columns), strict=True)
        return (zip(row, self.columns, strict=True) for row in rows)


@dataclass(frozen=True)
class Bullets:
    """A list, cut to its first items where there are too many."""

    items: Sequence[str]
    more: int = 0


@dataclass(frozen=True)
class Facts:
    """Labelled lines."""

    lines: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Picture:
    """An SVG image in base 64, and its size in CSS pixels."""

    svg: str
    width: int
    height: int
    caption: str


@dataclass(frozen=True)
class Section:
    """A heading over parts, where text is a paragraph. One with an anchor can be folded."""

    title: str
    parts: Sequence["Part"]
    anchor: str | None = None


Part: TypeAlias = str | Listing | Bullets | Facts | Picture | Section


def section(title: str, *parts: Part | None) -> Section | None:
    """Make a section of the parts that there are, or nothing."""
    kept = present(*parts)
    return Section(title, kept) if kept else None


def present(*parts: Part | None) -> list[Part]:
    """Leave out what is absent or empty."""
    return [part for part in parts if part]


def bullets(items: Sequence[str], most: int) -> Bullets | None:
    """List the first items, or nothing."""
    return Bullets(items[:most], max(len(items) - most, 0)) if items else None


def names(head: str, values: Iterable[Any], kind: str = "name") -> Column:
    """Make a column of text."""
    return Column(head, [Cell("" if value is None else visible(value)) for value in values], kind)


def numbers(head: str, values: Iterable[Any], write: Callable[[float], str] = number) -> Column:
    """Make a column of numbers, where None is absent and NaN is undefined."""
    cells = [
        Cell(write(value).replace("-", "−"), float(value))
        if value is not None and math.isfinite(value)
        else Cell(number(value))
        for value in values
    ]
    return Column(head, cells, "number")


def amounts(head: str, values: Iterable[Any]) -> Column:
    """Make a column of counts or sizes."""
    return numbers(head, values, amount)
