"""What a user can tell the reader. Whatever is left unsaid is worked out from the file."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from softcmp.errors import SoftcmpError, check_choice

KINDS = ("labels", "memberships", "transposed", "long")
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "bar": "|"}
LETTER_CASES = ("check", "keep", "merge")

# Text in single quotes is the user's own, and is matched only to be left alone.
KEYWORD = re.compile(
    r"""(?<!\w)'[^'\n]*'|(?<![\w/.-])(?P<name>[a-z_]+)=(?P<value>"[^"]*"|\[[^\]]*\]|\w+)?"""
)
_PER_SIDE = ("column", "classes", "kind", "id_column", "sheet", "separator")


@dataclass(frozen=True)
class ReadOptions:
    """The keywords of `read_classification`, which documents them, and the extra columns."""

    column: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    kind: str | None = None
    id_column: str | None = None
    header: bool | None = None
    sheet: str | None = None
    missing: tuple[str, ...] = ("NA",)
    letter_case: str = "check"
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    # Columns that are no classification, read where the file has them: weights, and groups.
    number_columns: tuple[str, ...] = ()
    text_columns: tuple[str, ...] = ()

    @classmethod
    def of(cls, **keywords: Any) -> "ReadOptions":
        """Take keywords as users give them: a name or a number, alone or in a list."""
        for key, value in keywords.items():
            if key in ("column", "classes", "missing"):
                keywords[key] = as_texts(value)
            elif key == "id_column" and isinstance(value, list | tuple):
                names = [str(name).replace('"', '""') for name in value]
                keywords[key] = ",".join(f'"{name}"' for name in names)
            elif key in ("id_column", "sheet", "separator") and value is not None:
                keywords[key] = str(value)
        return cls(**keywords)

    def __post_init__(self) -> None:
        check_choice("letter_case", self.letter_case, LETTER_CASES)
        if self.kind is not None:
            check_choice("kind", self.kind, KINDS)
        if self.decimal not in (None, ".", ","):
            raise SoftcmpError(f"decimal= got {self.decimal!r}. Give a point or a comma.")
        if self.separator is not None and self.separator not in SEPARATORS.values():
            check_choice("separator", self.separator, SEPARATORS)
        if self.classes and self.kind in ("labels", "long"):
            raise SoftcmpError(f'classes= does not go with kind="{self.kind}". Use column=.')
        if self.column and (self.classes or self.kind in ("memberships", "transposed")):
            raise SoftcmpError("column= picks labels and classes= picks memberships. Give one.")


def as_texts(given: str | int | Sequence[str | int] | None) -> tuple[str, ...]:
    """Give one name, or several, as a tuple."""
    if given is None:
        return ()
    return (str(given),) if isinstance(given, str | int) else tuple(map(str, given))


def split_names(values: Iterable[str]) -> tuple[str, ...]:
    """Split as CSV, so that double quotes keep a name with a comma whole."""
    rows = csv.reader((value.replace("\n", " ") for value in values), skipinitialspace=True)
    return tuple(name.strip() for row in rows for name in row if name.strip())


@contextmanager
def about(side: str) -> Iterator[None]:
    """Make the reader's errors offer the options of one side, such as --candidate-column."""

    def prefixed(match: re.Match[str]) -> str:
        return f"{side}_{match[0]}" if side and match["name"] in _PER_SIDE else match[0]

    try:
        yield
    except SoftcmpError as error:
        raise SoftcmpError(KEYWORD.sub(prefixed, str(error))) from None
