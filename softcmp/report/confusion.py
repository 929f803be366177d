"""The confusion matrix as text: its largest classes that fit, under their whole names."""

import textwrap

import numpy as np
from rich.cells import cell_len

from softcmp.arrays import Integers
from softcmp.matching.objectives import matched_order
from softcmp.measures.assignment import too_large_to_match
from softcmp.report.layout import WIDTH, columns, paragraph, shorten, visible
from softcmp.results.findings import Findings
from softcmp.tally.table import Table

_MOST_ROWS = 20
_NARROWEST_NAMES = 22


def confusion_lines(findings: Findings) -> list[str]:
    """Lay out the matrix. Long row names wrap, and long column names move to a key below."""
    table, legends = findings.tally.table, findings.tally.legends
    rows, order = display_order(findings)
    rows = rows[np.isin(rows, _largest(table)[:_MOST_ROWS])]
    names = [visible(legends.a.classes[k]) for k in rows]
    room = WIDTH - 2 - min(max(map(cell_len, names)), _NARROWEST_NAMES)

    largest, style = _largest(table.T)[: WIDTH // 4], _style(table)
    cells = [[format(value, style) for value in column] for column in table.part(rows, largest).T]
    heads = [visible(legends.b.classes[k]) for k in largest]
    keyed = sum(cell_len(head) + 2 for head in heads) > room and max(map(cell_len, heads)) > 8
    widths = np.cumsum(
        [
            2 + max(4 if keyed else cell_len(head), *map(len, column))
            for head, column in zip(heads, cells, strict=True)
        ]
    )
    fitting = largest[widths <= room].tolist()
    shown = [fitting.index(k) for k in order[np.isin(order, fitting)]]
    marks = [f"[{n}]" if keyed else heads[at] for n, at in enumerate(shown, 1)]

    body = [["", *marks]]
    for row, name in enumerate(names):
        first, *rest = _wrapped(name, WIDTH - 2 - int(widths[len(shown) - 1]))
        body.append([first, *(cells[at][row] for at in shown)])
        body += [[line] + [""] * len(shown) for line in rest]
    lines = columns(body, "<" + ">" * len(shown))
    if keyed:
        lines += [
            shorten(f"  {mark} {heads[at]}", WIDTH) for mark, at in zip(marks, shown, strict=True)
        ]
    if (len(rows), len(shown)) != table.occupied:
        share = table.part(rows, np.array(fitting)).sum() / table.total
        lines += paragraph(
            f"Showing {len(rows)} of {table.occupied[0]:,} rows and {len(shown)} of "
            f"{table.occupied[1]:,} columns: the largest, which hold {share:.0%} of the total.",
            "  ",
        )
    return lines


def display_order(findings: Findings) -> tuple[Integers, Integers]:
    """Order the occupied classes so that namesakes, or else matches, meet on the diagonal."""
    table = findings.tally.table
    if findings.accuracy is not None:
        occupied, in_union = np.flatnonzero(table.column_sums), findings.tally.legends.in_union[1]
        return np.flatnonzero(table.row_sums), occupied[np.argsort(in_union.to[occupied])]
    return (
        (_largest(table), _largest(table.T)) if too_large_to_match(table) else matched_order(table)
    )


def _largest(table: Table) -> Integers:
    return np.argsort(-table.row_sums, kind="stable")[: table.occupied[0]]


def _style(table: Table) -> str:
    largest = table.cells.max()
    if not 1e-2 <= largest < 1e10:
        return ".3g"
    if largest >= 1000 or (table.cells == np.rint(table.cells)).all():
        return ".0f"
    return ".1f" if largest >= 10 else ".3f"


def _wrapped(name: str, width: int) -> list[str]:
    return textwrap.wrap(name, width, subsequent_indent="  ", max_lines=4, placeholder="..") or [
        name
    ]
