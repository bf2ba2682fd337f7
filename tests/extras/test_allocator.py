import platform
import subprocess
import sys
from pathlib import Path

import pytest

FAULTS = """
import resource, sys
from concurrent.futures import ThreadPoolExecutor
from detectors.speech.allocator import keep_freed_memory

def faults(_):
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    b"x" * 80_000_000
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

keep_freed_memory()
print(*ThreadPoolExecutor(1).map(faults, range(2)))
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other C libraries are left alone")
def test_a_thread_uses_a_large_block_again_without_page_faults():
    printed = subprocess.check_output([sys.executable, "-c", FAULTS], cwd=Path(__file__).parents[2])
    first, second = map(int, printed.split())
    assert second < first / 10
