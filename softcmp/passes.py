"""From users' inputs to a checked tally, for the functions that return no report."""

from collections.abc import Callable, Iterable
from typing import Any

from softcmp.errors import warn
from softcmp.inputs.pair import InputOptions, as_pair
from softcmp.tally.block import Block
from softcmp.tally.counting import tally_pair
from softcmp.tally.sums import Sum
from softcmp.tally.tally import Tally

ROLES = ("reference", "candidate")


def tally_inputs(
    a: Any,
    b: Any,
    needs: Iterable[Sum],
    arguments: tuple[str, str],
    options: InputOptions,
    prepare: Callable[[Block], Block] | None = None,
) -> Tally:
    """Check, align and tally two classifications."""
    return tally_pair(as_pair(a, b, arguments, **options), needs, prepare)


def warn_of_dropped(tally: Tally) -> None:
    """Say how many observations were left out, where no report will."""
    if tally.dropped:
        warn(
            f"{tally.dropped:,} of {tally.n + tally.dropped:,} observations were left "
            "out: missing, "
            "unassigned or not on both sides."
        )
