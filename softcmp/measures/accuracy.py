"""Map accuracy: measures that compare classes by name, over the union of the two legends."""

import re
from functools import partial
from typing import NamedTuple

import numpy as np

from softcmp.arrays import Floats
from softcmp.inputs.names import as_index, numeric_values
from softcmp.measures.assignment import best, too_large_to_match
from softcmp.measures.purity import purity_of_rows
from softcmp.measures.record import measure, ratio
from softcmp.tally.legend import Legends
from softcmp.tally.placing import place
from softcmp.tally.sums import COMPOSITE
from softcmp.tally.table import Table
from softcmp.tally.tally import Tally, Undefined

NO_SHARED_NAME = "it compares classes by name, and the two sides share none"
#: Numbered classes are not trusted where renumbering would raise the agreement by more than this.
MOST_GAIN = 0.1
_PONTIUS = "Pontius and Millones 2011"


class ByName(NamedTuple):
    """For each class of the union legend, as shares of the whole table."""

    agreed: Floats
    reference: Floats
    candidate: Floats

    @classmethod
    def of(cls, table: Table, legends: Legends) -> "ByName":
        """Line up a table's diagonal and margins by name."""
        rows, columns = legends.shared
        if not len(rows):
            raise Undefined(NO_SHARED_NAME)
        in_a, in_b = legends.in_union
        agreed = np.zeros(in_a.width)
        agreed[rows] = table.at(rows, columns)
        sums = agreed, place(table.row_sums, in_a), place(table.column_sums, in_b)
        return cls(*(values / table.total for values in sums))

    @property
    def observed(self) -> float:
        """Overall agreement."""
        return float(self.agreed.sum() / self.reference.sum())

    @property
    def chance(self) -> float:
        """The agreement of independent maps with these margins."""
        return float((self.reference * self.candidate).sum())

    @property
    def users(self) -> Floats:
        """Of what the candidate puts in each class, the share that the reference does too."""
        return self.agreed / np.where(self.candidate > 0, self.candidate, np.nan)

    @property
    def producers(self) -> Floats:
        """Of what the reference has in each class, the share that the candidate finds."""
        return self.agreed / np.where(self.reference > 0, self.reference, np.nan)


def by_name(tally: Tally) -> ByName:
    """Line up the composite table, on which identical soft maps agree fully."""
    if ByName not in tally.memo:
        tally.memo[ByName] = ByName.of(tally.table_by(COMPOSITE), tally.legends)
    found: ByName = tally.memo[ByName]
    return found


def arbitrary_numbers(tally: Tally) -> str | None:
    """Say why the shared names look like cluster numbers rather than one legend, if they do."""
    names = [tally.legends.a.classes[k] for k in tally.legends.shared[0]]
    stems = {m and m[1] for m in (re.fullmatch(r"(\D*)\d+", str(name)) for name in names)}
    numbered = len(stems) == 1 and None not in stems  # 1, 2 or V1, V2 or "cluster 1", "cluster 2"
    if not (numbered or np.isfinite(numeric_values(as_index(names))).all()):
        return None
    table, observed = tally.table_by(COMPOSITE), by_name(tally).observed
    matched = min(purity_of_rows(table), purity_of_rows(table.T))  # no matching can beat either
    if matched - observed > MOST_GAIN and not too_large_to_match(table):
        matched = best(table, table.cells) / table.total
    if matched - observed <= MOST_GAIN + 1e-12:
        return None
    return (
        f"the shared class names are numbers that seem arbitrary, since {observed:.0%} agrees by "
        f"name and {'up to ' * too_large_to_match(table)}{matched:.0%} after matching"
    )


def spelt_apart(legends: Legends) -> str | None:
    """Say which unshared names of the two sides differ only in letter case or spaces, if any do."""
    unshared = (
        {
            " ".join(name.casefold().split()): name
            for k, name in enumerate(legend.classes)
            if isinstance(name, str) and k not in shared
        }
        for legend, shared in zip(
            (legends.a, legends.b), (set(at.tolist()) for at in legends.shared), strict=True
        )
    )
    mine, theirs = unshared
    clash = next((key for key in mine if key in theirs), None)
    if clash is None:
        return None
    names = f"{mine[clash]!r} and {theirs[clash]!r}"
    return f"{names} count as different classes; if they are one, spell them alike"


def doubt(tally: Tally) -> str | None:
    """Say why class names cannot be trusted to mean the same on both sides, if so."""
    if doubt not in tally.memo:
        shared = len(tally.legends.shared[0])
        tally.memo[doubt] = spelt_apart(tally.legends) or (
            arbitrary_numbers(tally) if shared else None
        )
    found: str | None = tally.memo[doubt]
    return found


def _untrusted(tally: Tally) -> str | None:
    if reason := doubt(tally):
        return f"{reason}. To get them all the same, name them in measures="
    return None if len(tally.legends.shared[0]) else ""


_by_name_measure = partial(
    measure,
    soft="Uses the composite table, so identical soft maps agree fully.",
    by_name=True,
    needs=(COMPOSITE,),
    withheld=_untrusted,
)


@_by_name_measure(
    title="Agreement",
    meaning="Overall accuracy: the share given the same class name by both sides.",
    source="Pontius and Cheuk 2006",
)
def agreement(tally: Tally) -> float:
    """The trace of the table, lined up by name, over its total."""
    return by_name(tally).observed


@_by_name_measure(
    title="Cohen's kappa",
    meaning="Agreement by name, rescaled so that chance scores 0.",
    source="Cohen 1960",
    low=-1.0,
)
def kappa(tally: Tally) -> float:
    """(o − e) / (1 − e)."""
    shares = by_name(tally)
    if np.array_equal(shares.agreed, shares.reference):  # also where all is in one class
        return 1.0
    return ratio(shares.observed - shares.chance, 1 - shares.chance, "all is in one class")


@_by_name_measure(
    title="Quantity disagreement",
    meaning="The disagreement that comes from different amounts of each class.",
    source=_PONTIUS,
    higher_is_better=False,
)
def quantity_disagreement(tally: Tally) -> float:
    """½ Σ |rₖ − cₖ|."""
    shares = by_name(tally)
    return float(np.abs(shares.reference - shares.candidate).sum() / 2)


@_by_name_measure(
    title="Allocation disagreement",
    meaning="The disagreement that comes from putting the classes in different places.",
    source=_PONTIUS,
    higher_is_better=False,
)
def allocation_disagreement(tally: Tally) -> float:
    """1 − agreement − quantity disagreement, or Σ (min(rₖ, cₖ) − Cₖₖ)."""
    shares = by_name(tally)
    return float((np.minimum(shares.reference, shares.candidate) - shares.agreed).sum())
