"""Read a plain table of numbers: features, a scoring matrix, a ready-made confusion matrix."""

import re
from dataclasses import replace

import pandas as pd

from softcmp.errors import SoftcmpError, some
from softcmp.files.columns import Column, pick
from softcmp.files.formats import FilePath, open_source
from softcmp.files.header import Grid, either_way, find_grids
from softcmp.files.id_columns import find_ids
from softcmp.files.layout import Layout
from softcmp.files.options import ReadOptions
from softcmp.files.reading import Reading
from softcmp.inputs.tables import adds_up, is_total, without_named_totals

_RATE = re.compile(r"accuracy|precision|recall|omission|commission|class\.error", re.IGNORECASE)


def read_numbers(path: FilePath, options: ReadOptions) -> tuple[pd.DataFrame, str]:
    """Read the numeric columns, or those in `options.column`, and say in a line how.

    Text columns other than the ids are left out. Ids and names that the file lacks are a
    RangeIndex.
    """
    grid = _grid(path, options)
    filled = [column for column in grid.columns if column.filled]
    chosen = pick(grid.columns, options.column, "column", grid.source.name)
    # Whole numbers that never repeat may be measurements, so they need a name to be ids.
    free = [
        column
        for column in filled
        if column not in chosen
        and (not column.numeric or column.says_id or column.unnamed or column.counts_rows)
    ]
    ids = find_ids(grid, free, options, filled)
    numeric = [c for c in filled if c.numeric and c is not ids and not (c.unnamed and c in free)]
    frame = _read(grid, ids, chosen or numeric)
    unused = [c.title for c in filled if c is not ids and c not in (chosen or numeric)]
    return frame, (
        f"{grid.source.name}: {len(frame):,} rows, "
        f"{f'ids from {ids.title}' if ids else 'no ids'}, numbers in {frame.shape[1]:,} columns"
        + (f"; not used: {some(unused)}" if unused else "")
    )


def read_matrix(path: FilePath, options: ReadOptions) -> tuple[pd.DataFrame, str]:
    """Read a matrix with a class in each row and column, and say in a line how."""
    grid = _grid(path, options)
    columns = [c for c in grid.columns if (c.filled or c.name) and not c.says_note]
    texts = [column for column in columns if column.filled and not column.numeric]
    first = texts[0] if len(texts) == 1 and len(texts[0].numbers) == 0 else columns[0]
    if options.id_column is not None:
        names = find_ids(grid, columns, options, columns)
    else:
        names = first if not first.numeric or first.unnamed or _names_rows(columns) else None
    frame = _read(grid, names, [column for column in columns if column is not names])
    if names:
        frame.index = pd.Index([str(name) for name in frame.index], name=frame.index.name)
    elif grid.header and frame.shape[0] == frame.shape[1]:
        frame.index = frame.columns
    if names and not grid.header and frame.shape[0] == frame.shape[1]:
        frame.columns = frame.index
    source = f"row names from column {names.position + 1}" if names else "no row names"
    return frame, f"{grid.source.name}: {source}{', no header' * (not grid.header)}"


def read_confusion_matrix(path: FilePath, options: ReadOptions) -> tuple[pd.DataFrame, str]:
    """Read a ready-made confusion matrix without its totals, and say in a line how."""
    frame, how = read_matrix(path, options)
    shape = frame.shape
    frame = _without_totals(frame.fillna(0), str(path))
    totals = ", totals left out" * (frame.shape != shape)
    return frame, f"{how}, a table of {frame.shape[0]} by {frame.shape[1]}{totals}"


def _grid(path: FilePath, options: ReadOptions) -> Grid:
    grids, even = find_grids(open_source(path, options), options)
    if len(grids) > 1 and len(grids[0].columns) == len(grids[0].columns[0].cells) - 1:
        return grids[1]  # square once the numbers in the first row are taken as names
    if even:
        raise either_way(grids[0])
    return grids[0]


def _names_rows(columns: list[Column]) -> bool:
    """Tell whether a first column of numbers holds classes, as its header or values show."""
    first, names = columns[0], {column.name for column in columns[1:]}
    if first.name is None or first.distinct < 1 or first.fractional:
        return False
    numbered = all(not c.words or is_total(c.title) for c in columns[1:])
    if first.words and numbered:
        return True
    return set(first.filled) <= names or (
        first.stem is None and (first.says_label or first.says_id)
    )


def _read(grid: Grid, ids: Column | None, columns: list[Column]) -> pd.DataFrame:
    if not columns:
        raise SoftcmpError(f"{grid.source.name} has no columns of numbers.")
    reading = Reading(grid, Layout("memberships", ids, memberships=columns), "keep")
    return replace(reading, keep_blank=False).whole.memberships


def _without_totals(frame: pd.DataFrame, file: str) -> pd.DataFrame:
    """Take off totals, known by their names or by adding up, and the accuracies beside them."""
    for axis, names in enumerate(frame.axes):
        if rates := [name for name in names if _RATE.search(str(name))]:
            frame = frame.drop(rates, axis=axis)
    frame = without_named_totals(frame, file)
    if min(frame.shape) > 2 and all(adds_up(f[:-1], f.iloc[-1]) for f in (frame, frame.T)):
        return frame.iloc[:-1, :-1]
    return frame
