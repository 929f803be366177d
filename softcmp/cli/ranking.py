"""What the commands that give a leaderboard share."""

from dataclasses import replace
from typing import Any

import click

from softcmp.cli.messages import as_options, say
from softcmp.cli.options import Given
from softcmp.cli.output import Output, write_pictures
from softcmp.leaderboard import Leaderboard
from softcmp.measures.registry import find_measure
from softcmp.measures.request import Request

#: With more comparisons than this, the text gives only the best one in full.
_MOST_REPORTS = 4


def ranking_keywords(given: Given) -> dict[str, Any]:
    """Give the options as keywords of `compare_many`, refusing a bad key before files are read."""
    measures = list(given["measures"]) or None
    keys = Request.of(measures, {}).keys
    rank_by = given["rank_by"] or ("ari" if "ari" in keys else keys[0])
    keywords = {key: given[key] for key in ("bootstrap", "permutations", "rng")}
    return keywords | {"measures": measures, "rank_by": find_measure(rank_by).key}


def write_board(board: Leaderboard, output: Output, given: Given) -> None:
    """Write the comparisons, with their ranking if there are several."""
    board = replace(board, comparisons={k: _with_options(c) for k, c in board.comparisons.items()})
    comparisons = list(board.comparisons.values())
    several = len(comparisons) > 1
    write_pictures(board if several else comparisons[0], given)
    if output.format == "json":
        output.json(board.to_dict() if several else {"comparisons": [comparisons[0].to_dict()]})
    elif output.format == "csv":
        for note in dict.fromkeys(note for each in comparisons for note in each.notes):
            say(f"Note: {note}")
        frame = board.to_frame(sort=False)
        output.csv(frame if len(board.scores) > 1 else frame.drop(columns="rank"))
    else:
        if len(comparisons) > _MOST_REPORTS:
            best = board.best
            comparisons = [] if best is None else [board[board.best_reference[best], best]]
        output.text("\n\n\n".join(map(str, [board, *comparisons] if several else comparisons)))


def _with_options(comparison: Any) -> Any:
    command = click.get_current_context().command
    return replace(
        comparison,
        notes=tuple(as_options(note, command) for note in comparison.notes),
        by={name: _with_options(part) for name, part in comparison.by.items()},
    )
