"""One pair's tally together with those of its groups."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import add

import numpy as np

from softcmp.errors import SoftcmpError
from softcmp.inputs.pair import Pair
from softcmp.tally.block import Block
from softcmp.tally.counting import tally_part
from softcmp.tally.sums import Sum
from softcmp.tally.tally import Tally

MOST_GROUPS = 10_000


@dataclass(frozen=True, eq=False)
class Grouped:
    """The tally of all rows, and of each group of ``by``. ``+`` joins two sets of rows."""

    whole: Tally
    groups: Mapping[Hashable, Tally] = field(default_factory=dict)
    ungrouped: int | float = 0  # the observations that count only in the whole
    declared: bool = True  # the groups are in the user's own order

    @classmethod
    def of(
        cls, pair: Pair, needs: Iterable[Sum], prepare: Callable[[Block], Block] | None = None
    ) -> "Grouped":
        """Tally aligned rows, visiting each once."""
        if pair.groups is None:
            return cls(tally_part(pair, needs, prepare))
        groups = pair.groups.in_class_order()
        _check_number(len(groups.classes))
        order, sizes = groups.codes.argsort(kind="stable"), groups.sizes()
        members = np.split(order, len(groups) - sizes.sum() + sizes.cumsum() - sizes)
        rest, *tallies = (tally_part(pair.take(rows), needs, prepare) for rows in members)
        whole = reduce(add, tallies, rest)
        whole = replace(whole, source=pair, dropped=whole.dropped + pair.unmatched)
        return cls(whole, dict(zip(groups.classes, tallies, strict=True)), rest.n, groups.declared)

    def __add__(self, other: "Grouped") -> "Grouped":
        groups = dict(self.groups)
        for name, tally in other.groups.items():
            groups[name] = groups[name] + tally if name in groups else tally
        _check_number(len(groups))
        declared = self.declared and other.declared and list(self.groups) == list(other.groups)
        return Grouped(self.whole + other.whole, groups, self.ungrouped + other.ungrouped, declared)

    def map(self, change: Callable[[Tally], Tally]) -> "Grouped":
        """Change every tally in the same way."""
        groups = {name: change(tally) for name, tally in self.groups.items()}
        return replace(self, whole=change(self.whole), groups=groups)


def _check_number(groups: int) -> None:
    if groups > MOST_GROUPS:
        raise SoftcmpError(
            f"by= has {groups:,} groups, and the limit is {MOST_GROUPS:,}. Give a region, a year "
            "or a batch rather than an id."
        )
