"""Find the column that names the observations."""

from collections.abc import Sequence

import numpy as np

from softcmp.files.columns import Column, matrix_of, pick, row_total
from softcmp.files.header import Grid
from softcmp.files.membership_columns import (
    adding_up,
    families,
)
from softcmp.files.options import ReadOptions

ENOUGH_ROWS = 20  # to judge a column by how often its values repeat


def find_ids(
    grid: Grid, free: Sequence[Column], options: ReadOptions, columns: Sequence[Column]
) -> Column | None:
    """Choose among the free columns the one that names the rows, if there is one."""
    if options.id_column is not None:
        if options.id_column.lower() == "none":
            return None
        return pick(grid.columns, [options.id_column], "id_column", grid.source.name)[0]
    if len(columns) < 2 or not free:
        return None
    named = [c for c in free if c.says_id and (c.distinct > 0.9 or c.words[-1] == "id")]
    named.sort(key=lambda c: (c.distinct < 1, c.words == ["index"], c.words[-1] != "id"))
    first = columns[0]
    row_names = first in free and first.unnamed
    if row_names and not first.numeric:
        return first
    if named and (named[0].distinct > 0.9 or not row_names) and len(columns) > 1 + row_names:
        return named[0]
    # R's and pandas' row numbers give way to a column of real ids.
    near_an_edge = free[row_names:] if len(free) < 20 else [*free[row_names:10], *free[-10:]]
    for column in near_an_edge if len(columns) > 1 + row_names else ():
        if _could_be_ids(column, columns, leading=column is first):
            return column
    return first if row_names else None


def _could_be_ids(column: Column, columns: Sequence[Column], *, leading: bool) -> bool:
    many = len(column.filled) >= ENOUGH_ROWS
    if column.distinct < (0.95 if many else 1) or column.fractional:
        return False
    if column.says_label or column.says_measure or column in coordinate_pair(columns):
        return False
    numeric = [each for each in columns if each.numeric and not each.unnamed]
    if not column.numeric:
        return leading or many or len(numeric) > 1
    if any(column in family for family in families(numeric)) and not column.counts_rows:
        return False
    if column.numbers.max() <= 10_000 and _completes_memberships(column, numeric):
        return False
    return leading or (many and np.ptp(column.numbers) == len(column.numbers) - 1)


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
