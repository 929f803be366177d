"""Add intervals and chance levels to results."""

from dataclasses import replace
from typing import Any, TypeVar

import pandas as pd

from softcmp.errors import SoftcmpError
from softcmp.inputs.labels import Labels
from softcmp.inputs.pair import Pair
from softcmp.inputs.weights import Weights
from softcmp.measures.request import Request
from softcmp.resampling.intervals import intervals
from softcmp.resampling.permutations import chance_levels
from softcmp.resampling.plan import NOT_A_SUM, Plan
from softcmp.results.findings import Findings
from softcmp.results.standings import Standings
from softcmp.tally.tally import Tally

Result = TypeVar("Result", bound=Findings)


def with_uncertainty(
    findings: Result, pair: Pair, request: Request, bootstrap: int | None, permutations: int | None
) -> Result:
    """Resample the measures that a comparison holds, and note those that cannot be."""
    if bootstrap is None and permutations is None:
        return findings
    keys = [key for key, value in findings.values.items() if value == value]
    plan = Plan.of_pairs([pair], replace(request, keys=tuple(keys), named=frozenset(keys)))
    if skipped := [key for key in keys if key not in {m.key for m in plan.measures}]:
        note = f"Not resampled ({', '.join(skipped)}): {NOT_A_SUM}."
        findings = replace(findings, notes=(*findings.notes, note))
    if findings.by:
        findings = replace(
            findings, notes=(*findings.notes, "Only the pooled result is resampled.")
        )
    if not plan.measures:
        return findings
    return replace(
        findings,
        intervals=None if bootstrap is None else intervals(plan, bootstrap),
        chance=None if permutations is None else chance_levels(plan, permutations),
    )


def counted_rows(tally: Tally) -> Pair:
    """Write a table of counts as a counted row for each cell, so that it can be resampled."""
    if tally.fractional:
        raise SoftcmpError(
            "A table with fractional cells cannot be resampled, since its observations are "
            "unknown. Give a table of counts, or the memberships."
        )
    table, legends = tally.table, tally.legends
    a = Labels("reference", table.rows, legends.a.classes, complete=True, declared=True)
    b = Labels("candidate", table.columns, legends.b.classes, complete=True, declared=True)
    return Pair(a, b, counts=Weights("counts", table.cells))


def gaps_to_best(board: Standings[Any], request: Request, n_resamples: int) -> pd.DataFrame | None:
    """Give paired intervals for each reference's best candidate less each other candidate."""
    request = replace(request, keys=(board.rank_by,))
    best_of, gaps = board.best_candidate, {}
    for (reference, candidate), entry in board.comparisons.items():
        best = best_of[reference]
        if (
            best != candidate
            and entry.intervals is not None
            and board.rank_by in entry.intervals.index
        ):
            plan = Plan.of_pairs([board[reference, best].tally.source, entry.tally.source], request)
            if plan.measures:
                gaps[reference, candidate] = intervals(plan, n_resamples).iloc[0]
    return pd.DataFrame(gaps).T.rename_axis(["reference", "candidate"]) if gaps else None
