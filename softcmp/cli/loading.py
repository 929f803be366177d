"""Read a command's files into named classifications, ready to be paired."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from softcmp.cli.messages import about, say
from softcmp.cli.naming import Origin, short_names
from softcmp.cli.options import SIDES, Given, read_options
from softcmp.errors import SoftcmpError, some
from softcmp.files.columns import words_of
from softcmp.files.formats import open_source
from softcmp.files.pairing import has_row_numbers, settle
from softcmp.files.reading import Reading, open_classifications
from softcmp.inputs.names import numeric_values

_REFERENCE_WORDS = {"reference", "ref", "truth", "true", "actual", "observed"}


@dataclass(frozen=True, eq=False)
class Side:
    """One classification of a file."""

    origin: Origin
    data: pd.Series | pd.DataFrame
    extras: dict[str, pd.Series]
    numbered: bool  # its ids are only row numbers


class Inputs(NamedTuple):
    """Classifications by name, and the input rules as keywords of the library's functions."""

    references: dict[str, Any]
    candidates: dict[str, Any]
    keywords: dict[str, Any]


def load(paths: Sequence[str], given: Given) -> Inputs:
    """Read the references from the first file, and the candidates from the rest or from it too."""
    sides = _one_file(paths, given) if len(paths) == 1 else _several_files(paths, given, SIDES)
    return _inputs(*sides, given)


def load_alike(paths: Sequence[str], given: Given, side: str = "") -> Inputs:
    """Read files that play one role; all their classifications are given as the references."""
    first, rest = _several_files(paths, given, (side, side))
    return _inputs([*first, *rest], [], given)


def _inputs(references: list[Side], candidates: list[Side], given: Given) -> Inputs:
    sides = [*references, *candidates]
    if given.get("align") == "auto" and len({len(side.data) for side in sides}) == 1:
        sides = [_unnumbered(side, candidates or references) for side in references]
        sides += [_unnumbered(side, references) for side in candidates]
    names = short_names([side.origin for side in sides])
    named = [(name, side.data) for name, side in zip(names, sides, strict=True)]
    keywords = {
        **{key: extra_column(key, given, *sides) for key in ("weights", "counts", "by", "groups")},
        **{key: given.get(key) or None for key in ("unassigned", "align", "row_sums")},
    }
    keywords = {key: value for key, value in keywords.items() if value is not None}
    return Inputs(dict(named[: len(references)]), dict(named[len(references) :]), keywords)


def extra_column(option: str, given: Given, *sides: Side) -> pd.Series | None:
    """Find the column that an option names, in the first of the sides' files that has it."""
    if not (name := given.get(option)):
        return None
    for side in sides:
        if name in side.extras:
            return side.extras[name]
    files = " or ".join(dict.fromkeys(side.origin.path for side in sides))
    raise SoftcmpError(f"{option}= got {name!r}, which is no column of {files}.")


def _unnumbered(side: Side, others: list[Side]) -> Side:
    """Drop row numbers, unless another side has numbers for ids that they could match."""
    if not side.numbered:
        return side
    if any(not o.numbered and pd.notna(numeric_values(o.data.index[:100])).any() for o in others):
        return side
    extras = {name: each.reset_index(drop=True) for name, each in side.extras.items()}
    return replace(side, data=side.data.reset_index(drop=True), extras=extras)


def _several_files(
    paths: Sequence[str], given: Given, roles: tuple[str, str]
) -> tuple[list[Side], list[Side]]:
    if list(paths).count("-") > 1:
        raise SoftcmpError("Standard input (-) can be given only once.")
    files = []
    for number, path in enumerate(paths):
        with about(side := roles[number > 0]):
            files.append(open_classifications(path, read_options(given, side)))

    def length(reading: Reading) -> int:
        with about(roles[reading.grid.source is not files[0].readings[0].grid.source]):
            return len(reading.whole.index)

    sides = []
    for path, reading in zip(paths, settle(files, length), strict=True):
        say(reading.describe_whole())
        sides.append(_sides(path, reading))
    return sides[0], [side for each in sides[1:] for side in each]


def _one_file(paths: Sequence[str], given: Given) -> tuple[list[Side], list[Side]]:
    """Take what the options name for a side, and share out the file's other classifications."""
    (path,) = paths
    options = {side: read_options(given, side) for side in SIDES}
    source = open_source(path, options["reference"])
    found: dict[object, list[Side]] = {}
    for side, each in options.items():
        if each not in found:
            with about(side):
                reading = open_classifications(source, each).reading()
                reading = reading if each.classes else reading.with_labels_beside()
                say(reading.describe_whole())
            found[each] = _sides(path, reading)
    references, candidates = (found[each] for each in options.values())
    stated = [bool(each.column or each.classes or each.kind) for each in options.values()]
    if stated[0] and not stated[1]:
        candidates = _others(candidates, references)
    elif stated[1] and not stated[0]:
        references = _others(references, candidates)
    elif references is candidates and len(references) == 2:
        first, second = sorted(references, key=lambda side: not _says_reference(side))
        references, candidates = [first], [second]
    if references is candidates or not references or not candidates:
        held = [side.origin.column or "memberships" for each in found.values() for side in each]
        raise SoftcmpError(
            f"{source.name} holds {some(dict.fromkeys(held), 20)}. Give a second file to compare "
            "it with, or name two of its columns in reference_column= and candidate_column=."
        )
    if len(references[0].data) != len(candidates[0].data):
        raise SoftcmpError(f"The two sides of {source.name} were read with different lengths.")
    # Rows of one file belong together, whichever column each side took for ids.
    index = references[0].data.index
    return (
        [replace(side, numbered=False) for side in references],
        [replace(side, data=side.data.set_axis(index), numbered=False) for side in candidates],
    )


def _others(sides: list[Side], taken: list[Side]) -> list[Side]:
    columns = {side.origin.column for side in taken}
    return [side for side in sides if side.origin.column not in columns]


def _says_reference(side: Side) -> bool:
    return not _REFERENCE_WORDS.isdisjoint(words_of(side.origin.column or ""))


def _sides(path: str, reading: Reading) -> list[Side]:
    whole, numbered = reading.whole, has_row_numbers(reading)
    parts: dict[str | None, Any] = dict(whole.labels.items())
    if whole.memberships is not None:
        parts[None] = whole.memberships
    return [
        Side(Origin(path, column, len(parts) == 1), data, whole.extras, numbered)
        for column, data in parts.items()
    ]
