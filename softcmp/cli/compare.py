"""``softcmp compare``."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

import softcmp as sc
from softcmp.cli import options
from softcmp.cli.messages import as_options, say
from softcmp.cli.options import Given
from softcmp.errors import SoftcmpError

if TYPE_CHECKING:
    from softcmp.cli.output import Output


@click.command(no_args_is_help=True)
@click.argument("files", nargs=-1, metavar="REFERENCE CANDIDATE...")
@options.output_options
@options.list_option("--measures", help="Keys from 'softcmp measures', or 'all'.")
@click.option("--table", metavar="FILE", help="A ready-made confusion matrix, in place of files.")
@click.option(
    "--reference-in",
    type=click.Choice(["rows", "columns"]),
    help="Where --table has the reference's classes.",
)
@options.input_options
@options.seed_option
@options.two_side_options
def compare(files: tuple[str, ...], **given: Any) -> None:
    """Compare classifications with a reference.

    Each file holds labels or memberships, as text, a workbook, Parquet, Feather or .npy; - is
    standard input. Rows are joined by id where both files have ids. Every label column is a
    classification of its own.

    \b
    Examples:
      softcmp compare species.csv memberships.csv
      softcmp compare survey.xlsx run1.csv run2.csv --measures ari,nmi -o scores.csv
      softcmp compare plots.csv --reference-column field --candidate-column map --weights area
      softcmp compare --table matrix.csv --reference-in columns
    """  # noqa: D301
    _check_usage(files, given)
    from softcmp.cli.output import Output

    output = Output.chosen(given, files or [given["table"]])
    _write(_compare_files(files, given) if files else [_compare_table(given)], output)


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
            of_rows = name in ("weights", "counts", "unassigned", "align", "row_sums")
            of_a_side = name.startswith(options.SIDES) and name != "reference_in"
            if (of_rows or of_a_side) and source(name) is click.core.ParameterSource.COMMANDLINE:
                raise click.UsageError(f"--{name.replace('_', '-')} does not apply to --table.")


def _measures(given: Given) -> list[str] | None:
    from softcmp.measures.request import Request

    keys = list(given["measures"]) or None
    Request.of(keys, {})  # refuse a misspelt key before reading any file
    return keys


def _compare_files(files: Sequence[str], given: Given) -> "list[sc.Comparison]":
    from softcmp.cli.loading import arguments, load

    measures = _measures(given)
    references, candidates = load(files, given)
    comparisons = []
    for reference in references:
        for candidate in candidates:
            names = (reference.name, candidate.name)
            keywords = arguments(reference, candidate, given)
            try:
                comparisons.append(
                    sc.compare(**keywords, names=names, measures=measures, rng=given["rng"])
                )
            except SoftcmpError as error:
                raise SoftcmpError(f"{names[0]!r} against {names[1]!r}: {error}") from None
    return comparisons


def _compare_table(given: Given) -> "sc.Comparison":
    from softcmp.files.tables import read_confusion_matrix

    measures = _measures(given)
    table, how = read_confusion_matrix(given["table"], options.read_options(given))
    say(how)
    return sc.compare_table(table, reference_in=given["reference_in"], measures=measures)


def _write(comparisons: "Sequence[sc.Comparison]", output: "Output") -> None:
    import pandas as pd

    comparisons = [
        replace(each, notes=tuple(as_options(note, compare) for note in each.notes))
        for each in comparisons
    ]
    if output.format == "json":
        output.json({"comparisons": [each.to_dict() for each in comparisons]})
    elif output.format == "csv":
        for note in dict.fromkeys(note for each in comparisons for note in each.notes):
            say(f"Note: {note}")
        output.csv(pd.concat([each.to_frame() for each in comparisons], ignore_index=True))
    else:
        output.text("\n\n\n".join(map(str, comparisons)))
