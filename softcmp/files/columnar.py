"""Parquet, Feather and .npy files as sources."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from softcmp.errors import SoftcmpError
from softcmp.files.cells import as_text
from softcmp.files.source import BATCH_CELLS, Batch, Request, Source, head_length

Columns = list[pa.Array]

_UNNAMED = re.compile(r"__index_level_\d+__|__null_dask_index__")


def open_arrow(path: Path, name: str, file_format: str) -> Source:
    """Open a Parquet file or folder, or a Feather file. A pandas index comes first."""
    import pyarrow.dataset  # slow to import

    with _damage_reported(name):
        dataset = pyarrow.dataset.dataset(path, format=file_format, partitioning="hive")
        if path.is_dir():  # part.2 holds the rows before those of part.10
            files = sorted(dataset.files, key=lambda file: (len(file), file))
            dataset = pyarrow.dataset.dataset(
                files, format=file_format, partitioning="hive", partition_base_dir=str(path)
            )
    if not (stored := dataset.schema.names):
        raise SoftcmpError(f"{name} holds no Parquet or Feather data.")
    index = (dataset.schema.pandas_metadata or {}).get("index_columns", [])
    with _damage_reported(name):
        groups = [
            group for file in dataset.get_fragments() for group in _groups(file, dataset.schema)
        ]
        levels = [stored.index(level) for level in index if level in stored]
        order = [*levels, *(i for i in range(len(stored)) if i not in levels)]
        if len(levels) == 1 < len(stored) and _starts_anew(dataset, stored[levels[0]]):
            levels, order = [], order[1:]
    ends = list(accumulate((length for length, _ in groups), initial=0))
    fields = [dataset.schema.field(i) for i in order]
    names = ["" if _UNNAMED.fullmatch(f.name) or _is_odd(f.type) else f.name for f in fields]
    ranges = _stored_ranges(index, ends[-1])
    names = [*ranges, *names]

    def batches(rows: int, span: range) -> Iterator[Columns]:
        for (length, read), start in zip(groups, ends, strict=False):
            for columns in read(rows) if start < span.stop and start + length > span.start else ():
                wanted = slice(max(span.start - start, 0), max(span.stop - start, 0))
                ids = [each[start : start + len(columns[0])][wanted] for each in ranges.values()]
                start += len(columns[0])
                if len(columns[0][wanted]):
                    yield [
                        *(pa.array(np.arange(each.start, each.stop, each.step)) for each in ids),
                        *_flattened([columns[i][wanted] for i in order]),
                    ]

    source = _source(name, names, len(names), ends, batches)
    return replace(source, index_levels=len(levels) + len(ranges))


def _stored_ranges(index: list[Any], length: int) -> dict[str, range]:
    """Give by its name a RangeIndex that is not the default. pandas stores only its ends."""
    ranges = {
        str(level["name"] or ""): range(level["start"], level["stop"], level["step"])
        for level in index
        if isinstance(level, dict)
    }
    return {
        n: ids for n, ids in ranges.items() if len(ids) == length and (n or ids != range(length))
    }


def _starts_anew(dataset: Any, level: str) -> bool:
    """Tell whether an index only numbers the rows within each file of a folder, as Dask's does."""
    if not _UNNAMED.fullmatch(level) or not pa.types.is_integer(dataset.schema.field(level).type):
        return False
    files = list(islice((file for file in dataset.get_fragments() if file.count_rows()), 2))
    if len(files) < 2:
        return False
    first, second = (file.to_table(dataset.schema, columns=[level])[level] for file in files)
    return bool(pc.any(pc.is_in(second, first.combine_chunks())).as_py())


def _groups(file: Any, schema: pa.Schema) -> list[tuple[int, Callable[[int], Iterator[Columns]]]]:
    """Give each group of rows in a dataset's file: its length, and a way to read it in batches."""
    from pyarrow import dataset, parquet

    if not isinstance(file, dataset.ParquetFileFragment):
        return [
            (
                file.count_rows(),
                lambda n: (b.columns for b in file.to_batches(schema, batch_size=n)),
            )
        ]
    in_path = dataset.get_partition_keys(file.partition_expression)
    metadata = file.metadata

    # Not through the dataset, whose scan decodes ahead of its consumer without bound.
    def read(group: int, rows: int) -> Iterator[Columns]:
        stream = {"pre_buffer": False, "buffer_size": 1 << 20}
        with parquet.ParquetFile(file.path, metadata=metadata, **stream) as reader:
            for batch in reader.iter_batches(rows, [group]):
                stored = dict(zip(batch.schema.names, batch.columns, strict=True))
                yield [
                    stored[field.name].cast(field.type)
                    if field.name in stored
                    else pa.repeat(pa.scalar(in_path.get(field.name), field.type), len(batch))
                    for field in schema
                ]

    groups = range(metadata.num_row_groups)
    return [(metadata.row_group(k).num_rows, partial(read, k)) for k in groups]


def _is_odd(kind: pa.DataType) -> bool:
    """Tell nested and binary columns, such as geometries, which hold no classes."""
    tests = (pa.types.is_nested, pa.types.is_binary, pa.types.is_large_binary)
    return any(test(kind) for test in tests)


def _flattened(columns: Columns) -> Columns:
    return [pa.nulls(len(each), pa.string()) if _is_odd(each.type) else each for each in columns]


def open_npy(path: Path, name: str) -> Source:
    """Open an array of one or two dimensions without loading it, and never a pickle."""
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise SoftcmpError(
            f"{name} is cut off, or holds Python objects, which are unsafe to load ({error}) "
            "Save numbers, or text with astype(str)."
        ) from None
    if array.ndim not in (1, 2) or array.dtype.kind not in "biufUS" or not array.size:
        raise SoftcmpError(
            f"{name} holds {array.dtype} in the shape {array.shape}. "
            "Save a vector of labels or a matrix with a row for each observation."
        )
    length = len(array)
    dtype = str if array.dtype.kind in "US" else array.dtype.newbyteorder("=")
    dtype = np.float32 if dtype == np.float16 else dtype

    def batches(rows: int, span: range) -> Iterator[Columns]:
        for start in span[::rows]:
            # A map of its own for each batch lets go of the pages that were read.
            block = np.load(path, mmap_mode="r").reshape(length, -1)[: span.stop][start:][:rows]
            yield [pa.array(column) for column in np.array(block.T, dtype, order="C")]

    width = array.size // length
    ends = [*range(0, length, max(BATCH_CELLS // width, 1)), length]
    return _source(name, None, width, ends, batches)


def _source(
    name: str,
    names: list[str] | None,
    width: int,
    ends: list[int],
    batches: Callable[[int, range], Iterator[Columns]],
) -> Source:
    length = head_length(width, name)
    head = [] if names is None else [[each.strip() for each in names]]
    complete = True
    with _damage_reported(name):
        for columns in batches(length, range(ends[-1])):
            if len(head) >= length:
                complete = False
                break
            texts = [as_text(column).to_pylist() for column in columns]
            head.extend(map(list, zip(*texts, strict=True)))

    def read(request: Request) -> Iterator[Batch]:
        span = request.span or range(ends[-1])
        first = span.start + 1
        with _damage_reported(name):
            for columns in batches(max(BATCH_CELLS // width, 256), span):
                yield Batch(columns, _counted_from(first, name))
                first += len(columns[0])

    return Source(name, head, complete, read, names is not None, cells=ends[-1] * width, ends=ends)


def _counted_from(first: int, name: str) -> Callable[[int], str]:
    return lambda row: f"{name}, row {first + row}"


@contextmanager
def _damage_reported(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise SoftcmpError(f"{name} is damaged or cannot be read: {error}") from None
