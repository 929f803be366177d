"""A block of checked, complete rows: all that a sum is computed from."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import TypeAlias

import numpy as np

from softcmp.arrays import Floats, Integers, Mask, lazy
from softcmp.errors import SoftcmpError
from softcmp.inputs.classification import Classification
from softcmp.inputs.labels import Labels
from softcmp.inputs.memberships import Span
from softcmp.inputs.pair import Pair
from softcmp.tally.kernel import Indicator, Matrix
from softcmp.tally.legend import Legends

#: Row totals this close to 1 differ from it by rounding alone.
_ROUNDING = 4e-15
_MOST_WRITTEN_OUT = 10**8


@dataclass(eq=False)
class Hard:
    """Rows of labels."""

    codes: Integers
    width: int
    ties: Mask | None = None  # where hardened: the rows whose largest membership was shared
    totals = None

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def raw(self) -> Matrix:
        """The rows as a matrix for the kernel."""
        return Indicator(self.codes, self.width)

    @property
    def hardened(self) -> "Hard":
        """The rows themselves."""
        return self

    def take(self, rows: Integers) -> "Hard":
        """Select rows by position."""
        return Hard(self.codes.take(rows), self.width)


@dataclass(eq=False)
class Soft:
    """Rows of memberships as given, with their totals unless those are 1 already."""

    raw: Floats
    totals: Floats | None = None

    def __len__(self) -> int:
        return len(self.raw)

    @property
    def width(self) -> int:
        """The number of classes."""
        return int(self.raw.shape[1])

    @lazy
    def values(self) -> Floats:
        """The rows, scaled to sum to 1."""
        return self.raw if self.totals is None else self.raw / self.totals[:, None]

    @lazy
    def squares(self) -> Floats:
        """‖aᵢ‖²: the chance that two draws from a row give the same class."""
        squares: Floats = np.einsum("ik,ik->i", self.raw, self.raw)
        return squares if self.totals is None else squares / self.totals**2

    @lazy
    def hardened(self) -> Hard:
        """Each row's first largest class."""
        # With classes in rows NumPy compares many observations at once, which argmax does not.
        by_class = np.ascontiguousarray(self.raw.T)
        wins = (by_class == by_class.max(axis=0)).view(np.uint8)
        rank = np.arange(self.width, 0, -1, dtype=np.min_scalar_type(self.width))
        codes = self.width - (wins * rank[:, None]).max(axis=0).astype(np.intp)
        return Hard(codes, self.width, ties=wins.sum(axis=0, dtype=rank.dtype) > 1)

    def take(self, rows: Integers) -> "Soft":
        """Select rows by position."""
        raw = self.raw.take(rows, 0) if self.raw.flags.c_contiguous else self.raw.T.take(rows, 1).T
        return Soft(raw, None if self.totals is None else self.totals.take(rows))


Side: TypeAlias = Hard | Soft


@dataclass(eq=False)
class Block:
    """Observations present on both sides. A row stands for ``counts`` units of one ``weight``."""

    a: Side
    b: Side
    legends: Legends
    weights: Floats | None = None
    counts: Floats | None = None
    keep_totals: bool = False  # row_sums="keep": a row's totals multiply its weight
    kept: Integers | None = None  # which of the rows read these are, if some were left out
    dropped: int = 0
    spans: tuple[Span, Span] = (Span(), Span())

    def __len__(self) -> int:
        return len(self.a)

    @lazy
    def unit_weights(self) -> Floats | None:
        """The weight of one unit of each row. Here and below, None stands for ones."""
        if self.keep_totals:
            return times(self.weights, times(self.a.totals, self.b.totals))
        return self.weights

    @lazy
    def mass(self) -> Floats | None:
        """wᵢ: what each row adds to the table."""
        return times(self.counts, self.unit_weights)

    @lazy
    def self_mass(self) -> Floats | None:
        """The weight of each row's pairs of a unit with itself: wᵢ², or countᵢ."""
        return times(self.mass, self.unit_weights)

    @lazy
    def hardened(self) -> "Block":
        """The same rows with both sides hardened."""
        return replace(self, a=self.a.hardened, b=self.b.hardened)

    def take(self, rows: Integers) -> "Block":
        """Select rows by position."""
        weights, counts = (v if v is None else v.take(rows) for v in (self.weights, self.counts))
        a, b = self.a.take(rows), self.b.take(rows)
        return Block(a, b, self.legends, weights, counts, self.keep_totals)

    def units(self) -> "Block":
        """Write out each row as often as it is counted, with row totals moved into the weights."""
        block = Block(self.a, self.b, self.legends, self.unit_weights)
        if self.counts is None:
            return block
        width = sum(side.width if isinstance(side, Soft) else 1 for side in (self.a, self.b))
        if self.counts.sum() * width > _MOST_WRITTEN_OUT:
            raise SoftcmpError(
                f"counts= adds up to {self.counts.sum():,.0f} observations, too many to shuffle "
                f"one by one (the limit is {_MOST_WRITTEN_OUT // width:,} here). Use a sample of "
                "them."
            )
        return block.take(np.repeat(np.arange(len(self)), self.counts.astype(np.intp)))


def times(x: Floats | None, y: Floats | None) -> Floats | None:
    """Multiply two vectors, either of which may be None for ones."""
    return y if x is None else x if y is None else x * y


def read_side(side: Classification, rows: slice) -> tuple[Side, Mask | None, Span]:
    """Check one side's rows; also give which are present (None for all) and their totals' span."""
    if isinstance(side, Labels):
        codes = side.codes[rows]
        return Hard(codes, len(side.classes)), None if side.complete else codes >= 0, Span()
    values, totals, present, span = side.checked(rows)
    scaled = span.low >= 1 - _ROUNDING and span.high <= 1 + _ROUNDING
    return Soft(values, None if scaled else totals), present, span


def read_block(pair: Pair, legends: Legends, rows: slice) -> Block:
    """Check some rows of both sides, and leave out those that either lacks."""
    a, in_a, span_a = read_side(pair.a, rows)
    b, in_b, span_b = read_side(pair.b, rows)
    weights = None if pair.weights is None else pair.weights.values[rows]
    counts = None if pair.counts is None else pair.counts.values[rows]
    block = Block(a, b, legends, weights, counts, pair.row_sums == "keep")
    allowed = None if pair.allowed is None else pair.allowed[rows]
    if masks := [mask for mask in (in_a, in_b, allowed) if mask is not None]:
        present = reduce(np.logical_and, masks)
        kept = np.flatnonzero(present)
        block = block.take(kept)
        block.kept = kept
        block.dropped = len(present) - len(kept) if counts is None else int(counts[~present].sum())
    if pair.row_sums == "normalize":
        block.a, block.b = _within_range(block.a, span_a), _within_range(block.b, span_b)
    block.spans = span_a, span_b
    return block


def _within_range(side: Side, span: Span) -> Side:
    """Scale now the rows, such as raw likelihoods, whose totals would overflow when multiplied."""
    extreme = span.low < 1e-50 or span.high > 1e50
    return Soft(side.values) if extreme and isinstance(side, Soft) else side
