"""Decide what a table's columns mean: ids, labels, or memberships in one of three shapes."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from softcmp.errors import SoftcmpError, some
from softcmp.files.cells import as_text
from softcmp.files.columns import MEMBERSHIP_WORDS, Column, matching, matrix_of, pick, row_total
from softcmp.files.header import Grid
from softcmp.files.membership_columns import (
    adding_up,
    adds_up_alike,
    families,
    find_memberships,
    is_transposed,
)
from softcmp.files.options import ReadOptions

_ENOUGH_ROWS = 20  # to judge a column by how often its values repeat


@dataclass(frozen=True)
class Layout:
    """The part that each column plays."""

    kind: str
    ids: Column | None  # in a transposed matrix, the classes' names
    labels: Sequence[Column] = ()  # in a long table, the one column of classes
    memberships: Sequence[Column] = ()
    numbers: dict[str, Column] = field(default_factory=dict)
    texts: dict[str, Column] = field(default_factory=dict)
    guessed: bool = False  # nobody said that the label columns hold labels


def find_layout(grid: Grid, options: ReadOptions) -> Layout:
    """Work out from the head of a file whatever the options leave unsaid."""
    file = grid.source.name
    numbers, texts = (
        {name: found[0] for name in names if (found := _extra(grid, name))}
        for names in (options.number_columns, options.text_columns)
    )
    taken = {*numbers.values(), *texts.values()}
    columns = [c for c in grid.columns if c not in taken and (c.filled or not c.unnamed)]
    layout = _find_layout(grid, columns, options)
    if taken and layout.kind in ("long", "transposed"):
        raise SoftcmpError(
            f"{file} does not have one row for each observation, so {some([*numbers, *texts])} "
            "cannot come from it. Put that column in the other file."
        )
    return replace(layout, numbers=numbers, texts=texts)


def _extra(grid: Grid, name: str) -> list[Column]:
    """Find a column that only one of the files need have, so by number only for want of names."""
    found = matching(grid.columns, name)
    return [c for c in found if not grid.header or c.title.casefold() == name.casefold()]


def _find_layout(grid: Grid, columns: list[Column], options: ReadOptions) -> Layout:
    file, kind = grid.source.name, options.kind
    chosen = pick(grid.columns, options.column, "column", file)
    classes = pick(grid.columns, options.classes, "classes", file)
    columns = [c for c in columns if c.filled and not c.says_note]
    if kind == "long":
        return _stated_long(chosen or _without_row_numbers(columns), file)
    if kind != "labels" and not chosen and not classes and (long := _find_long(grid, columns)):
        return long

    stated = {*chosen, *classes}
    ids = find_ids(grid, [c for c in columns if c not in stated], options, columns)
    if chosen:
        return Layout("labels", ids, labels=chosen)
    if len(classes) == 1:
        raise SoftcmpError(
            f"classes= matches only {classes[0].title!r} in {file}, but memberships need a column "
            "for each class. For labels, give column=."
        )
    if classes:
        return Layout(kind or "memberships", ids, memberships=classes)
    rest = [c for c in _without_row_numbers(columns) if c is not ids]
    numeric = [column for column in rest if column.numeric]
    if kind == "transposed" or (
        kind != "labels" and grid.source.complete and numeric == rest and is_transposed(numeric)
    ):
        return Layout("transposed", ids, memberships=rest)
    if kind != "labels" and (found := find_memberships(numeric, file)):
        return Layout("memberships", ids, memberships=_with_empty(found, grid))

    labels = _label_columns(rest)
    if kind == "labels":
        labels = labels or [c for c in rest if not c.says_measure]
    elif found := _unscaled_memberships(numeric, labels, stated=kind is not None):
        return Layout("memberships", ids, memberships=found)
    elif _look_like_abundances(labels):
        raise SoftcmpError(
            f"{file} holds whole numbers that are mostly 0, like abundances, and its rows do not "
            'add up as memberships do. Give kind="memberships" with row_sums="normalize" to '
            'scale each row to 1, or kind="labels" if each column is a classification.'
        )
    if not labels or kind == "memberships":
        raise _nothing_found(rest, kind, file)
    return Layout("labels", ids, labels=labels, guessed=kind is None)


def label_columns_beside(grid: Grid, layout: Layout) -> list[Column]:
    """Find the label columns that stand beside a file's memberships."""
    taken = {layout.ids, *layout.memberships, *layout.numbers.values(), *layout.texts.values()}
    rest = [c for c in _without_row_numbers(grid.columns) if c.filled and c not in taken]
    return _label_columns(rest)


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
    many = len(column.filled) >= _ENOUGH_ROWS
    if column.distinct < (0.95 if many else 1) or column.fractional:
        return False
    if column.says_label or column.says_measure or column in _coordinates(columns):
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


def _without_row_numbers(columns: Sequence[Column]) -> list[Column]:
    """Leave out unnamed row names, where they stand before the other columns."""
    return [
        column
        for column in columns
        if not (column.unnamed and column.position <= 1 and column.distinct == 1)
        or column is columns[-1]
    ]


def _with_empty(found: list[Column], grid: Grid) -> list[Column]:
    """Add the classes among those found that have no value in the head."""
    members, stems = set(found), {column.stem for column in found} - {None}
    return [c for c in grid.columns if c in members or (not c.filled and c.stem in stems)]


def _coordinates(columns: Sequence[Column]) -> list[Column]:
    pair = [c for c in columns if c.name in ("x", "y", "X", "Y") and c.numeric]
    return pair if len(pair) == 2 and len(columns) > 2 and pair[0].distinct > 0.2 else []


def _label_columns(columns: Sequence[Column]) -> list[Column]:
    coordinates = _coordinates(columns)
    found = [c for c in columns if c not in coordinates and _could_be_labels(c)]
    # Beside plainer labels, whole numbers of many values are more likely a measurement.
    return [
        c
        for c in found
        if not c.numeric
        or c.says_label
        or c.name is None
        or c.stem is not None
        or len(set(c.filled)) <= 20
    ] or found


def _could_be_labels(column: Column) -> bool:
    if column.says_measure and (column.numeric or column.says(frozenset({"date"}))):
        return False
    if column.fractional:  # codes such as 1.1 and 1.10
        respelled = len(set(column.filled)) > len(set(column.numbers))
        return column.numbers.min() >= 1 and (column.says_label or respelled)
    if column.says_label or len(column.filled) < _ENOUGH_ROWS:
        return True
    return column.distinct <= (0.5 if column.numeric else 0.95)


def _unscaled_memberships(
    numeric: list[Column], labels: list[Column], *, stated: bool
) -> list[Column]:
    """Choose columns that are meant as memberships though they do not add up.

    The check of row totals then refuses them, or scales them if the user says so.
    """
    coordinates = _coordinates(numeric)
    plain = [
        column
        for column in numeric
        if column not in coordinates
        and (column.stem is not None or not (column.says_measure or column.says_label))
    ]
    largest = max((list(family) for family in [*families(plain), ()]), key=len)
    found = largest if len(largest) * 2 > len(plain) else plain
    if len(found) < 2:
        return []
    fractions = sum(c.fractional and 0 <= c.numbers.min() <= c.numbers.max() <= 1 for c in found)
    if (
        stated
        or not labels
        or adds_up_alike(found)
        or fractions == len(found)
        or (found is largest and fractions > 1)
    ):
        return found
    return []


def _look_like_abundances(labels: Sequence[Column]) -> bool:
    counts = [c for c in labels if c.numeric and not c.says_label]
    return len(counts) > 3 and (matrix_of(counts) == 0).mean() > 0.6


def _nothing_found(columns: Sequence[Column], kind: str | None, file: str) -> SoftcmpError:
    titles = some(column.title for column in columns)
    if not columns:
        return SoftcmpError(f"{file} has no values to read as labels or memberships.")
    if kind == "memberships":
        return SoftcmpError(
            f"{file} has {titles}, but memberships need a column of numbers for each class. "
            'Name them in classes=, or give kind="labels".'
        )
    return SoftcmpError(
        f"{file} has no labels or memberships: the values of {titles} look like measurements, "
        "probabilities or ids. If they are labels, name the column in column=."
    )


def _stated_long(columns: Sequence[Column], file: str) -> Layout:
    if len(columns) != 3:
        raise SoftcmpError(
            f'kind="long" needs three columns, but got {len(columns)} from {file}. '
            "Name those of the id, the class and the membership, in that order, in column=."
        )
    return Layout("long", columns[0], labels=columns[1:2], memberships=columns[2:])


def _find_long(grid: Grid, columns: Sequence[Column]) -> Layout | None:
    """Recognise rows of id, class and membership, in which ids recur and pairs do not."""
    columns = _without_row_numbers(columns)
    if len(columns) > 3:  # among other columns, the three are known by their names
        columns = [c for c in columns if c.says_id or c.says_label or c.says(MEMBERSHIP_WORDS)]
    if len(columns) != 3:
        return None
    value = max(columns, key=lambda c: (c.fractional, c.says(MEMBERSHIP_WORDS), c.position))
    keys = [column for column in columns if column is not value]
    if not value.numeric or any(key.fractional or key.says_measure for key in keys):
        return None
    ids, classes = sorted(
        keys, key=lambda c: (not c.says_id, c.says_label, _group_error(c, value), -c.distinct)
    )
    named = value.says(MEMBERSHIP_WORDS)
    if value.says_measure and not named and not value.fractional:  # counts of pairs of labels
        return None
    if not (named or value.fractional or _group_error(ids, value) < 0.01):
        return None
    if not value.fractional and not named and math.isfinite(row_total(matrix_of(columns))[1]):
        return None
    pairs = len(set(zip(ids.cells, classes.cells, strict=True))) / len(ids.cells)
    adds_up = _group_error(ids, value) < 0.01
    if pairs < 1 and not (pairs > 0.5 and (adds_up or ids.says_id)):
        return None
    if not adds_up and not named and not 0 <= value.numbers.min() <= value.numbers.max() <= 1:
        return None
    if ids.distinct > 0.95 and not adds_up:
        if grid.source.complete or not _ids_recur(grid, ids):
            return None
    elif ids.distinct == 1:
        return None
    return Layout("long", ids, labels=[classes], memberships=[value])


def _group_error(key: Column, value: Column) -> float:
    sums: dict[str, float] = defaultdict(float)
    for cell, number in zip(key.cells, value.values, strict=True):
        sums[cell] += number
    return row_total(np.array(list(sums.values()))[:, None])[1]


def _ids_recur(grid: Grid, ids: Column) -> bool:
    """Look for the head's ids further down, where a table sorted by class repeats them."""
    first, seen = pa.array(set(ids.filled), pa.string()), 0
    for batch in grid.batches():
        seen += pc.sum(pc.is_in(as_text(batch.columns[ids.position]), first), min_count=0).as_py()
        if seen > len(ids.cells) * 1.1:
            return True
    return False
