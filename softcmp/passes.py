"""From users' inputs to a checked tally, for the functions that return no report."""

from collections.abc import Callable, Iterable
from typing import Any, cast

from softcmp.errors import warn
from softcmp.inputs.classification import is_dask
from softcmp.inputs.pair import InputOptions, as_pair
from softcmp.measures.request import Request
from softcmp.streams.dask_inputs import tally_dask
from softcmp.streams.groups import Grouped
from softcmp.streams.parts import EXTRAS, Job, needing_rows
from softcmp.tally.block import Block
from softcmp.tally.counting import tally_pair
from softcmp.tally.sums import Sum
from softcmp.tally.tally import Tally


def tally_inputs(
    a: Any,
    b: Any,
    needs: Iterable[Sum],
    arguments: tuple[str, str],
    options: InputOptions,
    prepare: Callable[[Block], Block] | None = None,
    request: Request | None = None,
) -> Tally:
    """Check, align and tally two classifications."""
    if grouped := tally_if_dask(a, b, needs, arguments, options, request, prepare):
        return grouped.whole.checked(options.get("row_sums", "check"))
    return tally_pair(as_pair(a, b, arguments, **options), needs, prepare)


def tally_if_dask(
    a: Any,
    b: Any,
    needs: Iterable[Sum],
    arguments: tuple[str, str],
    options: InputOptions,
    request: Request | None,
    prepare: Callable[[Block], Block] | None = None,
    by: Any = None,
) -> Grouped | None:
    """Tally on Dask's scheduler if Dask holds either side; otherwise give None."""
    if not (is_dask(a) or is_dask(b)):
        return None
    given = {**options, "by": by}
    extras = {name: given[name] for name in EXTRAS if given.get(name) is not None}
    rules = cast(InputOptions, {k: value for k, value in given.items() if k not in EXTRAS})
    asked = needing_rows(request) if request else ()
    job = Job(tuple(needs), rules, asked, prepare)
    return tally_dask(job, a, b, arguments, extras).only


def warn_of_dropped(tally: Tally) -> None:
    """Say how many observations were left out, where no report will."""
    if tally.dropped:
        warn(
            f"{tally.dropped:,} of {tally.n + tally.dropped:,} observations were left out: "
            "missing, unassigned or not on both sides."
        )
