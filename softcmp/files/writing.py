"""Write files whole or not at all, and CSV that is safe to open in a spreadsheet."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from softcmp.errors import SoftcmpError
from softcmp.files.cells import FORMULA, NUMBER

FilePath = str | os.PathLike[str]


def check_output(path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Refuse an output that would replace an input or has nowhere to go, before work is done."""
    target = Path(path).resolve()
    if target.is_dir():
        raise SoftcmpError(f"The output {path} is a folder. Give the name of a file.")
    if not target.parent.is_dir():
        raise SoftcmpError(f"The folder of the output {path} does not exist.")
    for source in map(Path, inputs):
        if source.exists() and (
            (target.exists() and target.samefile(source)) or source.resolve() in target.parents
        ):
            raise SoftcmpError(f"The output {path} would change the input {source}. Give another.")


@contextmanager
def atomic_output(path: FilePath, inputs: Iterable[FilePath] = ()) -> Iterator[Path]:
    """Give a temporary path with the same suffix, which becomes `path` if all goes well."""
    check_output(path, inputs)
    if Path(path).exists() and not Path(path).is_file():  # a pipe or device cannot be replaced
        yield Path(path)
        return
    target = Path(path).resolve()
    temporary = target.with_name(f".softcmp-{secrets.token_hex(6)}{target.suffix}")
    try:
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        raise SoftcmpError(f"{path} could not be written: {error.strerror or error}.") from None
    finally:
        temporary.unlink(missing_ok=True)


def write_csv(frame: pd.DataFrame, stream: IO[bytes], *, header: bool = True) -> None:
    """Write a frame at full precision, with its index unless that is a RangeIndex.

    Later blocks of the same table are written with ``header=False``.
    """
    names = [str(name) for name in frame.columns]
    columns = [frame.iloc[:, i] for i in range(frame.shape[1])]
    if not isinstance(frame.index, pd.RangeIndex):
        name = "id" if frame.index.name is None else str(frame.index.name)
        names, columns = ["" if name in names else name, *names], [frame.index, *columns]
    table = pa.table([_cells(each) for each in columns], _guarded(pa.array(names)).to_pylist())
    pyarrow.csv.write_csv(
        table, stream, pyarrow.csv.WriteOptions(include_header=header, batch_size=16_384)
    )


def _cells(column: pd.Series | pd.Index) -> pa.Array:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.array.codes
        names = _cells(column.dtype.categories).cast(pa.string())
        return names.take(pa.array(codes, mask=codes < 0)).fill_null("")
    if pd.api.types.is_numeric_dtype(column.dtype):
        return pa.array(column, from_pandas=True)
    return _guarded(pa.array(column.astype("string[pyarrow]")).cast(pa.string())).fill_null("")


def _guarded(text: pa.Array) -> pa.Array:
    """Put an apostrophe before text that a spreadsheet would run. Numbers stay numbers."""
    runs = pc.match_substring_regex(text, f"^{FORMULA}")
    if not pc.any(runs).as_py():
        return text
    runs = pc.and_not(runs, pc.match_substring_regex(text, NUMBER["."].pattern))
    return pc.if_else(runs, pc.binary_join_element_wise("'", text, ""), text)
