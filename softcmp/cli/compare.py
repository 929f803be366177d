"""``softcmp compare``."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import softcmp as sc
from softcmp.cli import options
from softcmp.cli.messages import say
from softcmp.cli.options import Given

if TYPE_CHECKING:
    import pandas as pd

_OF_ROWS = ("weights", "counts", "unassigned", "align", "row_sums", "by", "groups", "disagreements")


@click.command(no_args_is_help=True)
@click.argument("files", nargs=-1, metavar="REFERENCE CANDIDATE...")
@options.output_options
@options.picture_options
@click.option(
    "--disagreements", metavar="FILE", help="Also list the observations, worst first, as CSV."
)
@options.ranking_options
@click.option("--by", metavar="COLUMN", help="Also compare within each region, year or batch.")
@click.option(
    "--n-pairs",
    type=int,
    metavar="N",
    help="Estimate ndc, aci and Campello's indices from N pairs.",
)
@click.option("--table", metavar="FILE", help="A ready-made confusion matrix, in place of files.")
@click.option(
    "--reference-in",
    type=click.Choice(["rows", "columns"]),
    help="Where --table has the reference's classes.",
)
@options.input_options
@options.two_side_options
def compare(files: tuple[str, ...], **given: Any) -> None:
    """Compare classifications with a reference.

    Each file holds labels or memberships, as text, a workbook, Parquet, Feather or .npy; - is
    standard input. Rows are joined by id where both files have ids. Every label column is a
    classification of its own, and several are ranked.

    \b
    Examples:
      softcmp compare species.csv memberships.csv --html report.html
      softcmp compare survey.xlsx run1.csv run2.csv --measures ari,nmi -o scores.csv
      softcmp compare survey.csv fcm.csv --bootstrap 999 --groups site
      softcmp compare plots.csv --reference-column field --candidate-column map --weights area
      softcmp compare --table matrix.csv --reference-in columns
    """  # noqa: D301
    _check_usage(files, given)
    from softcmp.cli.output import Output
    from softcmp.cli.ranking import ranking_keywords, write_board

    output = Output.chosen(given, files or [given["table"]])
    keywords = ranking_keywords(given) | {"n_pairs": given["n_pairs"]}
    board = _compare_files(files, given, keywords) if files else _compare_table(given, keywords)
    if given["disagreements"]:
        Output(given["disagreements"], "csv").csv(_disagreements(board))
    write_board(board, output, given)


def _check_usage(files: Sequence[str], given: Given) -> None:
    if bool(files) == bool(given["table"]):
        raise click.UsageError("Give either the files to compare or --table.")
    if bool(given["table"]) != bool(given["reference_in"]):
        raise click.UsageError(
            "--table and --reference-in go together: fields differ on whether the reference "
            "is in a table's rows or its columns."
        )
    if given["table"]:
        source = click.get_current_context().get_parameter_source
        for name in given:
            of_rows = name in _OF_ROWS
            of_a_side = name.startswith(options.SIDES) and name != "reference_in"
            if (of_rows or of_a_side) and source(name) is click.core.ParameterSource.COMMANDLINE:
                raise click.UsageError(f"--{name.replace('_', '-')} does not apply to --table.")


def _compare_files(
    files: Sequence[str], given: Given, keywords: dict[str, Any]
) -> "sc.Leaderboard":
    from softcmp.cli.loading import load

    references, candidates, rules = load(files, given)
    return sc.compare_many(references, candidates, **keywords, **rules)


def _compare_table(given: Given, keywords: dict[str, Any]) -> "sc.Leaderboard":
    from softcmp.files.tables import read_confusion_matrix
    from softcmp.measures.request import Request
    from softcmp.resampling.annotate import counted_rows, with_uncertainty

    table, how = read_confusion_matrix(given["table"], options.read_options(given))
    say(how)
    found = sc.compare_table(
        table, reference_in=given["reference_in"], measures=keywords["measures"]
    )
    if given["bootstrap"] or given["permutations"]:
        resamples = given["bootstrap"], given["permutations"]
        found = with_uncertainty(
            found, counted_rows(found.tally), Request.of(None, keywords), *resamples
        )
    return sc.Leaderboard({found.names: found}, keywords["rank_by"])


def _disagreements(board: "sc.Leaderboard") -> "pd.DataFrame":
    import pandas as pd

    from softcmp.inputs.names import is_default
    from softcmp.inputs.pair import Pair
    from softcmp.matching.observations import disagreeing

    frames = []
    for each in board.comparisons.values():
        pair = each.tally.source
        assert isinstance(pair, Pair)
        frame = disagreeing(pair, each.tally)
        if pair.ids is None or is_default(pair.ids):
            frame.index = pd.Index(frame.index.to_numpy() + 1, name="row")
        if len(board.comparisons) > 1:
            frame.insert(0, "comparison", f"{each.names[1]} against {each.names[0]}")
        frames.append(frame)
    return pd.concat(frames)
