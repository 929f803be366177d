"""Decide which rows of several inputs describe the same observation."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self, TypeVar

import numpy as np
import pandas as pd

from softcmp.arrays import Integers
from softcmp.errors import SoftcmpError, check_choice, some
from softcmp.inputs.labels import Labels
from softcmp.inputs.memberships import Memberships
from softcmp.inputs.names import is_default, match_names

ALIGN = ("auto", "index", "inner", "position")
_CHOICES = (
    'align="index" joins the same unique ids in any order, align="inner" keeps only the shared '
    'ids, and align="position" ignores ids and pairs rows in the order given.'
)


class Rows(Protocol):
    """An input with a row for each observation."""

    @property
    def argument(self) -> str:
        """Its name in messages."""

    @property
    def ids(self) -> pd.Index | None:
        """Its index, if it came from pandas."""

    def __len__(self) -> int: ...

    def take(self, rows: Integers) -> Self:
        """Select observations by position."""


Part = TypeVar("Part", bound=Rows)


class Aligned(NamedTuple):
    """The ids that aligned inputs share, and how many ids an inner join left out."""

    ids: pd.Index | None
    unmatched: int
    joined: bool


def align_rows(parts: Sequence[Part], how: str, sides: int) -> tuple[list[Part], Aligned]:
    """Put all inputs in the order of the first that has ids; those with none follow that order.

    The first ``sides`` inputs are classifications. The rest (weights, counts, groups) only
    describe them, so ids that they alone have are not counted as left out.
    """
    check_choice("align", how, ALIGN)
    anchor = _anchor(parts, how, sides)
    found = [
        None if part is anchor else _find(anchor, part, how, is_side=k < sides)
        for k, part in enumerate(parts)
    ]
    if all(rows is None for rows in found):
        return list(parts), Aligned(anchor.ids, 0, joined=False)
    if how == "auto" and any(rows is not None for rows in found[:sides]):
        _check_none_bare(parts[:sides])
    # An observation with no group is still compared.
    joins = [
        rows
        for k, (part, rows) in enumerate(zip(parts, found, strict=True))
        if rows is not None and (k < sides or not isinstance(part, Labels))
    ]
    assert anchor.ids is not None
    shared = np.flatnonzero(
        np.logical_and.reduce([np.ones(len(anchor), bool), *(rows >= 0 for rows in joins)])
    )
    lost = len(anchor) - len(shared)
    extra = [
        part.ids.delete(rows[rows >= 0]).to_flat_index()
        for part, rows in zip(parts[:sides], found, strict=False)
        if how == "inner" and rows is not None and part.ids is not None
    ]
    unmatched = lost + (extra[0].append(extra[1:]).nunique() if extra else 0)
    aligned = [
        _taken(part, rows[shared]) if rows is not None else part.take(shared) if lost else part
        for part, rows in zip(parts, found, strict=True)
    ]
    ids = anchor.ids.take(shared) if lost else anchor.ids
    return aligned, Aligned(ids, unmatched, joined=True)


def has_ids(index: pd.Index | None) -> bool:
    """Tell ids from a default index. One with a name was a column, though it counts 0, 1, 2."""
    return index is not None and (not is_default(index) or index.name is not None)


def _taken(part: Part, rows: Integers) -> Part:
    """Select rows; -1, which only groups can have here, gives a missing label."""
    taken = part.take(rows)
    if isinstance(taken, Labels) and (rows < 0).any():
        taken.codes, taken.complete = np.where(rows < 0, -1, taken.codes.astype(np.intp)), False
    return taken


def _check_none_bare(sides: Sequence[Rows]) -> None:
    if bare := [side.argument for side in sides if not has_ids(side.ids)]:
        raise SoftcmpError(
            f"{bare[0]} has no ids, and the other classifications have theirs in different orders, "
            "so it is unclear which order it follows. Give it ids, or put all in one order."
        )


def _anchor(parts: Sequence[Part], how: str, sides: int) -> Part:
    if how in ("index", "inner"):
        for part in parts[:sides]:
            if part.ids is None:
                raise SoftcmpError(
                    f'align="{how}" joins by id, but {part.argument} has no ids. Give it ids (a '
                    'pandas index), or use align="position".'
                )
        return parts[0]
    for part in parts:
        if has_ids(part.ids):
            return part
    return next((part for part in parts if part.ids is not None), parts[0])


def _find(anchor: Rows, part: Rows, how: str, *, is_side: bool) -> Integers | None:
    """Give the part's row for each of the anchor's (-1 for none), or None to pair by position."""
    first, second = anchor.ids, part.ids
    if first is not None and second is not None and first.nlevels > 1:
        second = _in_level_order(second, first.names)
    if how == "position" or first is None or second is None or first.equals(second):
        _check_lengths(anchor, part)
        return None
    if not has_ids(second) and _by_position(anchor, part, how, is_side=is_side):
        return None
    rows = match_names(first, second)
    hits = np.bincount(rows + 1, minlength=len(second) + 1)
    if hits[0] or (hits[1:] != 1).any():
        _check_join(anchor, part, rows, how)
    return rows


def _in_level_order(ids: pd.Index, names: Sequence[object]) -> pd.Index:
    named_alike = set(ids.names) == set(names) and len(set(names) - {None}) == ids.nlevels > 1
    return ids.reorder_levels(names) if named_alike else ids


def _by_position(anchor: Rows, part: Rows, how: str, *, is_side: bool) -> bool:
    """Decide whether a part's default index only counts its rows, or is to be joined to ids."""
    ids = anchor.ids
    assert ids is not None
    # Unnamed integers are what remains of a default index after sorting or filtering.
    integers = ids.dtype.kind in "iuf"
    remains = integers and ids.name is None
    if how != "auto" and (is_side or (remains and ids.min() >= 0 and ids.max() < len(part))):
        return False
    _check_lengths(anchor, part)
    row_numbers = remains or (is_side and integers and ids.max() <= len(ids))
    shuffled = row_numbers and not ids.is_monotonic_increasing
    filtered = remains and ids.min() < len(ids) and not ids.equals(pd.RangeIndex(1, len(ids) + 1))
    if not (shuffled or filtered):
        return True
    own = f"Give {part.argument} the same index, or pass an array in {anchor.argument}'s order."
    fault = "shuffled integer ids" if shuffled else "gaps in its integer ids"
    raise SoftcmpError(
        f"{anchor.argument} has {fault} ({some(ids)}) while {part.argument} is only numbered 0, 1, "
        f"2, ..., so it is unclear which rows belong together. {_CHOICES if is_side else own}"
    )


def _check_lengths(anchor: Rows, part: Rows) -> None:
    if len(anchor) != len(part):
        raise SoftcmpError(
            f"{anchor.argument} has {len(anchor):,} observations but {part.argument} has "
            f"{len(part):,}. "
            + (
                _transposed(anchor, part)
                or 'Give both the same observations, or give both ids and use align="inner".'
            )
        )


def _check_join(anchor: Rows, part: Rows, rows: Integers, how: str) -> None:
    """Refuse a join that is not one to one, unless it is the inner join that was asked for."""
    assert anchor.ids is not None
    assert part.ids is not None
    for name, ids in ((anchor.argument, anchor.ids), (part.argument, part.ids)):
        if ids.has_duplicates:
            raise SoftcmpError(
                f"{name} repeats ids ({some(ids[ids.duplicated()].unique())}), so its rows cannot "
                'be joined. Make the ids unique, as align="index" and align="inner" need; or, if '
                'the rows are in the same order, ignore the ids with align="position".'
            )
    shared = int((rows >= 0).sum())
    if shared and how == "inner":
        return
    alone = [(anchor.argument, anchor.ids[rows < 0])]
    alone += [(part.argument, part.ids.delete(rows[rows >= 0]))]
    listed = "; ".join(
        f"{len(ids):,} only in {name} ({some(ids, 3)})" for name, ids in alone if len(ids)
    )
    hint = _transposed(anchor, part) or "Check that they describe the same observations."
    raise SoftcmpError(
        f"{anchor.argument} and {part.argument} share {f'only {shared:,}' if shared else 'no'} "
        f"ids: {listed}. {hint} {_CHOICES}"
    )


def _transposed(one: Rows, other: Rows) -> str:
    for matrix, rest in ((one, other), (other, one)):
        if not isinstance(matrix, Memberships):
            continue
        shape = f"{matrix.argument} is {len(matrix):,} × {len(matrix.classes):,}"
        if len(matrix.classes) == len(rest) != len(matrix):
            return f"{shape}: transpose it (.T) so that each row is an observation."
        if len(matrix.classes) * len(matrix) == len(rest):
            return f"{shape}: if it is a class map, flatten it with .ravel()."
    return ""
