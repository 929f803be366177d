"""What a caller asks for: which measures, with which settings, and so which sums."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, cast

import numpy as np

from softcmp.arrays import lazy
from softcmp.errors import SoftcmpError, check_choice
from softcmp.inputs.pair import InputOptions
from softcmp.measures.accuracy import doubt
from softcmp.measures.all_pairs import PairEstimate, estimate
from softcmp.measures.campello import T_NORMS
from softcmp.measures.information import AVERAGES
from softcmp.measures.record import Measure
from softcmp.measures.registry import MEASURES, find_measure, find_measures
from softcmp.tally.block import Block
from softcmp.tally.counting import tally_block
from softcmp.tally.sums import Sum
from softcmp.tally.tally import Tally, Undefined

_SETTINGS = ("average_method", "t_norm", "n_pairs", "rng")


class Options(InputOptions, total=False):
    """The input keywords with the measures' own; `softcmp.compare` describes them."""

    average_method: str
    t_norm: str
    n_pairs: int | None
    rng: Any


class Values(NamedTuple):
    """The measures' values, and what there is to say about them."""

    values: dict[str, float]
    notes: list[str]
    standard_errors: dict[str, float]  # of those estimated from a sample of pairs


@dataclass(frozen=True)
class Request:
    """Measures to compute. Those not ``named`` by the caller are left out where they don't fit."""

    keys: tuple[str, ...]
    named: frozenset[str] = frozenset()
    everything: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)
    given: Mapping[str, str] = field(default_factory=dict)  # the caller's keywords, as text

    @classmethod
    def of(cls, keys: str | Iterable[str] | None, options: Mapping[str, Any]) -> "Request":
        """Check a request before any work is done. None is the default set; "all" is everything."""
        settings = {name: options[name] for name in _SETTINGS if options.get(name) is not None}
        for name, choices in (("average_method", AVERAGES), ("t_norm", T_NORMS)):
            if name in settings:
                check_choice(name, settings[name], choices)
        if "rng" in options:
            # A seed is kept as it is, so that every measure starts from it afresh.
            seed, generator = options["rng"], as_generator(options["rng"])
            settings["rng"] = seed if isinstance(seed, int | np.integer) else generator
        if keys is not None:
            keys = [keys] if isinstance(keys, str) else list(keys)
        given = as_text({"measures": keys, **options})
        if keys is None or "all" in keys:
            found = tuple(key for key, m in MEASURES.items() if m.default or keys)
            named = frozenset(find_measure(key).key for key in keys or () if key != "all")
            return cls(found, named, bool(keys), settings, given)
        found = tuple(m.key for m in find_measures(keys))
        return cls(found, frozenset(found), False, settings, given)

    def including(self, key: str) -> "Request":
        """Ask for one more measure by name."""
        return replace(self, keys=tuple(dict.fromkeys((*self.keys, key))), named=self.named | {key})

    @property
    def measures(self) -> list[Measure]:
        """The measures' records."""
        return [MEASURES[key] for key in self.keys]

    @lazy
    def needs(self) -> tuple[Sum, ...]:
        """The sums that the measures read."""
        return tuple(dict.fromkeys(needed for m in self.measures for needed in m.needs))

    def fitting(self, tally: Tally) -> list[Measure]:
        """Give the measures that are not left out for this input."""
        return [m for m in self.measures if self._withheld(m, tally) is None]

    def evaluate(self, tally: Tally) -> Values:
        """Compute the measures. One that is undefined is NaN, with a note."""
        values: dict[str, float] = {}
        errors: dict[str, float] = {}
        remarks: dict[tuple[str, str], list[str]] = {}
        for m in self.measures:
            if (reason := self._withheld(m, tally)) is not None:
                if reason:
                    remarks.setdefault(("Left out", reason), []).append(m.key)
                continue
            if m.by_name and (reason := doubt(tally)):
                remarks.setdefault(("Take care", reason), []).append(m.key)
            try:
                if "n_pairs" in self.settings and visits_pairs(m, tally):
                    sampled = self.estimate(m, tally)
                    values[m.key] = sampled.estimate
                    how = (
                        f"from {sampled.n_pairs:,} sampled pairs, with standard error "
                        f"{sampled.standard_error:.2g}"
                    )
                    remarks.setdefault(("Estimated", how), []).append(m.key)
                    errors[m.key] = sampled.standard_error
                else:
                    values[m.key] = m.value(tally, self.settings)
            except Undefined as undefined:
                values[m.key] = math.nan
                remarks.setdefault(("Undefined", str(undefined)), []).append(m.key)
        notes = [f"{what} ({', '.join(keys)}): {why}." for (what, why), keys in remarks.items()]
        return Values(values, notes, errors)

    def _withheld(self, m: Measure, tally: Tally) -> str | None:
        if m.key in self.named or (self.everything and not m.by_name and tally.source is not None):
            return None
        reason = m.withheld(tally)
        if m.by_name and reason is None and tally.soft:
            return m.withheld(tally.hardened)  # very soft memberships can hide a renumbering
        return reason

    def estimate(self, m: Measure, tally: Tally) -> PairEstimate:
        """Estimate a measure that visits all pairs from a sample of them."""

        def exact(rows: Block) -> float:
            part = tally_block(rows, m.needs)
            part.source = rows
            return m.value(part, self.settings)

        return estimate(tally.rows(), self.settings["n_pairs"], self.settings.get("rng", 0), exact)


def visits_pairs(m: Measure, tally: Tally) -> bool:
    """Tell whether a measure takes time in N² on this input."""
    both_soft = tally.legends.a.soft and tally.legends.b.soft
    return not m.adds_over_blocks and (both_soft or (tally.soft and "t_norm" in m.options))


def input_options(options: Mapping[str, Any]) -> InputOptions:
    """Give the keywords that are not the measures' own."""
    return cast(InputOptions, {k: value for k, value in options.items() if k not in _SETTINGS})


def as_text(options: Mapping[str, Any]) -> dict[str, str]:
    """Record keywords for a report, without the values of those that hold data."""
    return {
        name: "(given)" if name in ("weights", "counts", "scoring_matrix") else repr(value)
        for name, value in options.items()
        if value is not None
    }


def as_generator(rng: Any) -> np.random.Generator:
    """Make a generator as NumPy does, leaving its global one alone."""
    if isinstance(rng, np.random.RandomState):  # which cannot spawn
        rng = rng.randint(2**31)
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise SoftcmpError(
            f"rng= got {rng!r}. Give a whole number that is not negative, or a NumPy Generator."
        ) from None
