"""``softcmp compare``."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

import softcmp as sc
from softcmp.cli import options
from softcmp.cli.messages import say
from softcmp.cli.options import Given
from softcmp.errors import SIDES, SoftcmpError

if TYPE_CHECKING:
    import pandas as pd

    from softcmp.file_comparison import Opened
    from softcmp.rasters.scene import Scene

_OF_ROWS = (
    *("weights", "counts", "unassigned", "align", "row_sums", "by", "groups", "disagreements"),
    *("coordinates", "points_crs", "scheduler"),
)


@click.command(no_args_is_help=True)
@click.argument("files", nargs=-1, metavar="REFERENCE CANDIDATE...")
@options.output_options
@options.picture_options
@click.option(
    "--disagreements",
    metavar="FILE",
    help="Also list the observations, worst first, as CSV; for rasters, map them as a GeoTIFF.",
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
@options.list_option(
    "--coordinates", metavar="X,Y", help="The columns that place points on a raster."
)
@click.option("--points-crs", metavar="CRS", help="That of the points, such as EPSG:4326.")
@click.option(
    "--scheduler", metavar="ADDRESS", help="Have a Dask cluster read and compare the files."
)
@options.two_side_options
def compare(files: tuple[str, ...], **given: Any) -> None:
    """Compare classifications with a reference.

    Each file holds labels or memberships, as text, a workbook, Parquet, Feather or .npy; - is
    standard input. Rows are joined by id where both files have ids. Every label column is a
    classification of its own, and several are ranked.

    A raster is a class map or a band for each class. It is compared with another on its grid, or
    with a table of points; beside rasters, --weights and --by name rasters too.

    \b
    Examples:
      softcmp compare species.csv memberships.csv --html report.html
      softcmp compare survey.xlsx run1.csv run2.csv --measures ari,nmi -o scores.csv
      softcmp compare survey.csv fcm.csv --bootstrap 999 --groups site
      softcmp compare plots.csv --reference-column field --candidate-column map --weights area
      softcmp compare landcover.tif probabilities.tif --disagreements where.tif
      softcmp compare --table matrix.csv --reference-in columns
    """  # noqa: D301
    _check_usage(files, given)
    from softcmp.cli.output import Output
    from softcmp.cli.ranking import ranking_keywords, write_board
    from softcmp.rasters.access import is_raster

    layers = [given[key] for key in ("weights", "counts", "by", "groups") if given[key]]
    output = Output.chosen(given, [*files, *filter(is_raster, layers)] or [given["table"]])
    keywords = ranking_keywords(given) | {"n_pairs": given["n_pairs"]}
    board = _compare_files(files, given, keywords) if files else _compare_table(given, keywords)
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
            of_a_side = name.startswith(SIDES) and name != "reference_in"
            if (of_rows or of_a_side) and source(name) is click.core.ParameterSource.COMMANDLINE:
                raise click.UsageError(f"--{name.replace('_', '-')} does not apply to --table.")


def _compare_files(
    files: Sequence[str], given: Given, keywords: dict[str, Any]
) -> "sc.Leaderboard":
    from softcmp.cli.loading import open_files
    from softcmp.cli.output import Output
    from softcmp.rasters.scene import Scene

    opened, path = open_files(files, given), given["disagreements"]
    if path and isinstance(opened, Scene):
        return _compare_and_map(opened, given, keywords)
    if path and path.lower().endswith((".tif", ".tiff")):
        raise SoftcmpError("disagreements= gives a map only for two rasters. End it in .csv.")
    board = _rank(opened, given, keywords, keep_rows=bool(path))
    if path:
        Output(path, "csv").csv(_disagreements(board))
    return board


def _rank(
    opened: "Opened", given: Given, keywords: dict[str, Any], *, keep_rows: bool = False
) -> "sc.Leaderboard":
    """Compare in blocks, unless an option needs all the rows."""
    from softcmp.cli.loading import input_rules
    from softcmp.file_comparison import compare_inputs, with_notes
    from softcmp.measures.request import Request
    from softcmp.streams.parts import located

    rules, rank_by = input_rules(given), keywords["rank_by"]
    if not (keep_rows or given["bootstrap"] or given["permutations"] or given["groups"]):
        extras = {key: given[key] for key in ("weights", "counts")}
        settings = {key: keywords[key] for key in ("n_pairs", "rng")} | rules | extras
        request = Request.of(keywords["measures"], settings).including(rank_by)
        comparisons, left_out = compare_inputs(opened, request, rules, given["scheduler"])
        return sc.Leaderboard(dict(comparisons.items()), rank_by, left_out)
    if given["scheduler"]:
        raise SoftcmpError(
            "Resampling and listing rows need them all on this machine. Leave out scheduler=."
        )
    part = opened.whole()
    with located(part.place):
        board = sc.compare_many(
            part.references, part.candidates, **keywords, **rules, **part.extras
        )
    noted: Any = {names: with_notes(each, part.notes) for names, each in board.comparisons.items()}
    return replace(board, comparisons=noted)


def _compare_and_map(scene: "Scene", given: Given, keywords: dict[str, Any]) -> "sc.Leaderboard":
    from softcmp.cli.loading import input_rules
    from softcmp.rasters.writing import check_map_name, write_disagreement

    check_map_name(path := given["disagreements"])
    if len(scene.references) * len(scene.candidates) > 1:
        raise SoftcmpError("disagreements= maps one pair of rasters. Compare them one at a time.")
    board = _rank(scene, given, keywords)
    (found,) = board.comparisons.values()
    say(write_disagreement(scene, input_rules(given), found.tally, path))
    return board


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
    return sc.Leaderboard({found.names: found}, next(iter(found.values)))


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
