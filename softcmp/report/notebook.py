"""A result as a few light tables, for a notebook."""

from typing import Any

from softcmp.report import sections
from softcmp.report.parts import present
from softcmp.report.templating import render
from softcmp.results.findings import Findings
from softcmp.results.matches import Matches
from softcmp.results.standings import Standings

_MOST_ROWS = 20


def display(result: Findings | Matches | Standings[Any]) -> str:
    """Write a fragment with no script and no picture, which the notebook styles."""
    if isinstance(result, Findings):
        parts = present(
            *sections.finding(result),
            sections.confusion(result, _MOST_ROWS),
            sections.measures(result, explained=False),
            *sections.extras(result, _MOST_ROWS),
            sections.notes(result),
        )
    elif isinstance(result, Matches):
        parts = [*sections.matching_lead(result), *sections.pairings(result, _MOST_ROWS)]
    else:
        parts = [*sections.board_lead(result), *sections.rankings(result, _MOST_ROWS, {})]
    return render("notebook.html", title=sections.title(result), parts=parts)
