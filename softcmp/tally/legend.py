"""The classes along a table's two axes."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from softcmp.arrays import Integers, lazy
from softcmp.inputs.classification import Classification
from softcmp.inputs.labels import Labels
from softcmp.inputs.names import as_index, match_names
from softcmp.inputs.pair import Pair
from softcmp.tally.placing import Placement


class Legend(NamedTuple):
    """One side's classes."""

    argument: str
    classes: Sequence[Hashable]
    soft: bool  # given as memberships
    named: bool  # False for columns that have only positions
    declared: bool  # the order is the user's own, and empty classes keep their place

    @classmethod
    def of(cls, side: Classification) -> "Legend":
        """Describe a classification's classes."""
        if isinstance(side, Labels):
            return cls(side.argument, side.classes, False, True, side.declared)
        return cls(side.argument, side.classes, True, side.named, True)

    def names(self, title: Hashable = None) -> pd.Index:
        """Give the classes as an index, which is a default one only if they have no names."""
        return as_index(list(self.classes) if self.named else range(len(self.classes)), title)


@dataclass
class Legends:
    """The classes of the table's rows (a) and columns (b)."""

    a: Legend
    b: Legend

    @classmethod
    def of(cls, pair: Pair) -> "Legends":
        """Describe both sides' classes."""
        return cls(Legend.of(pair.a), Legend.of(pair.b))

    @property
    def shape(self) -> tuple[int, int]:
        """The table's shape."""
        return len(self.a.classes), len(self.b.classes)

    @lazy
    def shared(self) -> tuple[Integers, Integers]:
        """The rows, and their columns, of the classes that both sides name."""
        if not (self.a.named and self.b.named):
            return np.zeros(0, np.intp), np.zeros(0, np.intp)
        columns = match_names(self.a.names(), self.b.names())
        rows = np.flatnonzero(columns >= 0)
        return rows, columns[rows]

    @lazy
    def in_union(self) -> tuple[Placement, Placement]:
        """Each side's place in the union of the legends: a's classes, then those only b has."""
        height, width = self.shape
        rows, columns = self.shared
        to = np.full(width, -1)
        to[columns] = rows
        size = height + width - len(rows)
        to[to < 0] = np.arange(height, size)
        return Placement(np.arange(height), size), Placement(to, size)

    def union_names(self) -> pd.Index:
        """Give the names in the union of the legends."""
        own = np.flatnonzero(self.in_union[1].to >= self.shape[0]).tolist()
        return as_index([*self.a.classes, *(self.b.classes[k] for k in own)], "class")
