"""Two classifications of the same observations, row for row, with all that qualifies them."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict, Unpack

import numpy as np
import pandas as pd

from softcmp.arrays import Integers, Mask
from softcmp.errors import SIDES, SoftcmpError, check_choice
from softcmp.inputs.alignment import align_rows
from softcmp.inputs.classification import Classification, as_classification
from softcmp.inputs.labels import Labels
from softcmp.inputs.memberships import ROW_SUMS
from softcmp.inputs.weights import Weights, as_weights

_EXTRAS = ("weights", "counts", "groups", "sites")


class InputOptions(TypedDict, total=False):
    """The keywords that every entry point takes; `softcmp.compare` describes them."""

    weights: Any
    counts: Any
    unassigned: Any
    align: str
    row_sums: str


@dataclass(eq=False)
class Pair:
    """Aligned inputs. Side a gives the table's rows: it is the reference, where there is one."""

    a: Classification
    b: Classification
    allowed: Mask | None = None  # rows that other inputs, compared alongside, also have
    row_sums: str = "check"
    ids: pd.Index | None = None
    unmatched: int = 0  # ids that an inner join left out
    joined: bool = False
    absent: frozenset[Hashable] = frozenset()  # `unassigned` names that side a lacks
    weights: Weights | None = None
    counts: Weights | None = None
    groups: Labels | None = None  # each gets a comparison of its own
    sites: Labels | None = None  # each is resampled whole

    def __len__(self) -> int:
        return len(self.a)

    @property
    def left_out(self) -> int:
        """The observations that not all of the inputs compared alongside have."""
        if self.allowed is None:
            return self.unmatched
        lacking = ~self.allowed
        lost = lacking if self.counts is None else self.counts.values[lacking]
        return self.unmatched + int(lost.sum())

    def take(self, rows: Integers) -> "Pair":
        """Select observations by position."""
        by_row = ("a", "b", *_EXTRAS, "allowed", "ids")
        parts = {name: getattr(self, name) for name in by_row}
        taken = {name: part.take(rows) for name, part in parts.items() if part is not None}
        return replace(self, **taken, unmatched=0)


def as_pair(
    a: Any,
    b: Any,
    arguments: tuple[str, str] = SIDES,
    grouping: Labels | None = None,
    **options: Unpack[InputOptions],
) -> Pair:
    """Check and align two classifications; ``arguments`` names them in messages."""
    first, second = as_classification(a, arguments[0]), as_classification(b, arguments[1])
    return as_pairs([first], [second], grouping, None, **options)[0][0]


def as_pairs(
    references: Sequence[Classification],
    candidates: Sequence[Classification],
    grouping: Labels | None = None,
    sites: Labels | None = None,
    **options: Unpack[InputOptions],
) -> list[list[Pair]]:
    """Align all inputs once, and pair each reference with each candidate on the same rows."""
    if unknown := options.keys() - InputOptions.__annotations__:
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    row_sums = options.get("row_sums", "check")
    check_choice("row_sums", row_sums, ROW_SUMS)
    references, absent = leave_out(references, options.get("unassigned"))
    extras: dict[str, Any] = {}
    for name, values in (("groups", grouping), ("sites", sites), *options.items()):
        if values is not None and name in _EXTRAS:
            extras[name] = values if isinstance(values, Labels) else as_weights(values, name)
    how = options.get("align", "auto")
    # In an inner join, the ids that one reference lacks are lost to that reference alone.
    together = [[reference] for reference in references] if how == "inner" else [references]
    pairs = []
    for some_references in together:
        first_candidate = len(some_references)
        sides = first_candidate + len(candidates)
        parts: list[Any] = [*some_references, *candidates, *extras.values()]
        parts, (ids, unmatched, joined) = align_rows(parts, how, sides)
        others = parts[first_candidate:sides]
        aligned = dict(zip(extras, parts[sides:], strict=True))
        if unmatched and "counts" in extras:
            unmatched = _counted(unmatched, extras["counts"], aligned["counts"])
        shared = {
            "allowed": _in_all(others) if len(others) > 1 else None,
            "row_sums": row_sums,
            "ids": ids,
            "unmatched": unmatched,
            "joined": joined,
            "absent": absent,
            **aligned,
        }
        pairs += [[Pair(a, b, **shared) for b in others] for a in parts[:first_candidate]]
    return pairs


def _counted(unmatched: int, before: Weights, after: Weights) -> int:
    """Let the rows that a join left out stand for their counts, and those with none for one."""
    lost = len(before) - len(after)
    return max(unmatched - lost, 0) + int(before.values.sum() - after.values.sum())


def as_groups(data: Any, argument: str) -> Labels | None:
    """Check ``by`` or ``groups``: one label for each observation, be it a number or a tuple."""
    if data is None or isinstance(data, Labels):
        return data
    if isinstance(data, list) and data and isinstance(data[0], tuple):
        data = np.fromiter(data, object, len(data))
    if isinstance(data, str):
        raise SoftcmpError(
            f"{argument}= got {data!r}. Give the column itself, as in frame[{data!r}]."
        )
    if not isinstance(groups := as_classification(data, argument, surely_labels=True), Labels):
        raise SoftcmpError(
            f"{argument}= has {len(groups.classes)} columns, but needs one label for each "
            "observation. To combine columns, pass a list of tuples."
        )
    return groups


def _in_all(sides: Sequence[Classification]) -> Mask | None:
    """Find the observations that no side lacks; None where that is all of them."""
    present = np.ones(len(sides[0]), bool)
    for side in sides:
        if not isinstance(side, Labels):
            for rows in side.blocks():
                if (here := side.checked(rows).present) is not None:
                    present[rows] &= here
        elif not side.complete:
            present &= side.codes >= 0
    return None if present.all() else present


def leave_out(
    sides: Sequence[Classification], unassigned: Any
) -> tuple[list[Classification], frozenset[Hashable]]:
    """Turn ``unassigned`` labels into missing ones; also give those that no side has."""
    if unassigned is None:
        return list(sides), frozenset()
    if isinstance(unassigned, np.ndarray):
        unassigned = unassigned.tolist()
    one_name = isinstance(unassigned, str | bytes) or not isinstance(unassigned, Iterable)
    if one_name or (isinstance(unassigned, tuple) and unassigned in list(sides[0].classes)):
        unassigned = [unassigned]
    names = list(dict.fromkeys(unassigned))
    if names and not any(isinstance(side, Labels) for side in sides):
        raise SoftcmpError(
            f"unassigned= names labels, but {sides[0].argument} holds memberships. Give it as "
            "labels (matrix_to_labels), or set the rows to leave out to NaN."
        )
    kept, absent = list(sides), frozenset(names)
    for k, side in enumerate(sides):
        if names and isinstance(side, Labels):
            kept[k], lacking = side.without(names)
            absent &= lacking
    return kept, absent
