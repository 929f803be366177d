"""One comparison's results."""

from collections.abc import Hashable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import pandas as pd

from softcmp.arrays import lazy
from softcmp.errors import SIDES, SoftcmpError, quoted
from softcmp.matching.correspondence import counterparts
from softcmp.measures import diagnostics
from softcmp.measures.accuracy import NO_SHARED_NAME, by_name
from softcmp.measures.diagnostics import Diagnostics
from softcmp.measures.registry import find_measure
from softcmp.measures.request import Request
from softcmp.results.records import plain, rows_of
from softcmp.tally.sums import SELF_PAIRS, TABLE, Sum
from softcmp.tally.tally import Tally

#: Past this many cells, `Findings.to_dict` leaves out the tables.
MOST_LISTED_CELLS = 1_000_000


class MeasureAbsent(SoftcmpError, KeyError):
    """A comparison was asked for a measure that it does not hold."""

    __str__ = SoftcmpError.__str__


def needs_of(request: Request) -> tuple[Sum, ...]:
    """List the sums that a pass must gather for `Findings.of`."""
    return (
        *request.needs,
        *diagnostics.NEEDS,
        TABLE.after_hardening(),
        SELF_PAIRS.after_hardening(),
    )


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """The measures of one pair of classifications; `softcmp.Comparison` describes the fields."""

    names: tuple[str, str]
    tally: Tally
    values: Mapping[str, float]
    notes: tuple[str, ...] = ()
    diagnostics: Mapping[str, Diagnostics] = field(default_factory=dict)
    after_hardening: Self | None = None
    standard_errors: Mapping[str, float] = field(default_factory=dict)
    options: Mapping[str, str] = field(default_factory=dict)
    by: Mapping[Hashable, Self] = field(default_factory=dict)
    intervals: pd.DataFrame | None = None
    chance: pd.DataFrame | None = None

    @classmethod
    def of(cls, tally: Tally, request: Request, names: tuple[str, str]) -> Self:
        """Evaluate a checked tally that holds `needs_of` the request."""
        tally = tally.in_class_order()
        values, notes, errors = request.evaluate(tally)
        judged, hardened = {}, None
        for side, role in enumerate(SIDES):
            if (tally.legends.a, tally.legends.b)[side].soft:
                judged[role] = diagnostics.diagnose(tally, side)
                notes += judged[role].warnings(quoted(names[side]))
        if tally.soft:
            # Names that the memberships show to be arbitrary stay so after hardening.
            keys = tuple(m.key for m in request.measures if m.key in values or not m.by_name)
            hard_values, hard_notes, _ = replace(request, keys=keys).evaluate(tally.hardened)
            hardened = cls(names, tally.hardened, hard_values, tuple(hard_notes))
            said = {note.partition(":")[0] for note in notes}
            notes += [
                f"After hardening: {n}" for n in hard_notes if n.partition(":")[0] not in said
            ]
        if len(tally.table.cells) > 1 and tally.n > 20:
            notes += [
                f"{quoted(name)} has nearly as many classes as observations ({k:,}). Is it a "
                "column of ids?"
                for name, k in zip(names, tally.table.occupied, strict=True)
                if k > 0.9 * tally.n and not tally.fractional
            ]
        return cls(names, tally, values, tuple(notes), judged, hardened, errors, request.given)

    @property
    def n(self) -> int | float:
        """The observations compared."""
        return self.tally.n

    @property
    def dropped(self) -> int:
        """The observations left out: missing, unassigned, or not on both sides."""
        return self.tally.dropped

    @property
    def hardened(self) -> Self:
        """The same comparison after hardening both sides."""
        if self.tally.fractional:
            raise SoftcmpError(
                "A table with fractional cells cannot be hardened. Compare the memberships instead."
            )
        if self.after_hardening is None:
            return self
        if not self.by:
            return self.after_hardening
        return replace(self.after_hardening, by={k: part.hardened for k, part in self.by.items()})

    @property
    def metrics(self) -> pd.Series:
        """The measures' values, by key."""
        return pd.Series(self.values, dtype=float).rename_axis("measure")

    @lazy
    def confusion(self) -> pd.DataFrame:
        """AᵀB, with the reference's classes in rows."""
        return self.tally.frame(self.names)

    @lazy
    def classes(self) -> pd.DataFrame:
        """Each reference class's size, purity, entropy in bits, and two main clusters."""
        a, b = self.tally.legends.a, self.tally.legends.b
        return counterparts(self.tally.table, a.names(self.names[0]), b.names())

    @lazy
    def clusters(self) -> pd.DataFrame:
        """Each candidate cluster's size, purity, entropy in bits, and two main classes."""
        a, b = self.tally.legends.a, self.tally.legends.b
        return counterparts(self.tally.table.T, b.names(self.names[1]), a.names())

    @lazy
    def accuracy(self) -> pd.DataFrame | None:
        """User's and producer's accuracy of each class, where measures by name were given."""
        if not any(find_measure(key).by_name and v == v for key, v in self.values.items()):
            return None
        shares = by_name(self.tally)
        columns = {
            "reference_share": shares.reference,
            "candidate_share": shares.candidate,
            "users_accuracy": shares.users,
            "producers_accuracy": shares.producers,
        }
        return pd.DataFrame(columns, self.tally.legends.union_names())

    def __getitem__(self, key: str) -> float:
        found = find_measure(key).key
        if found not in self.values:
            why = " ".join(note for note in self.notes if found in note)
            if not why and find_measure(key).by_name and not len(self.tally.legends.shared[0]):
                why = f"That is because {NO_SHARED_NAME}. Name the classes alike, or use relabel."
            raise MeasureAbsent(
                f"This comparison has no {found}. {why or f'Ask for it with measures=[{found!r}].'}"
            )
        return self.values[found]

    def __contains__(self, key: object) -> bool:
        return key in self.values

    def _hardened_values(self) -> Mapping[str, float]:
        return {} if self.tally.fractional else self.hardened.values

    def _row(self) -> dict[str, Any]:
        row: dict[str, Any] = {"reference": self.names[0], "candidate": self.names[1]}
        row |= {"n": self.n, "dropped": self.dropped, **self.values}
        if self.after_hardening:
            row |= {f"hardened_{key}": v for key, v in self.after_hardening.values.items()}
        for table in (self.intervals, self.chance):
            if table is not None:
                cells = table.drop(columns="estimate").stack()
                row |= {f"{key}_{column}": value for (key, column), value in cells.items()}
        return row

    def to_frame(self) -> pd.DataFrame:
        """Give one row: names, counts, measures, and ``hardened_`` ones where a side is soft.

        With ``by``, a row for each group follows, and the column ``group`` is empty for the first.
        """
        frame = pd.DataFrame([self._row(), *(part._row() for part in self.by.values())])
        if self.by:
            frame.insert(2, "group", pd.Series([None, *self.by], dtype=object))
        return frame

    def to_dict(self) -> dict[str, Any]:
        """Give the results as strict JSON values: class names are text, and NaN is None."""
        entry: dict[str, Any] = {
            "reference": self.names[0],
            "candidate": self.names[1],
            "n": self.n,
            "dropped": self.dropped,
            "metrics": plain(self.values),
            "hardened": plain(self._hardened_values()),
            "confusion": None,
            "notes": list(self.notes),
            "diagnostics": {role: plain(asdict(d)) for role, d in self.diagnostics.items()},
        }
        height, width = self.tally.table.shape
        if height * width > MOST_LISTED_CELLS:
            entry["notes"].append(
                f"The {height:,} × {width:,} confusion matrix is too large to list."
            )
        else:
            entry["confusion"] = {
                "rows": [str(name) for name in self.tally.legends.a.classes],
                "columns": [str(name) for name in self.tally.legends.b.classes],
                "values": self.tally.table.dense().tolist(),
            }
            tables = {"classes": self.classes, "clusters": self.clusters, "accuracy": self.accuracy}
            for key, table in tables.items():
                if table is not None:
                    names = tuple(
                        c for c in ("name", "best", "second") if c == "name" or c in table
                    )
                    entry[key] = rows_of(table.rename_axis("name").reset_index(), names)
        for key, table in (("intervals", self.intervals), ("chance", self.chance)):
            if table is not None:
                entry[key] = plain(table.to_dict("index"))
                entry[f"{key}_method"] = plain(table.attrs)
        if self.standard_errors:
            entry["standard_errors"] = plain(self.standard_errors)
        if self.by:
            entry["by"] = [{"group": str(name), **part.to_dict()} for name, part in self.by.items()]
        return entry
