"""Measures taken after the best one-to-one matching of classes to clusters."""

import math
from functools import partial

import numpy as np

from softcmp.measures.assignment import MOST_MATCHED_CELLS, best, too_large_to_match
from softcmp.measures.pair_counting import FRACTIONAL, without_rows
from softcmp.measures.record import MADE_FOR_MEMBERSHIPS, ON_THE_TABLE, measure, ratio
from softcmp.tally.sums import MINIMUM, SQUARES
from softcmp.tally.tally import Tally, Undefined

_CLUE = "Hornik 2005, as in clue"


def _too_large(tally: Tally) -> str | None:
    if not too_large_to_match(tally.table):
        return None
    rows, columns = tally.table.occupied
    return (
        f"matching {rows:,} × {columns:,} classes is slow (the limit is {MOST_MATCHED_CELLS:,} "
        "cells); name them in measures= to get them"
    )


def most_matched(tally: Tally) -> float:
    """best(C)."""
    if most_matched not in tally.memo:
        tally.memo[most_matched] = best(tally.table, tally.table.cells)
    return float(tally.memo[most_matched])


_matched_measure = partial(measure, soft=ON_THE_TABLE, withheld=_too_large)


@_matched_measure(
    title="Matched accuracy",
    meaning="The share that agrees once each class is paired with at most one cluster.",
    source="Meilă and Heckerman 2001",
)
def matched_accuracy(tally: Tally) -> float:
    """best(C) / N."""
    return most_matched(tally) / tally.table.total


@_matched_measure(
    title="Normalised clustering accuracy",
    meaning="Matched accuracy with every class counting equally; 0 for even guessing.",
    source="Gagolewski 2025",
    low=-1.0,
    symmetric=False,
)
def nca(tally: Tally) -> float:
    """(best(Cₖₗ / rₖ) − 1) / (K − 1)."""
    table = tally.table
    recalled = best(table, table.cells / table.row_sums[table.rows])
    return ratio(recalled - 1, table.occupied[0] - 1, "the reference has only one class")


@_matched_measure(
    title="Pair sets index",
    meaning="The overlap of matched pairs, each counting equally; 0 by chance.",
    source="Rezaei and Fränti 2016",
)
def psi(tally: Tally) -> float:
    """max((S − E) / (max(K, L) − E), 0), with S = best(Cₖₗ / max(rₖ, cₗ))."""
    table = tally.table
    larger = np.maximum(table.row_sums[table.rows], table.column_sums[table.columns])
    similarity = best(table, table.cells / larger)
    r, c = (np.sort(sums)[::-1][: min(table.occupied)] for sums in table.margins)
    expected = np.minimum(r, c).sum() / table.total
    return float(max((similarity - expected) / (max(table.occupied) - expected), 0))


@_matched_measure(
    title="Membership overlap",
    meaning="The share of membership that the two sides have in common after matching.",
    soft=MADE_FOR_MEMBERSHIPS,
    source=_CLUE + " (manhattan)",
    needs=(MINIMUM,),
    default=False,
)
def overlap(tally: Tally) -> float:
    """best(M) / N, with Mₖₗ = Σᵢ min(aᵢₖ, bᵢₗ)."""
    if tally.fractional:
        raise Undefined(FRACTIONAL)
    minima = tally.table_by(MINIMUM)
    return best(minima, minima.cells) / tally.table.total


@_matched_measure(
    title="Euclidean agreement",
    meaning="1 less the scaled distance between the memberships after matching.",
    soft=MADE_FOR_MEMBERSHIPS,
    source=_CLUE + " (euclidean)",
    needs=(SQUARES,),
    withheld=lambda tally: without_rows(tally) or _too_large(tally),
)
def euclidean_agreement(tally: Tally) -> float:
    """1 − √((‖A‖² + ‖B‖² − 2 best(C)) / 2N)."""
    if tally.fractional:
        raise Undefined(FRACTIONAL)
    n = tally.table.total
    squares = tally.sums[SQUARES].sum() if tally.soft else 2 * n
    distance = (squares - 2 * most_matched(tally)) / (2 * n)
    return 1 - math.sqrt(distance) if distance > 1e-14 else 1.0  # the root magnifies rounding
