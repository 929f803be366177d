"""Turn whatever holds a classification into `Labels` or `Memberships`."""

import os
from collections.abc import Iterable, Mapping, Set
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from softcmp.errors import SoftcmpError
from softcmp.inputs.encoding import encode, plausible
from softcmp.inputs.labelled_arrays import from_xarray, is_xarray
from softcmp.inputs.labels import Labels
from softcmp.inputs.memberships import Memberships, from_frame, from_matrix

Classification: TypeAlias = Labels | Memberships


def as_classification(data: Any, argument: str, *, surely_labels: bool = False) -> Classification:
    """Take one dimension or one column as labels, and several columns as memberships."""
    if isinstance(data, Labels | Memberships):
        return data
    data = as_array(data, argument)
    if data.ndim == 2 and data.shape[1] == 1:
        data = data.iloc[:, 0] if isinstance(data, pd.DataFrame) else as_dense(data)[:, 0]
    if data.ndim == 1:
        values, ids = (
            (_values(data), data.index) if isinstance(data, pd.Series) else (as_dense(data), None)
        )
        labels = encode(values, argument, ids)
        return labels if surely_labels or values.dtype.kind in "iu" else plausible(labels)
    if data.ndim != 2 or not data.shape[1]:
        raise SoftcmpError(
            f"{argument} has shape {data.shape}, but labels have shape (N,) and memberships "
            "(N, K). For a stack of class probabilities with the classes last, use "
            ".reshape(-1, K)."
        )
    if isinstance(data, pd.DataFrame):
        return from_frame(data, argument)
    return from_matrix(data, argument)


def as_array(data: Any, argument: str) -> Any:
    """Give data as a NumPy, pandas or CSR container, with no copy where it is one already."""
    if isinstance(data, np.ndarray):
        return np.asarray(data) if isinstance(data, np.matrix) else data
    if isinstance(data, pd.Series | pd.DataFrame | pd.Categorical):
        return data
    if isinstance(data, pd.Index | pd.api.extensions.ExtensionArray):
        column = data.to_flat_index() if isinstance(data, pd.Index) else data
        return _values(pd.Series(column, copy=False))
    if isinstance(data, str | bytes | os.PathLike):
        raise SoftcmpError(
            f"{argument} is the single value {data!r}, not one for each observation. To read a "
            "file, use softcmp.read_classification."
        )
    if is_xarray(data):
        return from_xarray(data, argument)
    if is_dask(data):
        return as_array(data.compute(), argument)
    if hasattr(data, "tocsr"):
        return data.tocsr() if data.ndim == 2 else data.toarray()
    if isinstance(data, Mapping):
        return pd.Series(data)
    if hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__"):
        return _from_arrow(data)
    if hasattr(data, "__array__"):
        return np.asarray(data)
    if isinstance(data, Set) or not isinstance(data, Iterable):
        raise SoftcmpError(
            f"{argument} is a {type(data).__name__}, but it needs a value or a row for each "
            "observation, in order: a list, an array, a Series or a frame."
        )
    return _from_list(data if isinstance(data, list) else list(data), argument)


def as_dense(data: Any) -> Any:
    """Fill in a sparse matrix, and leave any other container as it is."""
    return data.toarray() if hasattr(data, "toarray") else data


def is_dask(data: Any) -> bool:
    """Tell whether Dask holds the data, without importing it."""
    return hasattr(type(data), "__dask_graph__") and data.__dask_graph__() is not None


def _values(series: pd.Series) -> Any:
    if isinstance(series.dtype, pd.ArrowDtype):
        return _from_arrow(pa.array(series.array))
    plain = isinstance(series.dtype, np.dtype | pd.SparseDtype)
    return series.to_numpy() if plain else series.array


def _from_arrow(data: Any) -> Any:
    if hasattr(data, "columns"):
        return pa.table(data).to_pandas(integer_object_nulls=True)
    cells = pa.chunked_array(data if hasattr(data, "__arrow_c_stream__") else [pa.array(data)])
    if pa.types.is_string_view(cells.type):
        cells = pa.chunked_array([data.to_arrow()]) if hasattr(data, "to_arrow") else cells
    if pa.types.is_dictionary(cells.type):
        return cells.to_pandas().array
    return pd.arrays.ArrowExtensionArray(cells)


def _from_list(items: list[Any], argument: str) -> Any:
    if not (items and _are_rows(items)):
        # Objects, since NumPy would turn [1, "1"] into text and round huge integers.
        return np.fromiter(items, object, len(items))
    try:
        return np.array(items)
    except ValueError:
        raise SoftcmpError(
            f"The rows of {argument} differ in length. Give every row a membership for each "
            "class, with NaN throughout a missing row."
        ) from None


def _are_rows(items: list[Any]) -> bool:
    """Tell rows of memberships from labels: tuples are labels unless they hold fractions."""
    if not isinstance(items[0], tuple):
        return isinstance(items[0], list | np.ndarray | pd.Series) and np.ndim(items[0]) > 0
    return all(
        isinstance(row, tuple) and all(isinstance(value, Real | None) for value in row)
        for row in items
    ) and any(isinstance(value, float | np.floating) for row in items for value in row)
