"""A file of any format as a grid of cells, and the limits on its size."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import pyarrow as pa

from softcmp.errors import SoftcmpError

MAX_COLUMNS = 50_000
MAX_DENSE_CELLS = 100_000_000  # of a table that is built from a long list of its cells
HEAD_ROWS = 2_000
BATCH_CELLS = 1_000_000

Row = list[str]

#: Comments with no space after the mark: QIIME's column types, and Orfeo's names of classes.
DIRECTIVE = re.compile(r"#q2:|#\w+ labels \((?P<axis>rows|columns)\):")


class Batch(NamedTuple):
    """Some rows, column by column. A column is text, or whatever type the format stores."""

    columns: Sequence[pa.Array]
    place: Callable[[int], str]  # where the batch's nth row is, for a message


class Request(NamedTuple):
    """The part of a grid to read. A format may parse the `numeric` columns on the way."""

    start: int  # a position in the head
    width: int
    numeric: Collection[int] = ()
    decimal: str = "."
    missing: tuple[str, ...] = ()
    span: range | None = None  # just these rows, of a source that knows its `ends`
    blank_end: bool = False  # blank lines at the end of a text are rows too


class Reader(Protocol):
    """Reads a source from the top, as often as it is called."""

    def __call__(self, request: Request, /) -> Iterator[Batch]:
        """Yield the rows in order, in bounded memory."""


@dataclass(frozen=True)
class Source:
    """An opened file: its first rows as text, and a way to read all of them."""

    name: str
    head: list[Row]
    complete: bool  # the head is the whole file
    read: Reader
    header: bool | None = None  # whether the head starts with names, where the format knows
    separator: str | None = None
    cells: float = 0  # roughly how many there are, where the source is not in memory already
    ends: Sequence[int] = ()  # of its groups of rows, where reading can start at any of them
    index_levels: int = 0  # how many of the first columns are a stored pandas index

    @property
    def rows(self) -> int | None:
        """The number of rows, where the format tells it."""
        return self.ends[-1] if self.ends else None


def head_length(width: int, name: str) -> int:
    """Say how many rows of this width are enough to judge a file by, or refuse the width."""
    if width > MAX_COLUMNS:
        raise SoftcmpError(
            f"{name} has {width:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Save it with a row for each observation."
        )
    width = max(width, 1)
    return min(HEAD_ROWS, max(256, 40_000 // width), 2_000_000 // width)


def reach(row: Row) -> int:
    """Count a row's cells up to the last one that is filled."""
    end = len(row)
    while end and not row[end - 1]:
        end -= 1
    return end


def is_comment(row: Row) -> bool:
    """Tell a comment from a row that starts with a name such as #1 or #FF0000."""
    first = row[0] if row else ""
    marked = first.startswith(("# ", "##")) and not first[2:].isdecimal()
    return first == "#" or marked or bool(DIRECTIVE.match(first))


def batch_of_rows(rows: Sequence[Row], width: int, place: Callable[[int], str]) -> Batch:
    """Turn rows of text into a batch, refusing a row that does not fit the width."""
    for number, row in enumerate(rows):
        if len(row) != width and reach(row) and not reach(row) <= width <= len(row):
            raise SoftcmpError(
                f"{place(number)} has {len(row)} fields where the other rows have {width}. "
                "Look for a cut-off row, or a separator in a name that is not in quotes."
            )
    padded = [row if len(row) >= width else [""] * width for row in rows]
    columns = [pa.array([row[i] for row in padded], pa.string()) for i in range(width)]
    return Batch(columns, place)
