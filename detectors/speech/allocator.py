"""Has the C library keep freed memory for the next layer of the model.

Each layer's attention takes over 100 MB. By default glibc maps so large a block afresh each time,
and the page faults cost a quarter of a transcript's time.
"""

import ctypes
import platform

# From glibc's malloc.h.
M_TRIM_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -4, -8
KEPT_BYTES = 1 << 30


def keep_freed_memory() -> None:
    """For the whole process. Call it before the model's thread starts."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        # A thread's own arena cannot hold a block of over 64 MB.
        mallopt(M_ARENA_MAX, 1)
        mallopt(M_MMAP_MAX, 0)
        mallopt(M_TRIM_THRESHOLD, KEPT_BYTES)
