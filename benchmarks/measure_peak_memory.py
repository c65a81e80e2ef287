"""Print the value, the elapsed seconds and the peak bytes of one score, excluding its input. Requires Linux.

    python measure_peak_memory.py SCORE INDPTR_X.npy INDICES_X.npy INDPTR_Y.npy INDICES_Y.npy

This runs in a separate process, because reuse of previously allocated memory would lower the measured peak.
"""

import re
import sys
import time
from pathlib import Path

import numpy as np

import fastonmi as fo


def read_status_bytes(field_name):
    """Return a memory field of /proc/self/status, in bytes."""
    return 1024 * int(re.search(rf"{field_name}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


score_name, *paths = sys.argv[1:]
arrays = [np.load(path) for path in paths]
initial_rss_bytes, start_time = read_status_bytes("VmRSS"), time.perf_counter()
score = getattr(fo.compare(fo.Cover.from_csr(*arrays[:2]), fo.Cover.from_csr(*arrays[2:])), score_name)
print(score, time.perf_counter() - start_time, read_status_bytes("VmHWM") - initial_rss_bytes)
