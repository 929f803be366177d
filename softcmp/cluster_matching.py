"""Which cluster is which class, and which observations go against that."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from softcmp.comparison import side_names
from softcmp.conversion import as_series
from softcmp.errors import SIDES, check_choice
from softcmp.inputs.classification import as_classification
from softcmp.inputs.labels import Labels
from softcmp.inputs.names import as_index
from softcmp.inputs.pair import InputOptions, as_pair
from softcmp.matching.objectives import OBJECTIVES
from softcmp.matching.observations import disagreeing, matched_classes
from softcmp.measures.request import as_text
from softcmp.passes import tally_inputs, warn_of_dropped
from softcmp.report.reported import Reported
from softcmp.results.matches import Matches
from softcmp.tally.counting import tally_pair
from softcmp.tally.legend import Legend, Legends


class Matching(Reported, Matches):
    """The result of `match_clusters`. Print it for a report.

    Attributes
    ----------
    bijective : Pairing
        The one-to-one matching with the highest sum of the objective. A pairing has ``pairs``,
        ``mean_precision``, ``mean_recall``, ``mean_f1`` and ``fit_score``.
    fixed_reference : Pairing
        Each reference class with its best cluster.
    fixed_candidate : Pairing
        Each cluster with its best class.
    jaccard : DataFrame
        The class-by-cluster Jaccard similarities.
    n, dropped : int
        The observations compared, and those left out.

    Examples
    --------
    >>> import softcmp as sc
    >>> sc.match_clusters(list("aabb"), [2, 2, 2, 1]).jaccard.round(2)
    candidate    1     2
    reference
    a          0.0  0.67
    b          0.5  0.25
    """


def match_clusters(
    reference: Any,
    candidate: Any,
    *,
    objective: str = "f1",
    scoring_matrix: Any = None,
    names: tuple[str, str] | None = None,
    **options: Unpack[InputOptions],
) -> Matching:
    """Match the reference's classes and the candidate's clusters in three ways.

    For a class and a cluster, precision is their cell of the confusion matrix over the cluster's
    total, recall is the cell over the class's total, and Jaccard is the cell over their union.

    Parameters
    ----------
    reference, candidate : labels or memberships
    objective : {"f1", "precision", "recall"}
        What the matchings maximise.
    scoring_matrix : DataFrame, optional
        The credit for each true class (rows) taken for each class (columns), as `hierarchy_scores`
        makes it. It gives each matching a ``fit_score``.
    names, **options
        As for `compare`. Observations of an ``unassigned`` class are left out before matching.

    Returns
    -------
    Matching

    Examples
    --------
    >>> import softcmp as sc
    >>> sc.match_clusters(list("aabb"), [2, 2, 2, 1]).bijective.pairs.round(2)
      reference  candidate  precision  recall    f1  jaccard
    0         a          2       0.67     1.0  0.80     0.67
    1         b          1       1.00     0.5  0.67     0.50
    """
    check_choice("objective", objective, OBJECTIVES)
    tally = tally_inputs(reference, candidate, (), side_names(names), options)
    matching = Matching.of(
        tally, side_names(names, reference, candidate), objective, scoring_matrix
    )
    given = {"objective": objective, "scoring_matrix": scoring_matrix, **options}
    return replace(matching, options=as_text(given))


def relabel(
    reference: Any, candidate: Any, *, objective: str = "f1", **options: Unpack[InputOptions]
) -> Any:
    """Give the candidate under the names, and in the order, of the classes it matches one to one.

    Parameters
    ----------
    reference, candidate : labels or memberships
    objective, **options
        As for `match_clusters`.

    Returns
    -------
    Series or DataFrame
        All the candidate's rows, in its own order and with its ids; a missing row of memberships
        holds 0s. A cluster ``x`` with no match comes last, as ``"unmatched x"``.

    Examples
    --------
    >>> import softcmp as sc
    >>> sc.relabel(["oak", "oak", "oak", "pine"], [7, 7, 8, 3]).tolist()
    ['oak', 'oak', 'unmatched 8', 'pine']
    """
    check_choice("objective", objective, OBJECTIVES)
    side = as_classification(candidate, SIDES[1])
    side = side.in_class_order() if isinstance(side, Labels) else side
    tally = tally_pair(as_pair(reference, side, **options)).in_class_order()
    matched = matched_classes(tally, Legends(tally.legends.a, Legend.of(side)), objective)
    classes = tally.legends.a.classes
    order = np.argsort(np.where(matched < 0, len(classes), matched), kind="stable").tolist()
    taken: set[Hashable] = set(classes)
    names = [
        classes[matched[k]] if matched[k] >= 0 else _new_name(side.classes[k], taken) for k in order
    ]
    if isinstance(side, Labels):
        return as_series(side.only(order).codes, names, side.ids).rename(
            getattr(candidate, "name", None)
        )
    values = side.read(slice(None))[:, order]
    values[np.isnan(values).any(axis=1)] = 0
    return pd.DataFrame(values, side.ids, as_index(names), copy=False)


def _new_name(cluster: Hashable, taken: set[Hashable]) -> str:
    name = f"unmatched {cluster}"
    while name in taken:
        name += "'"
    taken.add(name)
    return name


def disagreements(
    reference: Any, candidate: Any, *, objective: str = "f1", **options: Unpack[InputOptions]
) -> pd.DataFrame:
    """List the observations by how much of their membership goes against the matching.

    Parameters
    ----------
    reference, candidate : labels or memberships
    objective, **options
        As for `match_clusters`. Weights shape the matching, but not a row's own disagreement.

    Returns
    -------
    DataFrame
        A row for each compared observation, worst first, indexed by its id or its position from 0.
        ``reference`` and ``candidate`` are its largest classes, and ``matched_class`` is the class
        that this cluster matches one to one. ``disagreement`` is the share of its membership that
        the two sides do not have in common once matched.

    Examples
    --------
    >>> import softcmp as sc
    >>> sc.disagreements(["oak", "oak", "pine"], [[1, 0], [0.25, 0.75], [0, 1]])
       reference candidate matched_class  disagreement
    id
    1        oak         1          pine          0.75
    0        oak         0           oak          0.00
    2       pine         1          pine          0.00
    """
    check_choice("objective", objective, OBJECTIVES)
    pair = as_pair(reference, candidate, **options)
    tally = tally_pair(pair).in_class_order()
    warn_of_dropped(tally)
    return disagreeing(pair, tally, objective)
