"""Some rows of every input, the sheet of tallies that they give, and the sum of such sheets."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, cast

from softcmp.errors import SoftcmpError, some
from softcmp.inputs.classification import as_classification
from softcmp.inputs.names import natural_order
from softcmp.inputs.pair import InputOptions, Pair, as_groups, as_pairs
from softcmp.measures.request import Request
from softcmp.streams.allocator import reuse_freed_memory
from softcmp.streams.groups import Grouped
from softcmp.tally.block import Block
from softcmp.tally.legend import Legend, Legends
from softcmp.tally.sums import Sum
from softcmp.tally.tally import Tally

#: The keywords that hold a value for each observation.
EXTRAS = ("weights", "counts", "by")
#: The most values that are read at once, for what needs all the rows together.
MOST_VALUES = 250_000_000

Place = Callable[[int], str]


class OutOfStep(Exception):
    """The inputs' rows cannot be paired in the order in which they come."""


def counted_from(first: int) -> Place:
    """Name the rows of a part that starts at this row of the whole."""
    return lambda row: f"row {first + row} (counting from 0)"


@contextmanager
def located(place: Place) -> Iterator[None]:
    """Make an error about a row of one part say where that row is in the whole."""
    try:
        yield
    except SoftcmpError as error:
        row = re.compile(r"row (\d+) \(counting from 0\)")
        raise SoftcmpError(row.sub(lambda found: place(int(found[1])), str(error))) from None


@dataclass(frozen=True, eq=False)
class Part:
    """The same observations in every input, in any form that `softcmp.compare` takes."""

    references: Mapping[str, Any]
    candidates: Mapping[str, Any]
    extras: Mapping[str, Any] = field(default_factory=dict)
    place: Place = field(default=counted_from(0))
    unmatched: int = 0  # ids that an inner join left out on the way
    notes: tuple[str, ...] = ()

    def whole(self) -> "Part":
        """Give all the rows, as larger sources do: here they are in memory already."""
        return self


@dataclass(frozen=True, eq=False)
class Sheet:
    """The tallies of each reference with each candidate, by their names."""

    cells: Mapping[tuple[str, str], Grouped]
    left_out: int  # for every candidate, because some candidate lacks them
    notes: tuple[str, ...] = ()  # on how the rows were paired

    def __add__(self, other: "Sheet") -> "Sheet":
        cells = {names: cell + other.cells[names] for names, cell in self.cells.items()}
        return Sheet(cells, self.left_out + other.left_out, self.notes)

    @property
    def only(self) -> Grouped:
        """The tallies of the one pair."""
        (cell,) = self.cells.values()
        return cell


@dataclass(frozen=True, eq=False)
class Job:
    """What to gather from every part. It is small, and travels to where the parts are."""

    needs: tuple[Sum, ...]
    options: InputOptions  # without the weights and counts, which come with each part
    asked: tuple[str, ...] = ()  # the measures named by the caller that may need all rows at once
    prepare: Callable[[Block], Block] | None = None

    def pairs(self, part: Part) -> list[Pair]:
        """Check and align a part."""
        first, second = (
            [as_classification(data, name) for name, data in side.items()]
            for side in (part.references, part.candidates)
        )
        extras = dict(part.extras)
        groups = as_groups(extras.pop("by", None), "by")
        options = cast(InputOptions, {**self.options, **extras})
        pairs = [pair for row in as_pairs(first, second, groups, **options) for pair in row]
        return [replace(pair, unmatched=pair.unmatched + part.unmatched) for pair in pairs]

    def whole(self, part: Part) -> Sheet:
        """Tally a part that is the whole input, keeping its rows for measures that need them."""
        with located(part.place):
            pairs = self.pairs(part)
            cells = [Grouped.of(pair, self.needs, self.prepare) for pair in pairs]
        named = dict(zip(product(part.references, part.candidates), cells, strict=True))
        return Sheet(named, pairs[0].left_out if len(part.candidates) > 1 else 0, part.notes)

    def tally(self, part: Part) -> Sheet:
        """Tally one part of many, and let go of its rows."""
        reuse_freed_memory()
        sheet = self.whole(part)
        for cell in sheet.cells.values():
            self._check_measures(cell.whole)
            if self._checks_totals and not all(span.scale for span in cell.whole.spans):
                cell.whole.check_row_totals()  # now, while the rows can tell the likely cause
        return replace(sheet, cells={k: c.map(_without_rows) for k, c in sheet.cells.items()})

    def add(self, sheets: Iterable[Sheet]) -> Sheet:
        """Add one sheet or more, stopping as soon as their rows differ in unit."""
        total = None
        for sheet in sheets:
            total = sheet if total is None else total + sheet
            for cell in total.cells.values() if self._checks_totals else ():
                cell.whole.check_row_totals()
        assert total is not None
        return total

    def finish(self, sheet: Sheet) -> Sheet:
        """Order the classes and groups of all the parts as if they had come at once."""
        cells = {}
        for key, cell in sheet.cells.items():
            names = list(cell.groups)
            order = range(len(names)) if cell.declared else natural_order(names)
            groups = {names[k]: cell.groups[names[k]] for k in order}
            cells[key] = replace(cell, groups=groups).map(_in_natural_order)
        return replace(sheet, cells=cells)

    @property
    def row_sums(self) -> str:
        """The rule for the totals of memberships."""
        return self.options.get("row_sums", "check")

    @property
    def _checks_totals(self) -> bool:
        return self.row_sums == "check"

    def _check_measures(self, tally: Tally) -> None:
        refused = [key for key in self.asked if tally.soft or (key == "ami" and tally.weighted)]
        if refused:
            raise SoftcmpError(
                f"{some(refused)} cannot be added up block by block: for "
                f"{'memberships' if tally.soft else 'weighted rows'}, all the rows are needed at "
                "once, to pair or to shuffle them. Compare a sample that fits in memory, or use "
                "ari, nmi or frobenius_ari, which are exact at any size."
            )


def needing_rows(request: Request) -> tuple[str, ...]:
    """List the measures asked for by name that no sum determines, unless the input is labels."""
    return tuple(
        m.key
        for m in request.measures
        if m.key in request.named and (not m.adds_over_blocks or m.key == "ami")
    )


def _without_rows(tally: Tally) -> Tally:
    """Keep just the classes that occur, which only the rows can tell where some do not count."""
    return replace(tally.in_class_order(), source=None)


def _in_natural_order(tally: Tally) -> Tally:
    def settled(legend: Legend) -> Legend:
        if legend.declared:
            return legend
        classes = [legend.classes[k] for k in natural_order(legend.classes)]
        return legend._replace(classes=classes, declared=True)

    legends = Legends(settled(tally.legends.a), settled(tally.legends.b))
    # A sum takes the order of its first term.
    return replace(Tally(legends, {}, 0, absent=tally.absent) + tally, legends=legends)
