"""Add up sheets where they are made: in threads here, or as a tree on Dask's scheduler."""

import ctypes
import os
import platform
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from operator import call
from typing import Any

from softcmp.arrays import in_threads
from softcmp.errors import SoftcmpError
from softcmp.progress import track
from softcmp.streams.parts import Job, Sheet

Task = Callable[[], Sheet]

_BRANCHES = 8
_CONNECT_SECONDS = 10
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h


def run_tasks(job: Job, tasks: Sequence[Task], scheduler: str | None) -> Sheet:
    """Run tasks that each read their own share of some files, and add their sheets in order."""
    if scheduler is None:
        with closing(in_threads(call, tasks)) as sheets:
            return job.add(track(sheets, "Comparing", len(tasks)))
    with _connected(scheduler) as client:
        from dask import delayed

        leaves = [delayed(on_worker)(delayed(task, traverse=False)) for task in tasks]
        return add_as_tree(job, leaves, client)


def add_as_tree(job: Job, leaves: Sequence[Any], client: Any = None) -> Sheet:
    """Compute delayed sheets, of which only the sum comes back."""
    from dask import delayed

    while len(leaves) > 1:
        starts = range(0, len(leaves), _BRANCHES)
        leaves = [delayed(job.add)(leaves[start : start + _BRANCHES]) for start in starts]
    sheet: Sheet = leaves[0].compute(scheduler=client)
    return sheet


def on_worker(task: Callable[..., Sheet], *pieces: Any) -> Sheet:
    """Run one of Dask's tasks."""
    _reuse_freed_memory()
    return task(*pieces)


@cache
def _reuse_freed_memory() -> None:
    """Let glibc keep a block's temporaries for the next block, as it does outside Dask.

    Dask starts workers with a setting under which each array's pages are mapped anew, which
    doubles the time of a pass. These limits are the largest that glibc would choose by itself.
    """
    if "MALLOC_TRIM_THRESHOLD_" in os.environ and platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 64 << 20)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise SoftcmpError(
            "scheduler= needs Dask. Install it with: pip install 'softcmp[dask]'"
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SoftcmpError(
            f"No Dask scheduler answers at {address!r} ({error}). Give the address that "
            "'dask scheduler' prints, such as tcp://10.0.0.5:8786."
        ) from None
    with client:  # closing it cancels whatever has not run
        yield client
