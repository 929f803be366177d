"""The observations behind a result, which are the user's own arrays and so may have changed."""

import numpy as np

from softcmp.errors import SoftcmpError
from softcmp.inputs.labels import Labels
from softcmp.inputs.pair import Pair
from softcmp.tally.counting import tally_pair
from softcmp.tally.tally import Tally


class RowsGone(SoftcmpError):
    """A result no longer has, or never had, the observations that it was made from."""


def unchanged_rows(tally: Tally) -> Pair:
    """Give the compared inputs, once a new pass has shown that they still give the same table."""
    pair = tally.source
    if not isinstance(pair, Pair):
        raise RowsGone(
            "This result does not hold its observations: it came from a ready-made table, a "
            "stream or a saved copy. Compare the classifications in memory to see them."
        )
    if not _still_gives(pair, tally):
        raise RowsGone(
            "The inputs were changed after they were compared. Compare them again to see the "
            "observations."
        )
    return pair


def _still_gives(pair: Pair, tally: Tally) -> bool:
    for side in (pair.a, pair.b):
        # Codes can be the user's own integers, and the kernel trusts them to be in range.
        if isinstance(side, Labels) and (
            side.codes.min() < side.complete - 1 or side.codes.max() >= len(side.classes)
        ):
            return False
    try:
        again = tally_pair(pair, (), lambda block: block.hardened if tally.is_hardened else block)
    except SoftcmpError:
        return False
    again = again.in_class_order()
    if any(
        list(now.classes) != list(then.classes)
        for now, then in ((again.legends.a, tally.legends.a), (again.legends.b, tally.legends.b))
    ):
        return False
    now, then = again.table, tally.table
    return (
        np.array_equal(now.rows, then.rows)
        and np.array_equal(now.columns, then.columns)
        and np.allclose(now.cells, then.cells, rtol=1e-10, atol=0)
    )
