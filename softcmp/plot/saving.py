"""A result's main picture, and pictures as files."""

from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from softcmp.errors import SoftcmpError
from softcmp.files.writing import FilePath, atomic_output
from softcmp.plot.heatmaps import confusion, jaccard, pairwise
from softcmp.plot.rankings import is_sweep, leaderboard, sweep
from softcmp.plot.sheet import check_kind, figure_of, off_screen
from softcmp.results.findings import Findings
from softcmp.results.matches import Matches
from softcmp.results.standings import Standings

#: Each format's metadata, with no date, so that the same picture gives the same bytes.
FORMATS: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
_MOST_SIDE_BY_SIDE = 12


def save(result: Any, path: FilePath) -> None:
    """Write a picture as PNG (300 dpi), SVG or PDF, by the suffix. It needs no display.

    Parameters
    ----------
    result : Comparison, Matching, Leaderboard, pairwise DataFrame, or Axes
        A result gives its main picture: `confusion`, `jaccard`, `sweep` or `leaderboard`, or
        `pairwise`. The axes that any of these functions return give their whole figure.
    path : str or Path

    Examples
    --------
    >>> import tempfile, softcmp as sc
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sc.plot.save(sc.compare(list("aabb"), [1, 1, 2, 2]), f"{folder}/confusion.svg")
    """
    kind = picture_format(path)
    with atomic_output(path) as temporary:
        axes = result.flat[0] if isinstance(result, np.ndarray) and result.size else result
        with off_screen():
            figure = figure_of(axes if isinstance(axes, Axes) else main_picture(result))
        write(figure, temporary, kind)


def picture_format(path: FilePath) -> str:
    """Read the format from a file's name, which a caller can do before any work."""
    if (kind := Path(path).suffix[1:].lower()) not in FORMATS:
        raise SoftcmpError(f"The picture {path} must end in .png, .svg or .pdf.")
    return kind


def main_picture(result: Any) -> Any:
    """Draw the one picture that best sums up a result."""
    if isinstance(result, pd.DataFrame):
        return pairwise(result)
    check_kind("save", result, (Findings, Matches, Standings))
    if isinstance(result, Standings):
        return sweep(result) if is_sweep(result) else leaderboard(result)
    if isinstance(result, Matches):
        return jaccard(result)
    return confusion(result, with_hardened=result.tally.table.occupied[1] <= _MOST_SIDE_BY_SIDE)


def write(figure: Figure, target: Path | IO[bytes], kind: str, dpi: int = 300) -> None:
    """Write a figure; a PDF gets the TrueType fonts that journals ask for."""
    with rc_context({"pdf.fonttype": 42, "svg.hashsalt": "softcmp"}):
        figure.savefig(target, format=kind, dpi=dpi, metadata=FORMATS[kind])
