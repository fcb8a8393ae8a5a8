"""Prints the time and resident memory of one rechunk by rechunker.

Usage: run_rechunker.py SOURCE TARGET TEMP CHUNKS MAX_MEM
"""

import sys

import dask.array
import zarr
from rechunker import rechunk
from usage import printing_usage

source, target, temp, chunks, max_mem = sys.argv[1:]
with printing_usage(), dask.config.set(scheduler="threads"):
    lengths = tuple(map(int, chunks.split(",")))
    rechunk(zarr.open(source, mode="r"), lengths, int(max_mem), target, temp_store=temp).execute()
