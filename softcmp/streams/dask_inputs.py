"""Tally Dask's arrays and frames where their chunks are.

Rows are paired in the cheapest way that proves right: chunk by chunk as they stand, then after
cutting all inputs at the same rows, and last after Dask has shuffled equal ids together.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from softcmp.errors import SoftcmpError, check_choice
from softcmp.inputs.alignment import ALIGN
from softcmp.inputs.classification import as_array, is_dask
from softcmp.inputs.labelled_arrays import as_dask_rows
from softcmp.inputs.names import is_default
from softcmp.streams.cluster import as_tree
from softcmp.streams.parts import Job, OutOfStep, Part, Place, Sheet, counted_from

Inputs = Mapping[str, Any]  # "a", "b" and any of the extras


def tally_dask(
    job: Job, a: Any, b: Any, arguments: tuple[str, str], extras: Mapping[str, Any]
) -> Sheet:
    """Tally two classifications on the active scheduler. Some inputs may be in memory."""
    how = job.options.get("align", "auto")
    check_choice("align", how, ALIGN)
    names = {"a": arguments[0], "b": arguments[1], **{name: name for name in extras}}
    given, classes = as_dask_rows({"a": a, "b": b, **extras}, names, how)
    inputs = {key: x if is_dask(x) else as_array(x, names[key]) for key, x in given.items()}

    def tally(columns: Sequence[Sequence[Any]], starts: Any = None, join: bool = False) -> Sheet:
        from dask import delayed

        leaves = []
        for k, pieces in enumerate(zip(*columns, strict=True)):
            place = _in_chunk(k) if starts is None else counted_from(int(starts[k]))
            leaf = _Leaf(job, names, classes, place, join)
            leaves.append(delayed(leaf.tally)(*pieces))
        return job.finish(as_tree(job, leaves).compute())

    if how != "position" and (ranges := _by_id_range(list(inputs.values()))):
        with suppress(OutOfStep):
            return tally(ranges, join=True)
    pieces = [_pieces(x) for x in inputs.values()]
    lengths = [_known_lengths(x) for x in inputs.values()]
    if None in lengths and all(map(is_dask, inputs.values())) and len(set(map(len, pieces))) == 1:
        with suppress(OutOfStep):
            return tally(pieces)
    ends = _ends(pieces, lengths)
    if len({each[-1] for each in ends}) == 1:
        cuts = np.unique(np.concatenate(ends))
        cuts = cuts if len(cuts) > 1 else np.zeros(2, int)
        with suppress(OutOfStep):
            return tally([_recut(*each, cuts) for each in zip(pieces, ends, strict=True)], cuts)
    if how != "position" and _all_have_ids([each[0] for each in pieces], how):
        return tally(_shuffled(inputs, names), join=True)
    counts = ", ".join(f"{names[key]} has {e[-1]:,}" for key, e in zip(inputs, ends, strict=True))
    fault = f"number of rows ({counts})" if len({e[-1] for e in ends}) > 1 else "ids"
    raise SoftcmpError(
        f"The inputs differ in their {fault}, and not all have "
        'ids to join by. Give each a unique index (align="index" takes 0, 1, 2, ... for ids too), '
        'or give the same rows and align="position".'
    )


@dataclass(frozen=True, eq=False)
class _Leaf:
    """Tallies the pieces, one of each input, that should hold the same observations."""

    job: Job
    names: Mapping[str, str]
    classes: Mapping[str, pd.Index]  # of the inputs that were xarray's
    place: Place
    join: bool

    def tally(self, *pieces: Any) -> Sheet:
        job, unmatched = self.job, 0
        how = job.options.get("align", "auto")
        if not self.join:
            _check_step(pieces, how)
        elif how == "inner":
            pieces, unmatched = _shared(pieces)
        elif how == "auto":  # ids that happen to run 0, 1, 2, ... in this piece are still ids
            job = replace(job, options={**job.options, "align": "index"})
        inputs = dict(zip(self.names, pieces, strict=True))
        for key, classes in self.classes.items():
            inputs[key] = pd.DataFrame(inputs[key], columns=classes, copy=False)
        a, b = ({self.names[key]: inputs.pop(key)} for key in "ab")
        return job.tally(Part(a, b, inputs, self.place, unmatched))


def _check_step(pieces: Sequence[Any], how: str) -> None:
    indexes = [x.index for x in pieces if isinstance(x, pd.Series | pd.DataFrame)]
    ids = [index for index in indexes if how != "auto" or not is_default(index)]
    same = how == "position" or all(index.equals(ids[0]) for index in ids)
    if how == "auto" and 0 < len(ids) < len(indexes) and ids[0].dtype.kind in "iuf":
        same = same and ids[0].is_monotonic_increasing  # or they may be shuffled row numbers
    if not same or len({x.shape[0] for x in pieces}) > 1:
        raise OutOfStep


def _all_have_ids(first_pieces: Sequence[Any], how: str) -> bool:
    from dask import compute, delayed

    def has_ids(piece: Any) -> bool:
        indexed = isinstance(piece, pd.Series | pd.DataFrame)
        return indexed and (how != "auto" or not is_default(piece.index))

    return all(compute(*map(delayed(has_ids), first_pieces)))


def _shared(pieces: Sequence[Any]) -> tuple[tuple[Any, ...], int]:
    """Keep the ids that all pieces have, which may be none, and count the sides' other ids."""
    shared = reduce(pd.Index.intersection, (piece.index for piece in pieces))
    either = pieces[0].index.append(pieces[1].index).nunique()
    return tuple(piece[piece.index.isin(shared)] for piece in pieces), either - len(shared)


def _in_chunk(number: int) -> Place:
    return lambda row: f"row {row} of partition {number} (counting from 0)"


def _pieces(data: Any) -> list[Any]:
    """Give the chunks of rows, delayed. Data in memory is one piece."""
    if not is_dask(data):
        return [data]
    if hasattr(data, "divisions"):
        return list(data.to_delayed())
    return list(data.rechunk(dict.fromkeys(range(1, data.ndim), -1)).to_delayed().ravel())


def _known_lengths(data: Any) -> Sequence[int] | None:
    if not is_dask(data):
        return [data.shape[0]]
    return None if hasattr(data, "divisions") or np.isnan(data.shape[0]) else data.chunks[0]


def _ends(pieces: Sequence[Sequence[Any]], known: Sequence[Sequence[int] | None]) -> list[Any]:
    """Give the rows at which each input's pieces start and end, counting where that is unknown."""
    from dask import compute, delayed

    lengths = [
        [delayed(len)(piece) for piece in each] if n is None else n
        for each, n in zip(pieces, known, strict=True)
    ]
    return [np.cumsum([0, *each]) for each in compute(*lengths)]


def _recut(pieces: Sequence[Any], ends: Any, cuts: Any) -> list[Any]:
    """Cut one input at all inputs' ends, so that each new piece lies within an old one."""
    from dask import delayed

    cut = []
    for start, stop in pairwise(cuts):
        k = min(int(np.searchsorted(ends, start, side="right")), len(pieces)) - 1
        rows = slice(int(start - ends[k]), int(stop - ends[k]))
        if is_dask(pieces[k]):
            cut.append(delayed(_rows)(pieces[k], rows))
        else:
            cut.append(delayed(_rows(pieces[k], rows), traverse=False))
    return cut


def _rows(piece: Any, rows: slice) -> Any:
    if not isinstance(piece, pd.Series | pd.DataFrame):
        return piece[rows]
    # Partitions read from files each count from 0, which names no observation.
    return piece.iloc[rows].reset_index(drop=True) if is_default(piece.index) else piece.iloc[rows]


def _by_id_range(frames: Sequence[Any]) -> list[list[Any]] | None:
    """Cut frames that are sorted by id at the same ids."""
    if not all(getattr(frame, "known_divisions", False) for frame in frames):
        return None
    if len({frame.index.dtype for frame in frames}) > 1:
        return None
    if len({frame.divisions for frame in frames}) > 1:
        cuts = sorted({cut for frame in frames for cut in frame.divisions})
        cuts *= 1 + (len(cuts) == 1)
        frames = [frame.repartition(divisions=cuts, force=True) for frame in frames]
    return [_pieces(frame) for frame in frames]


def _shuffled(inputs: Inputs, names: Mapping[str, str]) -> list[list[Any]]:
    """Bring the rows of each id into the same partition of every frame."""
    from dask import dataframe

    frames = [x if is_dask(x) else dataframe.from_pandas(x, 1, sort=False) for x in inputs.values()]
    types = {names[key]: frame.index.dtype for key, frame in zip(inputs, frames, strict=True)}
    if len(set(types.values())) > 1:
        listed = ", ".join(f"{dtype} in {name}" for name, dtype in types.items())
        raise SoftcmpError(
            f"The rows must be joined by id, but the ids differ in type: {listed}. Give the "
            'indexes one type, or use align="position".'
        )
    n = max(frame.npartitions for frame in frames)
    # Task-based shuffles are repeatable, so a lost worker's partitions can be made again.
    return [
        _pieces(frame.shuffle(on_index=True, npartitions=n, shuffle_method="tasks"))
        for frame in frames
    ]
