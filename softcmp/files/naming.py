"""Short names that tell classifications apart."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

_SUFFIXES = re.compile(
    r"(\.(csv|tsv|txt|xls[xmb]?|ods|parquet|feather|npy|tiff?|vrt))?(\.gz)?$", re.I
)
_NO_NAME = re.compile(r"x|0|V1|column 1")  # what R, pandas and the reader call a lone column


class Origin(NamedTuple):
    """Where a classification was read."""

    path: str
    column: str | None  # None for memberships
    alone: bool  # the file gave no other


def short_names(origins: Sequence[Origin]) -> list[str]:
    """Name each by its column, or by as much of its path as tells it from the others."""
    choices = [_choices(origin) for origin in origins]
    while True:
        counts = Counter(each[0] for each in choices)
        clashing = [each for each in choices if counts[each[0]] > 1 and len(each) > 1]
        if not clashing:
            break
        for each in clashing:
            del each[0]
    seen: Counter[str] = Counter()
    names = []
    for each in choices:  # only the same file, given twice, still clashes
        seen[each[0]] += 1
        names.append(each[0] if seen[each[0]] == 1 else f"{each[0]} ({seen[each[0]]})")
    return names


def _choices(origin: Origin) -> list[str]:
    """List the possible names, shortest first."""
    *folders, file = Path("stdin" if origin.path == "-" else origin.path).parts or (".",)
    stem = _SUFFIXES.sub("", file) or file
    paths = [Path(*folders[i:], stem).as_posix() for i in range(len(folders), -1, -1)]
    paths += [file, origin.path]
    if origin.column is None or (origin.alone and _NO_NAME.fullmatch(origin.column)):
        return paths
    return [origin.column, *(p if origin.alone else f"{p}:{origin.column}" for p in paths)]
