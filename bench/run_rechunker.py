"""Prints the time and resident memory of one rechunk by rechunker.

Usage: run_rechunker.py SOURCE TARGET TEMP CHUNKS MAX_MEM
"""

import json
import re
import sys
import time
from pathlib import Path

import dask.array
import zarr
from rechunker import rechunk


def resident(field: str) -> int:
    """The bytes in a field of this process's status, such as VmRSS or its peak, VmHWM."""
    found = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) * 1024


source, target, temp, chunks, max_mem = sys.argv[1:]
before = resident("VmRSS")
start = time.perf_counter()
with dask.config.set(scheduler="threads"):
    lengths = tuple(map(int, chunks.split(",")))
    rechunk(zarr.open(source, mode="r"), lengths, int(max_mem), target, temp_store=temp).execute()
seconds = time.perf_counter() - start
peak = resident("VmHWM")
print(json.dumps({"seconds": seconds, "peak": peak, "growth": peak - before}))
