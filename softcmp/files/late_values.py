"""Look past a file's head for columns whose values start further down."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from softcmp.files.cells import as_text
from softcmp.files.source import Request, Row, Source

_TOP = 13  # rows that may be titles or the header
_SAMPLE = 256


def with_late_values(source: Source, width: int, missing: tuple[str, ...]) -> list[Row]:
    """Give the head, followed by the first rows with values in the columns that have none in it."""
    head, blank = source.head, {"", "nan", "NaN", *missing}
    if source.complete:
        return head
    body = [row for row in head[_TOP:] if len(row) >= width]
    empty = [k for k in range(width) if all(row[k] in blank for row in body)]
    if len(empty) < width:  # a column with no name either is only padding
        empty = [k for k in empty if any(any(row[k : k + 1]) for row in head[:_TOP])]
    if not empty:
        return head
    later: list[Row] = []
    seen = len(head) if source.ends else 1  # a source of typed columns starts from its top
    for batch in source.read(Request(len(head) - 1, width)):
        columns = [column[seen:] for column in batch.columns]
        seen = max(seen - len(batch.columns[0]), 0)
        firsts = {
            k: np.flatnonzero(pc.invert(pc.is_in(as_text(columns[k]), pa.array(blank))))[:_SAMPLE]
            for k in empty
        }
        rows = np.unique(np.concatenate(list(firsts.values())))[: len(head)]
        later += map(list, zip(*(as_text(c.take(rows)).to_pylist() for c in columns), strict=True))
        empty = [k for k in empty if not len(firsts[k])]
        if not empty or len(later) >= len(head):
            break
    return head + later
