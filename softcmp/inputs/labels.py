"""Hard classifications, held as one integer code for each observation."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from softcmp.arrays import VECTOR_BLOCK, Integers, in_threads, row_blocks
from softcmp.errors import SoftcmpError, some
from softcmp.inputs.names import as_index, match_names, natural_order

#: Fractional numbers pass as class names (1.1, 1.2, 2.1) only if they are this few, and repeat.
MOST_FRACTIONAL_CLASSES = 20


@dataclass(eq=False)
class Labels:
    """Observation i is in ``classes[codes[i]]``, or is missing where its code is -1.

    Declared classes (a Categorical's) keep their order, and their place when empty. Others are
    in no set order and may include names that never occur: `in_class_order` settles both.
    """

    argument: str
    codes: Integers
    classes: Sequence[Hashable]
    complete: bool
    declared: bool = False
    ids: pd.Index | None = None

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Integers) -> "Labels":
        """Select observations by position."""
        ids = None if self.ids is None else self.ids.take(rows)
        return replace(self, codes=self.codes.take(rows), ids=ids)

    def sizes(self) -> Integers:
        """Count the observations in each class."""
        return np.bincount(self.codes.astype(np.intp) + 1, minlength=len(self.classes) + 1)[1:]

    def only(self, kept: Sequence[int]) -> "Labels":
        """Keep the classes at these positions, in this order; the rest become missing."""
        recode = np.full(len(self.classes) + 1, -1, np.min_scalar_type(-len(kept) - 1))
        recode[np.asarray(kept, np.intp)] = np.arange(len(kept))
        codes = recode.take(self.codes)
        classes = [self.classes[k] for k in kept]
        return replace(self, codes=codes, classes=classes, complete=_complete(codes))

    def in_class_order(self) -> "Labels":
        """Give the same labels with their classes as users see them."""
        return self if self.declared else self.only(shown_classes(self.classes, self.sizes()))

    def without(self, names: Sequence[Hashable]) -> tuple["Labels", frozenset[Hashable]]:
        """Turn the named classes into missing labels; also give the names that don't occur."""
        occurring = np.flatnonzero((self.sizes() > 0) | self.declared)
        found = match_names(as_index(names), as_index(self.classes[k] for k in occurring.tolist()))
        absent = frozenset(name for name, at in zip(names, found, strict=True) if at < 0)
        return self.only(np.delete(occurring, found[found >= 0]).tolist()), absent


def shown_classes(classes: Sequence[Hashable], sizes: Any) -> list[int]:
    """Give the positions of the classes that occur, in natural order."""
    occurring: list[int] = np.flatnonzero(sizes).tolist()
    return [occurring[k] for k in natural_order([classes[k] for k in occurring])]


def encode(values: Any, argument: str, ids: pd.Index | None = None) -> Labels:
    """Encode a one-dimensional NumPy or pandas array."""
    if isinstance(values, pd.Categorical):
        classes = values.categories.tolist()
        return Labels(argument, values.codes, classes, _complete(values.codes), True, ids)
    if isinstance(values, np.ma.MaskedArray):
        present = ~np.ma.getmaskarray(values)
        labels = encode(values.data[present], argument, ids)
        codes = np.full(len(values), -1)
        codes[present] = labels.codes
        return replace(labels, codes=codes, complete=_complete(codes))
    if len(values) and values.dtype.kind in "iuf" and (coded := _by_value(_numbers(values))):
        return Labels(argument, *coded, ids=ids)
    try:
        codes, classes = _by_hash(values)
    except (TypeError, pa.ArrowNotImplementedError) as error:
        raise SoftcmpError(
            f"{argument} holds values that cannot be class names ({error}). Give one label for "
            "each observation, or memberships as a 2-D array or frame."
        ) from None
    labels = Labels(argument, codes, classes, _complete(codes), ids=ids)
    if _all_numbers(classes):
        return _as_whole_numbers(labels)
    return labels


def _complete(codes: Integers) -> bool:
    return bool(codes.min(initial=0) >= 0)


def _numbers(values: Any) -> Any:
    """Give nullable and Arrow numbers as a NumPy array, with NaN where missing."""
    if isinstance(values, np.ndarray):
        return values
    if values.isna().any():
        return values.to_numpy(np.float64, na_value=np.nan)
    return values.to_numpy(values.dtype.numpy_dtype)


def _by_value(values: Any) -> tuple[Integers, range, bool] | None:
    """Code whole numbers in a narrow range by their values, which needs no hashing."""
    blocks = row_blocks(len(values))
    floats = values.dtype.kind == "f"
    # The table gets a row for every number in the range, so it must stay small beside N.
    widest = math.isqrt(max(len(values), 1024))
    if not floats:
        # Read as unsigned, a negative number is huge: so one reduction checks both ends.
        unsigned = values.view(values.dtype.str.replace("i", "u"))
        high = int(max(in_threads(lambda rows: np.maximum.reduce(unsigned[rows]), blocks)))
        if high <= widest and high < 2 ** (8 * values.itemsize - 1):
            return values, range(high + 1), True
    ends = in_threads(lambda r: (np.fmin.reduce(values[r]), np.fmax.reduce(values[r])), blocks)
    known = [end.item() for pair in ends for end in pair if end == end] or [0]
    low, high = min(known), max(known)
    if not -(2**24) < low <= high < 2**24 or high - low > widest:
        return None
    low, high = int(low), int(high)
    codes: Any = np.empty(len(values), np.int32 if high - low > 30_000 else np.int16)

    def fill(rows: slice) -> bool:
        block = np.fmax(values[rows], np.float64(low - 1)) if floats else values[rows]  # NaN
        whole = block.astype(np.int32)
        np.subtract(whole, low, out=codes[rows], casting="unsafe")
        return not floats or bool((whole == block).all())

    if not all(list(in_threads(fill, blocks))):
        return None
    return codes, range(low, high + 1), _complete(codes)


def _by_hash(values: Any) -> tuple[Integers, list[Hashable]]:
    if isinstance(values, np.ndarray) and values.dtype.kind in "US" and values.itemsize:
        # Fixed-width text is hashed where it lies, without a Python string for each row.
        data = pa.py_buffer(np.ascontiguousarray(values).view(np.uint8))
        cells = pa.Array.from_buffers(pa.binary(values.itemsize), len(values), [None, data])
        codes, distinct = _arrow_codes(pa.chunked_array([cells]))
        return codes, np.frombuffer(b"".join(distinct), values.dtype).tolist()
    if isinstance(values, pd.arrays.ArrowExtensionArray) and values.dtype.kind in "OU":
        return _arrow_codes(pa.chunked_array(values.__arrow_array__()))
    if isinstance(values, np.ndarray) and values.dtype.kind == "T":
        values = values.astype(object)
    elif isinstance(values, np.ndarray) and values.dtype.kind in "mM":
        values = pd.Series(values).array
    elif isinstance(values, np.ndarray) and values.dtype == object and len(values) > 10_000:
        # A long column mostly repeats a few objects, and addresses hash far faster than text.
        addresses = np.frombuffer(values.tobytes(), np.intp)
        if len(pd.unique(addresses[:: len(values) // 1000])) < 500:
            same, distinct = _arrow_codes(pa.chunked_array([addresses]))
            example = np.empty(len(distinct), np.intp)
            example[same] = np.arange(len(same))
            codes, found = pd.factorize(values[example])
            return codes.astype(np.int32).take(same), found.tolist()
    codes, found = pd.factorize(values)
    return codes, found.tolist()


def _arrow_codes(cells: pa.ChunkedArray) -> tuple[Integers, list[Any]]:
    def encoded(rows: slice) -> Any:
        return cells[rows].combine_chunks().dictionary_encode()

    parts = list(in_threads(encoded, row_blocks(len(cells), VECTOR_BLOCK)))
    whole = pa.chunked_array(parts).unify_dictionaries().combine_chunks()
    codes = whole.indices.fill_null(-1) if whole.null_count else whole.indices
    return codes.to_numpy(), whole.dictionary.to_pylist()


def _as_whole_numbers(labels: Labels) -> Labels:
    """Read 1.0 as the class 1."""
    names: Sequence[Any] = labels.classes
    known = [k for k, name in enumerate(names) if name == name]  # Arrow tells NaN from null
    if len(known) < len(names):
        return _as_whole_numbers(labels.only(known))
    floats = np.array([name for name in names if isinstance(name, float | np.floating)])
    if np.isinf(floats).any():
        raise SoftcmpError(
            f"{labels.argument} has an infinite label. Use NaN or None for a missing one."
        )
    whole = len(floats) and (floats == np.rint(floats)).all()
    return replace(labels, classes=[int(name) for name in names]) if whole else labels


def plausible(labels: Labels) -> Labels:
    """Refuse probabilities, measurements and rows of memberships in place of labels."""
    names: Sequence[Any] = labels.classes
    if labels.declared or isinstance(names, range) or not names:
        return labels
    if isinstance(names[0], tuple) and any(_are_shares(name) for name in names):
        raise SoftcmpError(
            f"{labels.argument} holds tuples of fractions ({some(names, 2)}), which look like "
            "memberships, not labels. Give them as the rows of a 2-D array or frame."
        )
    if not _all_numbers(names) or all(name % 1 == 0 for name in names):
        return labels
    if min(names) >= 0 and max(names) <= 1:
        raise SoftcmpError(
            f"{labels.argument} looks like a vector of probabilities ({some(names, 3)}), not "
            "labels. Give a column for each class: for two classes, np.column_stack([1 - p, p])."
        )
    if len(names) > min(MOST_FRACTIONAL_CLASSES, (len(labels) + 1) / 2):
        raise SoftcmpError(
            f"{labels.argument} looks like measurements, not labels: it has {len(names):,} "
            f"different numbers ({some(names, 3)}). If they do name classes, pass them as text "
            "or as a pandas Categorical."
        )
    return labels


def _all_numbers(names: Iterable[Any]) -> bool:
    return all(isinstance(name, int | float | np.number) for name in names)


def _are_shares(name: Any) -> bool:
    return isinstance(name, tuple) and _all_numbers(name) and any(0 < part < 1 for part in name)
