"""Let files of the same observations settle what each leaves open by itself."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from softcmp.files.reading import ClassificationFile, Reading
from softcmp.inputs.names import is_default, numeric_values


def settle(files: Sequence[ClassificationFile], length: Callable[[Reading], int]) -> list[Reading]:
    """Choose the readings under which the files have one length.

    That decides whether a first row is a header, and whether blank rows are observations. If no
    one length does, each file is read as it would be alone. `length` counts a reading's rows.
    """
    if not any(file.even for file in files):
        likeliest = [file.reading() for file in files]
        if len(set(map(length, likeliest))) == 1:
            return likeliest
    found = _of_one_length(files, [list(_readings(file)) for file in files], length)
    if not found and not any(file.even for file in files):
        found = _of_one_length(files, [_with_either_end(file.reading()) for file in files], length)
    return found or [file.reading() for file in files]


def _of_one_length(
    files: Sequence[ClassificationFile],
    readings: Sequence[Sequence[Reading]],
    length: Callable[[Reading], int],
) -> list[Reading] | None:
    choices: list[dict[int, list[Reading]]] = [{} for _ in files]
    for possible, by_length in zip(readings, choices, strict=True):
        for reading in possible:
            by_length.setdefault(length(reading), []).append(reading)
    shared = [n for n in choices[0] if all(n in by_length for by_length in choices)]
    # A file that is sure of its first row vouches for the length of the others.
    sure = [file for file in files if len(file.readings) == 1]
    sure += [file for file in files if not file.even and file.readings[0].grid.header]
    if len(shared) > 1 and sure:
        shared = [n for n in shared if n == length(sure[0].reading())]
    if len(shared) == 1:
        found = [by_length[shared[0]] for by_length in choices]
        if all(len({each.grid.header for each in alike}) == 1 for alike in found):
            return [alike[0] for alike in found]
    return None


def _with_either_end(reading: Reading) -> list[Reading]:
    return [reading, reading.with_blank_end()] if len(reading.grid.columns) == 1 else [reading]


def _readings(file: ClassificationFile) -> Iterator[Reading]:
    for reading in file.readings:
        yield reading
        if reading.layout.ids is None:
            yield replace(reading, keep_blank=False)


def ids_to_align(
    readings: Sequence[Reading], ids: Sequence[pd.Index], align: str
) -> list[pd.Index]:
    """Drop mere row numbers, unless another file has numbers for ids that they could match."""
    if align != "auto" or len(set(map(len, ids))) > 1:
        return list(ids)
    # What is left of row names after filtering is no reason to doubt a file that has none.
    ids = [
        i if i.name or is_default(i) or not i.is_monotonic_increasing else i.rename("id")
        for i in ids
    ]
    numbered = list(map(_are_row_numbers, readings, ids))
    real = [index for index, mere in zip(ids, numbered, strict=True) if not mere]
    if any(numbered) and any(pd.notna(numeric_values(index[:100])).any() for index in real):
        # Other numbered files follow a numbered reference, whether they count from 0 or from 1.
        return [
            ids[0] if mere and numbered[0] else i for i, mere in zip(ids, numbered, strict=True)
        ]
    return [pd.RangeIndex(len(i)) if mere else i for i, mere in zip(ids, numbered, strict=True)]


def _are_row_numbers(reading: Reading, index: pd.Index) -> bool:
    """Tell whether a file's ids are only the row numbers that R and pandas write."""
    ids = reading.layout.ids
    if ids is None or reading.layout.more_ids or not ids.unnamed or not ids.counts_rows:
        return False
    wide = reading.layout.kind in ("labels", "memberships")
    return wide and index.dtype.kind == "i" and bool((np.diff(index) == 1).all())
