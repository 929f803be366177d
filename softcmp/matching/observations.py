"""How far each observation goes against a matching."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from softcmp.arrays import Floats, Integers, in_threads, row_blocks
from softcmp.inputs.labels import Labels
from softcmp.inputs.names import as_index, match_names
from softcmp.inputs.pair import Pair
from softcmp.matching.objectives import one_to_one
from softcmp.tally.block import Hard, Side, read_block
from softcmp.tally.counting import block_rows
from softcmp.tally.legend import Legends
from softcmp.tally.tally import Tally


def matched_classes(tally: Tally, legends: Legends, objective: str = "f1") -> Integers:
    """Give each cluster's matched class (or -1), as positions in some other legends."""
    table, cells = tally.table, one_to_one(tally.table, objective)
    rows = match_names(tally.legends.a.names()[table.rows[cells]], legends.a.names())
    columns = match_names(tally.legends.b.names()[table.columns[cells]], legends.b.names())
    matched = np.full(legends.shape[1], -1)
    known = (rows >= 0) & (columns >= 0)
    matched[columns[known]] = rows[known]
    return matched


def share_against(a: Side, b: Side, matched: Integers) -> Floats:
    """1 − Σₖ min(aₖ, b of k's matched cluster), for each row."""
    columns = np.flatnonzero(matched >= 0)
    if isinstance(b, Hard):
        common = _membership_in(a, matched[b.codes])
    elif isinstance(a, Hard):
        cluster = np.full(a.width, -1)
        cluster[matched[columns]] = columns
        common = _membership_in(b, cluster[a.codes])
    else:
        common = np.minimum(a.values[:, matched[columns]], b.values[:, columns]).sum(axis=1)
    return np.where(common > 1 - 1e-14, 0.0, 1 - common)


def _membership_in(side: Side, classes: Integers) -> Floats:
    if isinstance(side, Hard):
        return np.asarray(side.codes == classes, np.float64)
    return np.where(classes >= 0, side.values[np.arange(len(side)), classes], 0.0)


def disagreeing(pair: Pair, tally: Tally, objective: str = "f1") -> pd.DataFrame:
    """List a pair's compared observations, worst first."""
    legends = Legends.of(pair)
    matched = matched_classes(tally, legends, objective)

    def visit(rows: slice) -> tuple[Integers, Integers, Integers, Floats]:
        block = read_block(pair, legends, rows)
        at = rows.start + (np.arange(len(block)) if block.kept is None else block.kept)
        block = block.hardened if tally.is_hardened else block
        against = share_against(block.a, block.b, matched)
        return at, block.a.hardened.codes, block.b.hardened.codes, against

    visited = in_threads(visit, row_blocks(len(pair), block_rows(legends)))
    at, a, b, against = map(np.concatenate, zip(*visited, strict=True))
    order = _worst_first(against)
    columns = {
        "reference": _named(a[order], legends.a.classes),
        "candidate": _named(b[order], legends.b.classes),
        "matched_class": _named(matched[b[order]], legends.a.classes),
        "disagreement": against[order],
    }
    ids = pd.Index(at[order]) if pair.ids is None else pair.ids.take(at[order])
    return pd.DataFrame(
        columns, index=ids if any(ids.names) or ids.nlevels > 1 else ids.rename("id")
    )


def _worst_first(against: Floats) -> Integers:
    """Sort with ties in row order. Two of NumPy's fast sorts beat its one stable sort."""
    order = np.argsort(-against)
    ranks = np.cumsum(np.diff(against[order], prepend=2) != 0)
    stable: Integers = np.sort(ranks * len(order) + order) % len(order)
    return stable


def _named(codes: Integers, classes: Sequence[Hashable]) -> pd.Categorical:
    shown = Labels("", codes, classes, complete=False).in_class_order()
    return pd.Categorical.from_codes(shown.codes, as_index(list(shown.classes)))
