"""Notice a last row that sums up the others."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from softcmp.errors import SoftcmpError
from softcmp.files.blocks import Block

_SUMMARY = re.compile(r"((grand|column) )?(total|sum|mean|average)s?:?", re.IGNORECASE)


def refusing_footer(blocks: Iterable[Block], file: str) -> Iterator[Block]:
    """Pass on a file's blocks, and refuse it if its last row is a total or a mean."""
    ids: list[str] = []
    rows, sums, last = 0, np.zeros(1), None
    for block in blocks:
        ids = [*ids, *map(str, block.index[-4:])][-4:]
        if block.memberships is not None:
            values = block.memberships.to_numpy()
            rows, sums, last = rows + len(values), sums + values.sum(axis=0), values[-1]
        yield block
    if len(ids) < 3:
        return
    # In any language, a footer breaks the pattern of the ids and repeats the columns' figures.
    *above, shape = (re.sub(r"\d+", "0", each) for each in ids)
    figures = False
    if last is not None and rows > 10 and len(set(above)) == 1 and "0" not in shape != above[0]:
        totals = sums - last
        figures = any(
            np.allclose(last, each, rtol=0, atol=0.005 * each.sum())
            for each in (totals, totals / (rows - 1))
        )
    if figures or _SUMMARY.fullmatch(ids[-1]):
        raise SoftcmpError(
            f"The last row of {file}, {ids[-1]!r}, looks like a total or mean of the others. "
            "Delete it or, if it is an observation, move it up."
        )
