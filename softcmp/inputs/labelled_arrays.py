"""xarray's objects as rows: one dimension holds the classes, and the rest the observations."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from softcmp.errors import SoftcmpError, some
from softcmp.inputs.alignment import has_ids

CLASS_DIMENSIONS = ("class", "classes", "band", "category", "cluster", "component", "label")


def is_xarray(data: Any) -> bool:
    """Tell a DataArray or a Dataset, without importing xarray."""
    return hasattr(data, "dims") and hasattr(data, "coords")


def from_xarray(data: Any, argument: str) -> pd.Series | pd.DataFrame:
    """Give a row for each observation, with its coordinates for an id."""
    array, classes = _classes_last(data, argument)
    dimensions = array.dims if classes is None else array.dims[:-1]
    ids = array.get_index(dimensions[0])
    if len(dimensions) > 1:
        ids = pd.MultiIndex.from_product([array.get_index(name) for name in dimensions])
    if classes is None:
        return pd.Series(array.to_numpy().ravel(), ids, copy=False)
    return pd.DataFrame(array.to_numpy().reshape(len(ids), len(classes)), ids, classes, copy=False)


def as_dask_rows(
    inputs: Mapping[str, Any], names: Mapping[str, str], align: str
) -> tuple[dict[str, Any], dict[str, pd.Index]]:
    """Flatten the xarray inputs alike without computing them; also give their classes."""
    rows, named, first = dict(inputs), {}, None
    for key, data in inputs.items():
        if not is_xarray(data):
            continue
        array, classes = _classes_last(data, names[key])
        dimensions = array.dims if classes is None else array.dims[:-1]
        grid = {name: array.get_index(name) for name in dimensions}
        owner, shared = first = first or (names[key], grid)
        if grid.keys() != shared.keys() or not all(grid[d].equals(shared[d]) for d in grid):
            raise SoftcmpError(
                f"{owner} and {names[key]} differ in their dimensions or coordinates. Put them "
                "on one grid first, as with reindex_like."
            )
        if align != "position" and any(name in array.indexes for name in dimensions):
            _check_same_ids(names[key], grid, inputs, names)
        values = array.transpose(*shared, ...).data
        if array.chunks:  # whole lines of the grid, so that flattening keeps the order
            values = values.rechunk({0: "auto", **dict.fromkeys(range(1, values.ndim), -1)})
        rows[key] = values.reshape((-1,) if classes is None else (-1, len(classes)))
        if classes is not None:
            named[key] = classes
    return rows, named


def _check_same_ids(
    name: str,
    grid: Mapping[Hashable, pd.Index],
    inputs: Mapping[str, Any],
    names: Mapping[str, str],
) -> None:
    """Refuse frames whose ids may differ from coordinates, which flattening loses."""
    for key, other in inputs.items():
        if hasattr(other, "divisions"):  # a Dask frame, whose ids are not at hand
            same = False
        elif isinstance(other, pd.Series | pd.DataFrame) and has_ids(other.index):
            same = len(grid) == 1 and other.index.equals(*grid.values())
        else:
            continue
        if not same:
            raise SoftcmpError(
                f"{name} has coordinates and {names[key]} has an index, which Dask "
                "cannot join. Give "
                "both as xarray objects or both as frames; or, for rows in one order, "
                'align="position".'
            )


def _classes_last(data: Any, argument: str) -> tuple[Any, pd.Index | None]:
    """Give a DataArray and the classes along its last dimension, or None for labels."""
    if hasattr(data, "data_vars"):
        data = data[[name for name, each in data.items() if each.ndim]]  # not its CRS
        data = data.to_dataarray("class") if len(data) != 1 else next(iter(data.values()))
    found: list[Hashable] = [name for name in data.dims if str(name).lower() in CLASS_DIMENSIONS]
    single = [name for name in found if data.sizes[name] == 1]
    data, found = data.squeeze(single), [name for name in found if name not in single]
    if len(found) > 1 or len(found) == data.ndim:
        raise SoftcmpError(
            f"{argument} has the dimensions {some(data.dims)}, but needs some for the observations "
            f"and at most one for the classes, named one of: {', '.join(CLASS_DIMENSIONS)}."
        )
    if not found:
        return data, None
    return data.transpose(..., found[0]), data.get_index(found[0]).rename(None)
