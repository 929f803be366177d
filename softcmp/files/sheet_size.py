"""Refuse a sheet whose used range would not fit in memory."""

import re
import zlib
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import IO
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from softcmp.errors import SoftcmpError

MAX_SHEET_CELLS = 15_000_000

_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'c r="([A-Z]+)(\d+)"[^>/]*><(?!/)')


def check_size(rows: int, columns: int, name: str, sheet: str) -> None:
    """Refuse a range from A1 that is past the limit."""
    if rows * columns > MAX_SHEET_CELLS:
        raise SoftcmpError(
            f"{name}, sheet {sheet!r} reaches row {rows:,} and column {columns:,}, and the limit "
            f"is {MAX_SHEET_CELLS:,} cells. Delete any stray cells far from the table, or save it "
            "as CSV."
        )


def check_xlsx(path: Path, name: str, sheet: str) -> None:
    """Measure an .xlsx sheet before loading it, which takes room for every cell in its range."""
    # Other formats, and damage, are left to the reader.
    unreadable = (BadZipFile, KeyError, StopIteration, ElementTree.ParseError, zlib.error)
    with (
        suppress(*unreadable),
        ZipFile(path) as archive,
        archive.open(_part(archive, sheet)) as xml,
    ):
        _check_cells(xml, name, sheet)


def _part(archive: ZipFile, sheet: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    entry = next(each for each in sheets if each.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _check_cells(stream: IO[bytes], name: str, sheet: str) -> None:
    text = stream.read(1 << 20)
    stated = _DIMENSION.search(text)
    if stated and _column_number(stated[1]) * int(stated[2]) <= MAX_SHEET_CELLS:
        return
    # The stated range is optional, and also covers cells that are only formatted.
    rows = columns = 0
    while True:
        if cells := _FILLED_CELL.findall(text):
            rows = max(rows, int(cells[-1][1]))
            columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
            check_size(rows, columns, name, sheet)
        if not (more := stream.read(1 << 20)):
            return
        text = text[-200:] + more


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters, 0)
