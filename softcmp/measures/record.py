"""All that is known about a measure, declared once beside its formula."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from softcmp.tally.sums import Sum
from softcmp.tally.tally import Tally, Undefined


@dataclass(frozen=True, kw_only=True)
class Measure:
    """A measure's formula and facts. They drive `compare`, the reports, the docs and the tests."""

    formula: Callable[..., float]
    title: str
    meaning: str
    soft: str  # what it does with memberships
    source: str
    low: float = 0.0
    high: float = 1.0
    higher_is_better: bool = True
    symmetric: bool = True
    by_name: bool = False  # compares classes by their names, not as partitions
    plug_in: bool = True  # False where the formula already removes small-sample bias
    needs: tuple[Sum, ...] = ()
    options: tuple[str, ...] = ()  # the formula's keywords
    default: bool = True
    adds_over_blocks: bool = True
    #: Why a default comparison leaves it out ("" where that needs no note), or None.
    withheld: Callable[[Tally], str | None] = lambda tally: None

    @property
    def key(self) -> str:
        """Its name in results and in ``measures=``."""
        return self.formula.__name__

    @property
    def best(self) -> float:
        """Its value for perfect agreement; infinite where that depends on the classes."""
        return self.high if self.higher_is_better else self.low

    @property
    def range(self) -> str:
        """Its range, in words."""
        return f"{self.low:g} to {self.high:g}" if self.high < math.inf else f"{self.low:g} or more"

    @property
    def direction(self) -> str:
        """Which values are better: "higher" or "lower"."""
        return "higher" if self.higher_is_better else "lower"

    def value(self, tally: Tally, options: Mapping[str, Any] | None = None) -> float:
        """Apply the formula, or raise `Undefined`."""
        # Identical partitions score the best value, even where the formula is 0/0.
        if not self.by_name and self.best < math.inf and tally.table.is_one_to_one:
            return self.best
        keywords = (
            {name: options[name] for name in self.options if name in options} if options else {}
        )
        value = float(self.formula(tally, **keywords))
        # Rounding alone must not carry a value out of its range, or off an exact 0.
        if abs(value) < 1e-15:
            return 0.0
        bounded = min(max(value, self.low), self.high)
        return bounded if abs(bounded - value) < 1e-9 else value


def measure(**facts: Any) -> Callable[[Callable[..., float]], Measure]:
    """Make a formula into a `Measure` whose key is the formula's name."""
    return lambda formula: Measure(formula=formula, **facts)


def ratio(numerator: float, denominator: float, reason: str) -> float:
    """Divide, or raise `Undefined` with the reason why the denominator is 0."""
    if denominator <= 0:
        raise Undefined(reason)
    return numerator / denominator


ON_THE_TABLE = "Applies to the expected table as it stands, so uncertainty lowers the score."
MADE_FOR_MEMBERSHIPS = "Made for memberships: 1 for a soft classification against itself."
