"""Compare files of any size: tables, rasters, or points with rasters."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from softcmp.comparison import Comparison, evaluate, side_names
from softcmp.errors import SIDES, SoftcmpError, check_choice, some
from softcmp.files.formats import FilePath
from softcmp.files.options import ReadOptions, as_texts
from softcmp.inputs.alignment import ALIGN
from softcmp.inputs.pair import InputOptions
from softcmp.measures.request import Request, input_options
from softcmp.rasters.access import is_raster
from softcmp.rasters.hints import raster_hints
from softcmp.rasters.opening import open_scene, sample_at_points
from softcmp.rasters.scene import Scene
from softcmp.results.findings import needs_of
from softcmp.streams.parts import EXTRAS, Job, Part, needing_rows
from softcmp.streams.tables import TableFiles, Tables

Opened = Tables | Scene | Part


@dataclass(frozen=True)
class Files:
    """The files of a comparison, the reference's first, and what the user says about them."""

    paths: Sequence[str]
    options: Mapping[str, ReadOptions]  # by side
    extras: Mapping[str, str]  # weights, counts and groups: columns, or rasters beside rasters
    align: str = "auto"
    coordinates: Sequence[str] = ()
    points_crs: str | None = None

    def open(self, tell: Callable[[str], None]) -> Opened:
        """Look at the files; ``tell`` gets a line on how each is read."""
        check_choice("align", self.align, ALIGN)
        kinds = set(map(is_raster, self.paths))
        if len(kinds) == 1 and (self.coordinates or self.points_crs):
            raise SoftcmpError("coordinates= and points_crs= are for a table beside a raster.")
        if True in kinds and self.align in ("index", "inner"):
            raise SoftcmpError("align= is for tables. Pixels and points are paired by their place.")
        if kinds == {True}:
            return open_scene(self.paths, self.options, self.extras, tell)
        if kinds == {False}:
            files = TableFiles(self.paths, self.options, self.extras, self.align, Path.cwd())
            return Tables(files, tell)
        where = self.coordinates, self.points_crs
        return sample_at_points(self.paths, self.options, self.extras, *where, tell)


class Compared(NamedTuple):
    """Each reference against each candidate, on the observations that all candidates have."""

    comparisons: dict[tuple[str, str], Comparison]
    left_out: int


def compare_inputs(
    inputs: Opened, request: Request, options: InputOptions, scheduler: str | None = None
) -> Compared:
    """Compare opened files: whole if they are small or a measure needs that, else in blocks."""
    job = Job(needs_of(request), options, needing_rows(request))
    if not isinstance(inputs, Part) and scheduler is None:
        small = isinstance(inputs, Tables) and inputs.small
        if small or ((job.asked or request.everything) and inputs.fits):
            inputs = inputs.whole()
    sheet = job.whole(inputs) if isinstance(inputs, Part) else inputs.tally(job, scheduler)
    comparisons = {}
    for names, grouped in sheet.cells.items():
        found = evaluate(grouped, request, names, job.row_sums)
        hints = raster_hints(found.tally.legends) if isinstance(inputs, Scene) else []
        comparisons[names] = with_notes(found, (*sheet.notes, *hints))
    return Compared(comparisons, sheet.left_out)


def with_notes(comparison: Comparison, notes: Sequence[str]) -> Comparison:
    """Say first how the files were paired."""
    return replace(comparison, notes=(*notes, *comparison.notes))


def compare_files(
    reference: FilePath,
    candidate: FilePath,
    *,
    names: tuple[str, str] | None = None,
    measures: str | Iterable[str] | None = None,
    coordinates: tuple[str, str] | None = None,
    points_crs: str | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Comparison:
    r"""Compare two files of any size, in bounded memory.

    Parameters
    ----------
    reference, candidate : str or path-like
        Anything that `read_classification` reads, or a raster. Two rasters must share a grid. A
        table beside a raster holds points.
    names, measures, unassigned, align, row_sums, average_method, t_norm, n_pairs, rng
        As for `compare`.
    weights, counts, by : str or path-like, optional
        A column of either table, or a raster on the grid of the other two.
    column, classes, kind, id_column, header, sheet, missing, letter_case, encoding, ...
        As for `read_classification`, for both files. With ``reference_`` or ``candidate_`` before
        it, each is for that file alone. For a raster, ``classes`` names its bands in order, and
        ``column`` picks a band of labels.
    coordinates : (str, str), optional
        The points' columns of x and y, if they have no usual name.
    points_crs : str, optional
        The points' CRS. By default it is the raster's, or WGS 84 for columns named as longitude
        and latitude.
    scheduler : str, optional
        The address of a dask.distributed scheduler, whose workers read the files.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import pathlib, tempfile, softcmp as sc
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     survey, model = pathlib.Path(folder, "survey.csv"), pathlib.Path(folder, "model.csv")
    ...     _ = survey.write_text("plot,type\na,oak\nb,oak\nc,pine")
    ...     _ = model.write_text("plot,oak,pine\nc,0.1,0.9\nb,0.8,0.2\na,1,0")
    ...     round(sc.compare_files(survey, model)["agreement"], 2)
    0.9
    """
    given = {name: value for name, value in options.items() if value is not None}
    extras = {name: given.pop(name) for name in EXTRAS if name in given}
    for name, value in {"reference": reference, "candidate": candidate, **extras}.items():
        if not isinstance(value, str | os.PathLike):
            raise SoftcmpError(
                f"{name} is a {type(value).__name__}, but compare_files takes the name of a file "
                "or of a column. For data in memory, use compare."
            )
    keys = [field.name for field in fields(ReadOptions) if not field.name.endswith("_columns")]
    shared = {key: given.pop(key) for key in keys if key in given}
    own = {s: {k: given.pop(f"{s}_{k}") for k in keys if f"{s}_{k}" in given} for s in SIDES}
    request = Request.of(measures, given | extras)
    extras = {name: os.fspath(value) for name, value in extras.items()}
    shared["number_columns"] = tuple(column for name, column in extras.items() if name != "by")
    shared["text_columns"] = as_texts(extras.get("by"))
    inputs = Files(
        [os.fspath(reference), os.fspath(candidate)],
        {side: ReadOptions.of(**shared | own[side]) for side in SIDES},
        extras,
        given.get("align", "auto"),
        as_texts(coordinates),
        points_crs,
    ).open(logging.getLogger("softcmp").info)
    found = compare_inputs(inputs, request, input_options(given), scheduler).comparisons
    for side, held in zip(SIDES, map(dict.fromkeys, zip(*found, strict=True)), strict=True):
        if len(held) > 1:
            raise SoftcmpError(
                f"The {side} has {len(held)} columns of labels: {some(held, 20)}. Choose one with "
                f"{side}_column=."
            )
    (comparison,) = found.values()
    if names is not None:
        comparison = _renamed(comparison, side_names(names))
    return comparison


def _renamed(comparison: Any, names: tuple[str, str]) -> Any:
    hardened = comparison.after_hardening
    return replace(
        comparison,
        names=names,
        after_hardening=hardened and _renamed(hardened, names),
        by={group: _renamed(each, names) for group, each in comparison.by.items()},
    )
