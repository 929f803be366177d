"""Compare classifications that come a block of rows at a time."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Unpack

from softcmp.comparison import Comparison, evaluate, side_names
from softcmp.errors import SoftcmpError, some
from softcmp.inputs.classification import as_classification
from softcmp.measures.request import Options, Request, input_options
from softcmp.results.findings import needs_of
from softcmp.streams.parts import EXTRAS, Job, Part, counted_from, needing_rows

_FORM = (
    'Each block must be (reference, candidate), or (reference, candidate, {"weights": ...}) with '
    f"any of the keys {some(EXTRAS)}."
)


def compare_blocks(
    pairs: Iterable[Any],
    *,
    names: tuple[str, str] | None = None,
    measures: str | Iterable[str] | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """Compare two classifications block by block, holding one block at a time.

    The result is that of `compare` on all the rows. A class may first appear in any block.

    Parameters
    ----------
    pairs : iterable of (reference, candidate)
        Both sides of a block hold the same observations, in any form that `compare` takes. A third
        item may be a dict with the block's ``weights``, ``counts`` or ``by``.
    names, measures, **options
        As for `compare`; ``align`` applies within each block. Measures that need all the rows at
        once, such as the ``ndc`` of memberships, are refused.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import softcmp as sc
    >>> blocks = [(list("aaab"), [1, 1, 2, 2]), (list("bbccc"), [2, 2, 3, 3, 3])]
    >>> round(sc.compare_blocks(iter(blocks))["ari"], 3)
    0.643
    """
    if whole := [name for name in EXTRAS if options.get(name) is not None]:
        raise SoftcmpError(f"{whole[0]}= comes with each block here. {_FORM}")
    request, names = Request.of(measures, options), side_names(names)
    job = Job(needs_of(request), input_options(options), needing_rows(request))
    sheet = job.finish(job.add(map(job.tally, _parts(pairs, names))))
    return evaluate(sheet.only, request, names, job.row_sums)


def _parts(pairs: Iterable[Any], names: tuple[str, str]) -> Iterator[Part]:
    rows, keys = 0, None
    for number, block in enumerate(pairs, 1):
        if not isinstance(block, tuple | list) or len(block) not in (2, 3):
            raise SoftcmpError(f"Block {number} is no pair. {_FORM}")
        extras = block[2] if len(block) == 3 else {}
        if not isinstance(extras, Mapping) or extras.keys() - EXTRAS:
            raise SoftcmpError(f"The third item of block {number} is not understood. {_FORM}")
        a, b = map(as_classification, block[:2], names)
        if not len(a) and not len(b):  # an empty list does not even tell its kind
            continue
        extras = {name: values for name, values in extras.items() if values is not None}
        keys = set(extras) if keys is None else keys
        if uneven := keys ^ extras.keys():
            raise SoftcmpError(
                f"Block {number} differs from the earlier ones in having {some(sorted(uneven))}. "
                "Give that with every block or with none."
            )
        yield Part({names[0]: a}, {names[1]: b}, extras, counted_from(rows))
        rows += len(a)
    if not rows:
        raise SoftcmpError(
            "pairs gave no observations. If it is a generator, was it used up already?"
        )
