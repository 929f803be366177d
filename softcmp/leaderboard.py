"""Many classifications at once: each checked and encoded once, and all on the same observations."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from itertools import product
from typing import Any, Unpack

import numpy as np
import pandas as pd

from softcmp.comparison import Comparison, compare_pair, side_names
from softcmp.errors import SoftcmpError, warn
from softcmp.inputs.classification import Classification, as_classification
from softcmp.inputs.names import as_index
from softcmp.inputs.pair import as_groups, as_pairs
from softcmp.measures.registry import find_measure
from softcmp.measures.request import Options, Request, input_options
from softcmp.passes import warn_of_dropped
from softcmp.progress import track
from softcmp.report.reported import Reported
from softcmp.resampling.annotate import gaps_to_best, with_uncertainty
from softcmp.results.standings import Standings
from softcmp.tally.counting import tally_pair


class Leaderboard(Reported, Standings[Comparison]):
    """The result of `compare_many`. ``board[reference, candidate]`` is one `Comparison`.

    Attributes
    ----------
    scores, ranks : DataFrame
        The ranking measure, and its dense rank within each reference, for each candidate.
    best : name
        The candidate with the best score against any reference.
    best_candidate, best_reference : Series
        The best candidate for each reference, and the best reference for each candidate.
    gaps : DataFrame or None
        With ``bootstrap``: the best candidate's score less each other's, with a paired interval.
    left_out : int
        The observations left out for every candidate because some candidate lacks them.

    Examples
    --------
    >>> import softcmp as sc
    >>> board = sc.compare_many({"type": list("aabb")}, {"x": [1, 2, 2, 2], "y": [1, 1, 2, 2]})
    >>> board.best, board["type", "x"]["purity"]
    ('y', 0.75)
    """


def compare_many(
    references: Any,
    candidates: Mapping[Any, Any],
    *,
    rank_by: str = "ari",
    measures: str | Iterable[str] | None = None,
    by: Any = None,
    bootstrap: int | None = None,
    permutations: int | None = None,
    groups: Any = None,
    **options: Unpack[Options],
) -> Leaderboard:
    """Compare every candidate with every reference, and rank the candidates.

    An observation that any candidate lacks is left out for all, so that none gains by leaving
    hard ones blank.

    Parameters
    ----------
    references : mapping of name to classification, or one classification
    candidates : mapping of name to classification
        For a frame with a column of labels for each, pass ``dict(frame)``.
    rank_by : str
        The measure to rank by, in its own direction.
    bootstrap, permutations : int, optional
        Give each comparison ``intervals`` or ``chance`` from this many resamples, as `bootstrap`
        and `permutation_test` do. A bootstrap also gives the board its ``gaps``.
    groups : labels, optional
        The sites or regions that those two resample whole.
    measures, by, **options
        As for `compare`. An ``unassigned`` label must occur in at least one reference.

    Returns
    -------
    Leaderboard

    Examples
    --------
    >>> import softcmp as sc
    >>> runs = {"k=2": [1, 1, 1, 1, 2, 2], "k=3": [1, 1, 2, 2, 3, 3]}
    >>> sc.compare_many(list("aabbcc"), runs, measures=["ari"]).to_frame().round(2)
       reference candidate  rank  n  dropped   ari
    0  reference       k=3     1  6        0  1.00
    1  reference       k=2     2  6        0  0.44
    """
    rank_by = find_measure(rank_by).key
    request = Request.of(measures, options).including(rank_by)
    if not isinstance(references, Mapping):
        references = {side_names(None, references)[0]: references}
    first, second = _encoded(references, "references"), _encoded(candidates, "candidates")
    if groups is not None and bootstrap is None and permutations is None:
        raise SoftcmpError(
            "groups= is for resampling: add bootstrap=999 or permutations=999. For a comparison "
            "within each group, use by=."
        )
    labelled = as_groups(by, "by"), as_groups(groups, "groups")
    pairs = [
        pair for row in as_pairs(first, second, *labelled, **input_options(options)) for pair in row
    ]
    comparisons = {}
    for names, pair in track(
        zip(product(references, candidates), pairs, strict=True), "Comparing", len(pairs)
    ):
        compared = compare_pair(pair, request, side_names(names))
        comparisons[names] = with_uncertainty(compared, pair, request, bootstrap, permutations)
    board = Leaderboard(comparisons, rank_by, pairs[0].left_out if len(second) > 1 else 0)
    return replace(board, gaps=gaps_to_best(board, request, bootstrap)) if bootstrap else board


def compare_pairwise(
    runs: Mapping[Any, Any], *, measure: str = "frobenius_ari", **options: Unpack[Options]
) -> pd.DataFrame:
    """Compare every run with every other, on the observations that all of them have.

    Parameters
    ----------
    runs : mapping of name to classification
    measure : str
        The default is 1 for identical runs, soft or hard, and is the ARI on labels.
    **options
        As for `compare`.

    Returns
    -------
    DataFrame
        The measure, with the row's run as the reference.

    Examples
    --------
    >>> import softcmp as sc
    >>> sc.compare_pairwise({"x": [1, 1, 2, 2], "y": [2, 2, 1, 1], "z": [1, 2, 1, 2]})
         x    y    z
    x  1.0  1.0 -0.5
    y  1.0  1.0 -0.5
    z -0.5 -0.5  1.0
    """
    chosen = find_measure(measure)
    request, sides = Request.of([chosen.key], options), _encoded(runs, "runs")
    pairs = as_pairs(sides, sides, None, None, **input_options(options))
    # Leaving out only the row's unassigned labels makes any measure one-sided.
    mirrored = chosen.symmetric and options.get("unassigned") is None
    cells = [(i, j) for i, j in product(range(len(sides)), repeat=2) if i <= j or not mirrored]
    values = np.empty((len(sides), len(sides)))
    notes: dict[str, None] = {}
    worst = None
    for i, j in track(cells, "Comparing", len(cells)):
        tally = tally_pair(pairs[i][j], request.needs)
        found, said, _ = request.evaluate(tally)
        values[i, j] = values[(j, i) if mirrored else (i, j)] = found[chosen.key]
        notes |= dict.fromkeys(said)
        worst = max(worst or tally, tally, key=lambda each: each.dropped)
    warn_of_dropped(worst or tally)
    for note in notes:
        warn(note)
    frame = pd.DataFrame(values, as_index(runs), as_index(runs))
    frame.attrs["measure"] = chosen.key
    return frame


def _encoded(named: Mapping[Hashable, Any], argument: str) -> list[Classification]:
    if not isinstance(named, Mapping) or not named:
        came = "empty" if isinstance(named, Mapping) else f"a {type(named).__name__}"
        raise SoftcmpError(
            f"{argument} is {came}, but needs a name for each classification, as in "
            '{"k-means": labels, "fcm": memberships}. For a frame of labels, pass dict(frame).'
        )
    return [as_classification(data, str(name)) for name, data in named.items()]
