"""The tables of the pages and of the notebook's display."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from softcmp.errors import SIDES
from softcmp.measures.record import Measure
from softcmp.measures.registry import MEASURES
from softcmp.report.layout import number, visible
from softcmp.report.parts import Cell, Column, Listing, amounts, names, numbers
from softcmp.report.words import headline
from softcmp.results.findings import Findings
from softcmp.results.matches import Pairing
from softcmp.results.order import cell_format, cut_note, display_order, largest_of
from softcmp.results.standings import Standings


def measures(findings: Findings, explained: bool = True) -> Listing:
    """List the measures, with any intervals, chance levels and hardened values."""
    hardened, chance = findings.after_hardening, findings.chance
    keys = [key for key in MEASURES if key in findings or (hardened and key in hardened)]
    records = [MEASURES[key] for key in keys]
    columns = [
        names("Measure", map(_titled, records)),
        numbers("Soft" if hardened else "Value", map(findings.values.get, keys)),
    ]
    if findings.intervals is not None:
        columns.append(_intervals([(findings, key) for key in keys]))
    if findings.standard_errors:
        columns.append(numbers("Sampling error", map(findings.standard_errors.get, keys)))
    if chance is not None:
        columns.append(numbers("Chance", map(chance["chance"].get, keys)))
        columns.append(numbers("p", map(chance["p_value"].get, keys), "{:.2g}".format))
    if hardened:
        columns.append(numbers("Hardened", map(hardened.values.get, keys)))
    if explained:
        ranges = (m.range.replace("-", "−").replace(" ", "\N{NO-BREAK SPACE}") for m in records)
        meanings = (
            f"{m.meaning} ({span}; {m.direction} is better.)"
            for m, span in zip(records, ranges, strict=True)
        )
        columns.append(names("What it means", meanings, "prose"))
    return Listing(columns, sortable=False)


def confusion(findings: Findings, most: int) -> tuple[Listing, str]:
    """Give the largest part of the confusion matrix, and a note on the rest."""
    table, legends = findings.tally.table, findings.tally.legends
    rows, columns = display_order(findings)
    rows, columns = largest_of(rows, table, most), largest_of(columns, table.T, most)
    write = f"{{:{cell_format(table)}}}".format
    cells = (
        numbers(visible(legends.b.classes[k]), column, write)
        for k, column in zip(columns, table.part(rows, columns).T, strict=True)
    )
    first = names(findings.names[0], (legends.a.classes[k] for k in rows))
    return Listing([first, *cells], sortable=False), cut_note(table, rows, columns)


def counterparts(frame: pd.DataFrame, own: str, other: str, most: int) -> Listing:
    """Describe one side's classes."""
    frame = frame[frame["size"] > 0]
    shown = _largest(frame, frame["size"], most)
    columns = [
        names(own, shown.index),
        amounts("Size", shown["size"]),
        numbers("Purity", shown["purity"]),
        numbers("Entropy", shown["entropy"]),
        names(f"Main {other}", shown["best"]),
        names(f"Second {other}", shown["second"]),
        numbers("Its share", (share or None for share in shown["second_share"])),
    ]
    return Listing(columns, more=len(frame) - len(shown))


def accuracy(frame: pd.DataFrame, most: int) -> Listing:
    """Give each class's accuracy by name."""
    shown = _largest(frame, frame[["reference_share", "candidate_share"]].max(axis=1), most)
    heads = {
        "reference_share": "Reference share",
        "candidate_share": "Candidate share",
        "users_accuracy": "User's accuracy",
        "producers_accuracy": "Producer's accuracy",
    }
    columns = [numbers(head, shown[key]) for key, head in heads.items()]
    return Listing([names("Class", shown.index), *columns], more=len(frame) - len(shown))


def fuzziness(findings: Findings) -> Listing:
    """Judge each soft side alone."""
    sides, judged = (
        dict(zip(SIDES, findings.names, strict=True)),
        findings.diagnostics,
    )
    columns = [
        names("Side", (sides[role] for role in judged)),
        numbers("Partition coefficient", (d.partition_coefficient for d in judged.values())),
        numbers("Partition entropy", (d.partition_entropy for d in judged.values())),
        amounts("Ties", (d.ties for d in judged.values())),
        amounts("Classes that never win", (len(d.never_win) for d in judged.values())),
    ]
    return Listing(columns, sortable=False)


def groups(findings: Findings, most: int) -> Listing:
    """Give each group's main measures."""
    shown = dict(list(findings.by.items())[:most])
    columns = [names("Group", shown), *_scores(list(shown.values()), headline([findings]))]
    return Listing(columns, more=len(findings.by) - len(shown))


def observations(worst: pd.DataFrame, sides: tuple[str, str]) -> Listing:
    """List rows of `disagreeing`."""
    matched = worst["matched_class"].astype(object)
    return Listing(
        [
            names(", ".join(str(name or "id") for name in worst.index.names), worst.index),
            names(sides[0], worst["reference"]),
            names(sides[1], worst["candidate"]),
            names("Which matches", matched.where(matched.notna(), "(no class)")),
            numbers("Disagreement", worst["disagreement"]),
        ]
    )


def pairs(pairing: Pairing, sides: tuple[str, str], most: int) -> Listing:
    """List a matching's pairs."""
    shown = pairing.pairs.head(most)
    columns = [names(sides[0], shown["reference"]), names(sides[1], shown["candidate"])]
    columns += [
        numbers(key.title(), shown[key]) for key in ("precision", "recall", "f1", "jaccard")
    ]
    return Listing(columns, more=len(pairing.pairs) - len(shown))


def ranking(
    board: Standings[Any],
    reference: Hashable,
    most: int,
    anchors: Mapping[tuple[Hashable, Hashable], str],
) -> Listing:
    """Rank the candidates against one reference, with links to those that have an anchor."""
    ranks = board.ranks[reference].sort_values(kind="stable").head(most)
    entries = [board[reference, name] for name in ranks.index]
    links = [Cell(visible(name), link=anchors.get((reference, name))) for name in ranks.index]
    n, first, *rest = _scores(entries, headline(entries, board.rank_by))
    columns = [amounts("Rank", ranks.to_numpy(object, na_value=None))]
    columns += [Column("Candidate", links, "name"), first]
    if any(entry.intervals is not None for entry in entries):
        columns.append(_intervals([(entry, board.rank_by) for entry in entries]))
    if any(entry.after_hardening for entry in entries):
        hardened = ((e.after_hardening or e).values.get(board.rank_by) for e in entries)
        columns.append(numbers(f"hardened {board.rank_by}", hardened))
    return Listing([*columns, *rest, n], more=len(board.ranks) - len(ranks))


def _titled(measure: Measure) -> str:
    """Give a measure's title, and its key where that cannot be guessed."""
    plain = measure.title.lower().replace(" ", "_").replace("-", "_") == measure.key
    return measure.title if plain else f"{measure.title} ({measure.key})"


def _scores(entries: Sequence[Findings], keys: Sequence[str]) -> list[Column]:
    values = (numbers(key, [entry.values.get(key) for entry in entries]) for key in keys)
    return [amounts("n", (entry.n for entry in entries)), *values]


def _intervals(wanted: Sequence[tuple[Findings, str]]) -> Column:
    def cell(findings: Findings, key: str) -> Cell:
        if findings.intervals is None or key not in findings.intervals.index:
            return Cell("")
        low, high = findings.intervals.loc[key, ["low", "high"]]
        if np.isnan(low):
            return Cell("n/a")
        return Cell(f"{number(low)} to {number(high)}".replace("-", "−"), float(low))

    return Column("Interval", [cell(*each) for each in wanted], "number")


def _largest(frame: pd.DataFrame, sizes: pd.Series, most: int) -> pd.DataFrame:
    return frame.iloc[np.sort(np.argsort(-sizes.to_numpy(), kind="stable")[:most])]
