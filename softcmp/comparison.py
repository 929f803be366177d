"""Everything about one pair of classifications at once."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Unpack

import pandas as pd

from softcmp.errors import SIDES, SoftcmpError, check_choice, some
from softcmp.inputs.pair import Pair, as_groups, as_pair
from softcmp.inputs.tables import as_table
from softcmp.measures.request import Options, Request, input_options
from softcmp.passes import tally_if_dask
from softcmp.report.reported import Reported
from softcmp.results.findings import Findings, needs_of
from softcmp.streams.groups import Grouped
from softcmp.tally.tally import Tally


class Comparison(Reported, Findings):
    """The result of `compare`. Print it for a report, or index it by a measure's key.

    Attributes
    ----------
    names : tuple of str
        The reference's and the candidate's names.
    n, dropped : int
        The observations compared, and those left out.
    metrics : Series
        The measures, by key.
    confusion : DataFrame
        AᵀB, with the reference's classes in rows.
    hardened : Comparison
        The same after hardening both sides.
    classes, clusters : DataFrame
        Each one's size, purity, entropy (bits), and best and second counterpart with their shares.
    accuracy : DataFrame or None
        Each class's user's and producer's accuracy, where the measures by name are given.
    diagnostics : dict
        For a soft "reference" or "candidate": its fuzziness, ties and duplicate clusters.
    standard_errors : dict
        Of the measures that ``n_pairs`` estimated.
    by : dict
        A comparison for each group of ``by``.
    notes : tuple of str
        What was left out or undefined and why, and any warnings.

    Examples
    --------
    >>> import softcmp as sc
    >>> c = sc.compare(["oak", "oak", "pine", "pine"], [[1, 0], [0.8, 0.2], [0.4, 0.6], [0, 1]])
    >>> round(c["purity"], 2), c.hardened["purity"]
    (0.85, 1.0)
    """


def compare(
    reference: Any,
    candidate: Any,
    *,
    names: tuple[str, str] | None = None,
    measures: str | Iterable[str] | None = None,
    by: Any = None,
    **options: Unpack[Options],
) -> Comparison:
    """Compare two classifications of the same observations, in one pass.

    Parameters
    ----------
    reference, candidate : labels or memberships
        Labels are any sequence of N class names. Memberships are an N×K array, frame or sparse
        matrix. An observation that is missing on either side is left out and counted. Dask's
        arrays and frames are compared where their chunks are, on the active scheduler.
    names : (str, str), optional
        What to call the two sides. By default, a Series gives its own name.
    measures : list of str or "all", optional
        The keys of the measures. By default, all that one cheap pass gives and that fit the input.
    by : labels, optional
        A region, year or batch for each observation. Each gets its own comparison in ``.by``.
    weights : array or Series, optional
        Relative weights, such as areas. Scaling them changes no measure.
    counts : array or Series, optional
        How many observations each row stands for: the same as repeating it.
    unassigned : label or list of labels, optional
        Reference labels that mean "no class". Those observations are left out.
    align : {"auto", "index", "inner", "position"}
        "auto" joins equal sets of unique ids, pairs by position where a side has no ids, and
        refuses anything unclear. "index" always joins, and "inner" keeps only the shared ids.
    row_sums : {"check", "normalize", "keep"}
        "check" wants every row to sum to within 5% of the same one of 1, 100, 255, 1000 or 10000,
        and scales it to 1. "normalize" scales any row. "keep" uses the rows as they stand.
    average_method : {"arithmetic", "geometric", "min", "max"}
        How ``nmi`` and ``ami`` average the two entropies.
    t_norm : {"min", "product"}
        The fuzzy "and" of Campello's indices.
    n_pairs : int, optional
        Estimate the measures that visit every pair from about this many pairs.
    rng : int or numpy.random.Generator, default 0
        The seed for ``n_pairs``, and for the ``ami`` of soft or weighted input.

    Returns
    -------
    Comparison

    Raises
    ------
    SoftcmpError
        For input that has no trustworthy answer. The message gives the cause and the remedy.

    Examples
    --------
    >>> import softcmp as sc
    >>> c = sc.compare(list("aaabbbccc"), [1, 1, 2, 2, 2, 2, 3, 3, 3], names=("survey", "model"))
    >>> round(c["ari"], 3)
    0.643
    >>> c.confusion
    model     1    2    3
    survey
    a       2.0  1.0  0.0
    b       0.0  3.0  0.0
    c       0.0  0.0  3.0
    """
    request = Request.of(measures, options)
    arguments = side_names(names)
    names, rules = side_names(names, reference, candidate), input_options(options)
    needs = needs_of(request)
    if grouped := tally_if_dask(reference, candidate, needs, arguments, rules, request, by=by):
        return evaluate(grouped, request, names, rules.get("row_sums", "check"))
    pair = as_pair(reference, candidate, arguments, as_groups(by, "by"), **rules)
    return compare_pair(pair, request, names)


def compare_table(
    table: Any,
    *,
    reference_in: str,
    names: tuple[str, str] | None = None,
    measures: str | Iterable[str] | None = None,
    average_method: str = "arithmetic",
) -> Comparison:
    """Compare two classifications from their ready-made confusion matrix.

    Whole cells are taken as counts of observations. Fractional cells do not determine the measures
    on pairs, which are then left out.

    Parameters
    ----------
    table : DataFrame or 2-D array
        A last row or column of totals named "Total", "Sum" or "All" is ignored.
    reference_in : {"rows", "columns"}
        Where the reference's classes are. There is no default, since fields differ.
    names, measures, average_method
        As for `compare`. By default the names of a frame's axes are used.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import softcmp as sc
    >>> sc.compare_table([[45, 5], [15, 35]], reference_in="rows")["purity"]
    0.8
    """
    check_choice("reference_in", reference_in, ("rows", "columns"))
    request = Request.of(measures, {"average_method": average_method})
    table = as_table(table) if reference_in == "rows" else as_table(table).T
    return Comparison.of(Tally.of_table(table), request, side_names(names, *table.axes))


def side_names(names: Any, reference: Any = None, candidate: Any = None) -> tuple[str, str]:
    """Give the user's names for the two sides, or else the inputs' own, or else their roles."""
    if names is None:
        own = [
            side.name if isinstance(side, pd.Series | pd.Index) else None
            for side in (reference, candidate)
        ]
        names = [
            name if isinstance(name, str) and name else role
            for name, role in zip(own, SIDES, strict=True)
        ]
        return SIDES if names[0] == names[1] else (names[0], names[1])
    if not isinstance(names, tuple | list) or len(names) != 2:
        raise SoftcmpError(f"names got {names!r}. Give two: the reference's and the candidate's.")
    return str(names[0]), str(names[1])


def compare_pair(pair: Pair, request: Request, names: tuple[str, str]) -> Comparison:
    """Compare aligned inputs, group by group if they have groups."""
    return evaluate(Grouped.of(pair, needs_of(request)), request, names, pair.row_sums)


def evaluate(
    grouped: Grouped, request: Request, names: tuple[str, str], row_sums: str
) -> Comparison:
    """Check and evaluate the tallies of all the rows, however they were gathered."""
    pooled = Comparison.of(grouped.whole.checked(row_sums), request, names)
    if not grouped.groups and not grouped.ungrouped:
        return pooled

    # Whether class names can be trusted is settled once, by all the observations.
    by_name = {m.key for m in request.measures if m.by_name}
    keys = tuple(key for key in request.keys if key in pooled or key not in by_name)
    each = replace(request, keys=keys, named=request.named | by_name)
    parts = grouped.groups
    by = {name: Comparison.of(t, each, names) for name, t in parts.items() if t.table.total}
    notes = list(pooled.notes)
    if grouped.ungrouped:
        notes.append(
            f"{grouped.ungrouped:,} observations have no group; they count only in the pooled "
            "result."
        )
    if empty := [name for name in parts if name not in by]:
        notes.append(f"Nothing is left to compare in the groups {some(empty)}.")
    return replace(pooled, by=by, notes=tuple(notes))
