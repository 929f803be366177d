"""Write a command's result to standard output or a file, as text, JSON or CSV."""

import io
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import pandas as pd

from softcmp.cli.messages import printable
from softcmp.cli.options import Given
from softcmp.files.writing import atomic_output, check_output, write_csv


@dataclass(frozen=True)
class Output:
    """Where a result goes, and in what format."""

    path: str | None
    format: str

    @classmethod
    def chosen(cls, given: Given, inputs: Sequence[str] = ()) -> "Output":
        """Read the options, and refuse a file that cannot be written before any work is done."""
        path = None if given["output"] == "-" else given["output"]
        if path is not None:
            check_output(path, inputs)
        by_suffix = {".json": "json", ".csv": "csv"}.get(Path(path or "").suffix.lower(), "text")
        return cls(path, given.get("output_format") or by_suffix)

    def text(self, text: str) -> None:
        """Write text for people to read."""
        encoding = "utf-8" if self.path else sys.stdout.encoding
        with self._stream() as stream:
            stream.write(f"{printable(text)}\n".encode(encoding, "backslashreplace"))

    def json(self, value: Any) -> None:
        """Write strict JSON."""
        self.text(json.dumps(value, indent=2, allow_nan=False))

    def csv(self, frame: pd.DataFrame) -> None:
        """Write a table."""
        if self.path is None and sys.stdout.isatty():
            write_csv(frame, shown := io.BytesIO())
            self.text(shown.getvalue().decode().rstrip("\n"))
            return
        with self._stream() as stream:
            write_csv(frame, stream)

    @contextmanager
    def _stream(self) -> Iterator[IO[bytes]]:
        if self.path is None:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        else:
            with atomic_output(self.path) as temporary, temporary.open("wb") as stream:
                yield stream
