"""Open a file of any format, which is known by its first bytes and not by its name."""

import gzip
import os
import shutil
import sys
import tempfile
import weakref
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

from softcmp.errors import SoftcmpError
from softcmp.files.columnar import open_arrow, open_npy
from softcmp.files.delimited import open_delimited
from softcmp.files.options import ReadOptions
from softcmp.files.source import Source
from softcmp.files.workbook import open_workbook

FilePath = str | os.PathLike[str]

TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_GZIP_RATIO = 4  # usual for tables


def open_source(path: FilePath, options: ReadOptions, folder: Path = Path()) -> Source:
    """Open a file, a folder of Parquet files, a pipe, or standard input for ``-``."""
    if not isinstance(path, str | os.PathLike):
        raise SoftcmpError(f"path got a {type(path).__name__}. Give the name of a file.")
    name, file = os.fspath(path), folder / Path(path).expanduser()
    if name == "-":
        return _open_stream(sys.stdin.buffer, "standard input", options)
    if not file.exists():
        raise SoftcmpError(f"{name} does not exist.")
    if file.is_dir():
        return open_arrow(file, name, "parquet")
    if file.is_fifo():
        with file.open("rb") as stream:
            return _open_stream(stream, name, options)
    return _open_file(file, name, options)


def _open_stream(stream: IO[bytes], name: str, options: ReadOptions) -> Source:
    """Keep a stream in a temporary file, as a source may be read more than once."""
    folder = tempfile.TemporaryDirectory(prefix="softcmp-")
    file = Path(folder.name, "input")
    try:
        with file.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        source = _open_file(file, name, options)
    except BaseException:
        folder.cleanup()
        raise
    weakref.finalize(source, folder.cleanup)
    return source


def _open_file(file: Path, name: str, options: ReadOptions) -> Source:
    with file.open("rb") as stream:
        start = stream.read(8)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return open_workbook(file, name, options.sheet)
    if start.startswith(b"PAR1\x15"):
        return open_arrow(file, name, "parquet")
    if start.startswith(b"ARROW1\0"):
        return open_arrow(file, name, "feather")
    if start.startswith(b"\x93NUMPY"):
        return open_npy(file, name)
    if start.startswith(TIFF):
        raise SoftcmpError(
            f"{name} is a raster, not a table. Give it to compare_files or `softcmp compare`."
        )
    size = file.stat().st_size
    if start.startswith(b"\x1f\x8b"):
        size *= _GZIP_RATIO
        source = open_delimited(partial(gzip.GzipFile, file), name, options)  # type: ignore[arg-type]
    else:
        source = open_delimited(lambda: file.open("rb"), name, options)
    top = [cell for row in source.head[-100:] for cell in row]
    return replace(source, cells=size * len(top) / max(len(top) + sum(map(len, top)), 1))
