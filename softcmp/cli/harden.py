"""``softcmp harden``."""

from typing import Any

import click

from softcmp.cli import options
from softcmp.cli.messages import say
from softcmp.errors import SoftcmpError


@click.command(no_args_is_help=True)
@click.argument("file")
@click.option("--matrix", is_flag=True, help="Write a 0/1 column for each class, not labels.")
@options.output_option
@options.row_sums_option
@options.one_file_options
def harden(file: str, *, matrix: bool, row_sums: str, **given: Any) -> None:
    """Give each observation its most likely class, as CSV.

    Beside the label stand the winning membership and its margin over the runner-up. Of tied
    classes the first wins. Every row is kept; one with missing memberships gets no label.

    \b
    Examples:
      softcmp harden memberships.csv --output labels.csv
      softcmp harden memberships.csv --matrix
    """  # noqa: D301
    from softcmp.cli.output import Output
    from softcmp.conversion import get_hard, labels_to_matrix, winners
    from softcmp.files.reading import open_classifications

    output = Output.chosen(given, [file])
    reading = open_classifications(file, options.read_options(given)).reading()
    say(reading.describe_whole())
    memberships, labels = reading.whole.memberships, list(reading.whole.labels.values())
    if memberships is not None:
        harden_rows = get_hard if matrix else winners
        output.csv(harden_rows(memberships, row_sums=row_sums))
    elif matrix and len(labels) == 1:
        output.csv(labels_to_matrix(labels[0]))
    else:
        raise SoftcmpError(
            f"{reading.name} holds labels, which are hard already. Name its memberships in "
            "classes=, or give matrix=True with one column= to turn labels into a 0/1 matrix."
        )
