"""Ready-made confusion matrices."""

from typing import Any

import numpy as np
import pandas as pd

from softcmp.errors import SoftcmpError, quoted, some
from softcmp.inputs.classification import as_array

_TOTALS = {"all", "sum", "total", "totals", "grand total"}


def as_table(data: Any, argument: str = "table") -> pd.DataFrame:
    """Check a confusion matrix, and remove a last row or column of totals that is named as such."""
    data = as_array([list(row) for row in data] if _is_tuples(data) else data, argument)
    if data.ndim != 2:
        raise SoftcmpError(
            f"{argument} has shape {data.shape}, but a confusion matrix has two dimensions. Make "
            "one from two classifications with get_conf_mat."
        )
    table = pd.DataFrame(data.toarray() if hasattr(data, "toarray") else data)
    try:
        values = table.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        raise SoftcmpError(
            f"{argument} holds values that are not numbers. Class names belong in the frame's "
            "index and columns."
        ) from None
    for names in table.axes:
        if names.has_duplicates:
            raise SoftcmpError(
                f"{argument} names a class more than once ({some(names[names.duplicated()])}). "
                "Give each its own name, or add them together."
            )
    if len(wrong := np.argwhere(~(np.isfinite(values) & (values >= 0)))):
        row, column = wrong[0]
        raise SoftcmpError(
            f"{argument} has {values[row, column]:g} in row {quoted(table.index[row])}, column "
            f"{quoted(table.columns[column])}. Cells must be finite and not negative; use 0 for an "
            "empty one."
        )
    if not values.any():
        raise SoftcmpError(f"{argument} holds no observations. At least one cell must exceed 0.")
    table = pd.DataFrame(values, table.index, table.columns, copy=False)
    return _without_totals(_without_totals(table).T).T


def _is_tuples(data: Any) -> bool:
    return isinstance(data, list | tuple) and all(isinstance(row, tuple) for row in data)


def _without_totals(table: pd.DataFrame) -> pd.DataFrame:
    values = table.to_numpy()
    named = str(table.index[-1]).casefold() in _TOTALS
    return table.iloc[:-1] if named and np.allclose(values[-1], values[:-1].sum(axis=0)) else table
