"""What the bootstrap and the permutation test share: the rows, the measures and the repeats."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from softcmp.arrays import Floats, Integers, in_threads, row_blocks
from softcmp.errors import SoftcmpError, warn
from softcmp.inputs.classification import as_classification
from softcmp.inputs.pair import Pair, as_groups, as_pairs
from softcmp.measures.adjusted_information import ami, is_exact
from softcmp.measures.record import Measure
from softcmp.measures.request import Request, as_generator, input_options
from softcmp.passes import warn_of_dropped
from softcmp.progress import track
from softcmp.tally.block import Block
from softcmp.tally.counting import tally_pair
from softcmp.tally.sums import TABLE, Sum
from softcmp.tally.tally import Tally, Undefined

NOT_A_SUM = "it does not add over blocks of rows, so each resample would cost a full run"
#: Repeats are seeded in batches of this many, so that no result depends on the thread count.
_BATCH = 25
#: Below this many values in a repeat, threads would only wait for one another.
_WORTH_THREADS = 50_000


@dataclass(frozen=True)
class Plan:
    """One reference against one or more candidates, on the same rows."""

    tallies: list[Tally]
    rows: list[Block]
    groups: Integers | None  # numbered from 0 without gaps
    measures: list[Measure]
    needs: tuple[Sum, ...]
    settings: Mapping[str, Any]

    @classmethod
    def of(
        cls,
        reference: Any,
        candidates: Mapping[str, Any],
        measures: str | Iterable[str] | None,
        groups: Any,
        options: Mapping[str, Any],
    ) -> "Plan":
        """Check users' inputs."""
        request = Request.of(measures, options)
        sides = [as_classification(data, name) for name, data in candidates.items()]
        first, sites = as_classification(reference, "reference"), as_groups(groups, "groups")
        (pairs,) = as_pairs([first], sides, None, sites, **input_options(options))
        plan = cls.of_pairs(pairs, request)
        if refused := sorted(request.named - {m.key for m in plan.measures}):
            raise SoftcmpError(
                f"{refused[0]} cannot be resampled here: {NOT_A_SUM}. Use frobenius_ari or nmi."
            )
        warn_of_dropped(plan.tallies[0])
        return plan

    @classmethod
    def of_pairs(cls, pairs: Sequence[Pair], request: Request) -> "Plan":
        """Keep the measures that add over blocks."""
        tallies = [tally_pair(pair, (*request.needs, TABLE.after_hardening())) for pair in pairs]
        chosen = request.measures
        for tally in tallies:
            chosen = [m for m in request.fitting(tally) if m in chosen and resamples(m, tally)]
        rows = [tally.rows() for tally in tallies]
        codes = None if pairs[0].sites is None else _group_codes(pairs[0].sites.codes, rows[0])
        needs = tuple(dict.fromkeys(s for m in chosen for s in m.needs))
        return cls(tallies, rows, codes, chosen, needs, request.settings)

    def values(self, tally: Tally) -> list[float]:
        """Give the measures of a tally, NaN where undefined."""
        values = []
        for m in self.measures:
            try:
                values.append(m.value(tally, self.settings) if tally.table.total else math.nan)
            except Undefined:
                values.append(math.nan)
        return values

    def repeat(
        self, draw: Callable[[np.random.Generator], Any], n_resamples: int, size: int
    ) -> Floats:
        """Stack the results of seeded repeats, each of which handles about ``size`` values."""
        if not isinstance(n_resamples, int | np.integer) or n_resamples < 2:
            raise SoftcmpError(
                f"n_resamples= got {n_resamples!r}. Give a whole number, such as 999."
            )
        batches = row_blocks(n_resamples, _BATCH)
        seeded = list(
            zip(batches, as_generator(self.settings.get("rng", 0)).spawn(len(batches)), strict=True)
        )

        def run(batch: tuple[slice, np.random.Generator]) -> list[Any]:
            return [draw(batch[1]) for _ in range(batch[0].start, batch[0].stop)]

        results = in_threads(run, seeded) if size > _WORTH_THREADS else map(run, seeded)
        return np.concatenate(list(track(results, "Resampling", len(batches))))

    def frame(self, columns: Mapping[str, Floats], repeats: Floats, **method: Any) -> pd.DataFrame:
        """Give a row for each measure, and warn of those that some repeats left undefined."""
        keys = pd.Index([m.key for m in self.measures], name="measure")
        for key, undefined in zip(keys, np.isnan(repeats).sum(axis=0), strict=True):
            if undefined:
                warn(
                    f"{key} is undefined in {undefined:,} of {len(repeats):,} resamples, which "
                    "are left out."
                )
        frame = pd.DataFrame(columns, keys)
        frame.attrs = {"n_resamples": len(repeats), "grouped": self.groups is not None, **method}
        return frame


def resamples(m: Measure, tally: Tally) -> bool:
    """Tell whether a measure is a function of sums alone on this input."""
    return is_exact(tally) if m is ami else m.adds_over_blocks or not tally.soft


def _group_codes(codes: Integers, rows: Block) -> Integers:
    codes = codes if rows.kept is None else codes[rows.kept]
    if missing := int((codes < 0).sum()):
        raise SoftcmpError(
            f"groups= is missing for {missing:,} observations. Give each a group, if "
            "need be its own."
        )
    distinct, codes = np.unique(codes, return_inverse=True)
    if len(distinct) < 2:
        raise SoftcmpError(
            "groups= has only one group, so there is nothing to resample. Give more."
        )
    return codes
