"""What a user can tell the reader. Whatever is left unsaid is worked out from the file."""

from dataclasses import dataclass

from softcmp.errors import SoftcmpError, check_choice

KINDS = ("labels", "memberships", "transposed", "long")
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "bar": "|"}
LETTER_CASES = ("check", "keep", "merge")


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
