"""Find the column that names the observations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from softcmp.files.columns import Column, matching, matrix_of, pick, row_total
from softcmp.files.header import Grid
from softcmp.files.membership_columns import (
    adding_up,
    families,
)
from softcmp.files.options import ReadOptions, split_names

ENOUGH_ROWS = 20  # to judge a column by how often its values repeat


class Ids(NamedTuple):
    """The columns that name the rows together, and others that could each name them alone."""

    columns: Sequence[Column] = ()
    spare: Sequence[Column] = ()

    @property
    def first(self) -> Column | None:
        """The first of the columns, which is mostly the only one."""
        return self.columns[0] if self.columns else None


def find_ids(
    grid: Grid, free: Sequence[Column], options: ReadOptions, columns: Sequence[Column]
) -> Ids:
    """Choose among the free columns what names the rows, if anything does."""
    if (stated := options.id_column) is not None:
        if stated.lower() == "none":
            return Ids()
        names = [stated] if matching(grid.columns, stated) else split_names([stated]) or [stated]
        return Ids([pick(grid.columns, [n], "id_column", grid.source.name)[0] for n in names])
    if len(columns) < 2 or not free:
        return Ids()
    stored = [column for column in grid.columns[: grid.source.index_levels] if column in free]
    if 1 < len(stored) < len(columns):
        return Ids(stored, [column for column in stored if _all_different(column)])
    first = columns[0]
    row_names = [first] if first in free and first.unnamed else []
    if row_names and not first.numeric:
        return Ids(row_names)
    if len(columns) == 1 + len(row_names):
        return Ids(row_names)
    named = [c for c in free if (c.says_id or c in stored) and c not in row_names]
    named.sort(key=lambda c: (c not in stored, c.words == ["index"], c.words[-1:] != ["id"]))
    # Behind a row counter, the next column is as good as the first.
    second = first in row_names or (first in free and first.counts_rows)
    near_an_edge = free if len(free) < 20 else [*free[:10], *free[-10:]]
    found = [column for column in named if column.distinct > 0.9]
    found += [
        c
        for c in near_an_edge
        if c not in (*found, *row_names)
        and _could_be_ids(c, columns, leading=c is first, second=second and c is columns[1])
    ]
    found.sort(key=lambda c: (not _all_different(c), c.counts_rows or c.words == ["index"]))
    found += row_names
    if not found:  # ids that repeat are a fault to report, or serve files in the same order
        return Ids([column for column in named if column.words[-1:] == ["id"]][:1])
    return Ids(found[:1], [c for c in found[1:] if c.counts_rows or c.unnamed or _is_spare(c)])


def _all_different(column: Column) -> bool:
    return len(set(column.filled)) == len(column.cells)


def _is_spare(column: Column) -> bool:
    """Tell a second column of ids from labels that happen to differ in a few rows."""
    return _all_different(column) and (column.says_id or len(column.filled) >= ENOUGH_ROWS)


def _could_be_ids(
    column: Column, columns: Sequence[Column], *, leading: bool, second: bool
) -> bool:
    many = len(column.filled) >= ENOUGH_ROWS
    if column.distinct < (0.95 if many else 1) or column.fractional:
        return False
    coordinates = coordinate_pair(columns)
    if column.says_measure or column in coordinates:
        return False
    others = [
        c
        for c in columns
        if c is not column
        and c not in coordinates
        and not (c.unnamed or (c.says_id and c.stem is None and c.distinct == 1))
        and not (c is columns[0] and c.counts_rows)
    ]
    if not leading and not others:  # it is all that the file has to compare
        return False
    if column.says_label:
        if column.numeric and not (leading or second):
            return False
        if all(c.says_measure and c.stem is None for c in others):
            return False
        elsewhere = {cell for c in others[:50] for cell in (c.name, *c.filled)}
        if not many and (column.numeric or not leading or not elsewhere.isdisjoint(column.filled)):
            return False
    numeric = [each for each in columns if each.numeric and not each.unnamed]
    if not column.numeric:
        return leading or many or (len(numeric) > 1 and any(c.numeric for c in others))
    if any(column in family for family in families(numeric)) and not column.counts_rows:
        return False
    if column.numbers.max() <= 10_000 and _completes_memberships(column, numeric):
        return False
    return leading or (many and (second or np.ptp(column.numbers) == len(column.numbers) - 1))


def _completes_memberships(column: Column, numeric: list[Column]) -> bool:
    """Tell whether whole numbers that never repeat are percentages, and so no ids."""
    if len(numeric) > 1 and row_total(matrix_of(numeric).T)[1] < 0.005:
        return True
    others = [each for each in numeric if each is not column]
    return not adding_up(others) and any(column in group for group in adding_up(numeric))


def without_row_numbers(columns: Sequence[Column]) -> list[Column]:
    """Leave out unnamed row names, where they stand before the other columns."""
    return [
        column
        for column in columns
        if not (column.unnamed and column.position <= 1 and column.distinct == 1)
        or column is columns[-1]
    ]


def coordinate_pair(columns: Sequence[Column]) -> list[Column]:
    """Find numeric columns x and y, which alone are common names for labels."""
    pair = [c for c in columns if c.name in ("x", "y", "X", "Y") and c.numeric]
    return pair if len(pair) == 2 and len(columns) > 2 and pair[0].distinct > 0.2 else []
