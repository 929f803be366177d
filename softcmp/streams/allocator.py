"""Have glibc keep one block's temporaries for the next.

Otherwise it hands their pages back to the system after every block, and mapping them anew takes
as long as the arithmetic.
"""

import ctypes
import os
import platform
from functools import cache

import numpy as np

_LARGEST_KEPT = 31 << 20  # glibc adapts to arrays of up to 32 MB
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h


@cache
def reuse_freed_memory() -> None:
    """Raise the allocator's limits, no further than it would for a program with larger arrays."""
    np.empty(_LARGEST_KEPT, np.uint8)  # freeing this is what it adapts to
    # Dask starts its workers with a setting that switches the adapting off.
    if "MALLOC_TRIM_THRESHOLD_" in os.environ and platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, _LARGEST_KEPT)
        mallopt(_M_TRIM_THRESHOLD, 2 * _LARGEST_KEPT)
