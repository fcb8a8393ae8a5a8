"""Prints the time and resident memory of one pyramid by ngff-zarr.

Usage: run_ngff.py SOURCE TARGET
"""

import sys

import dask.array
import ngff_zarr
from usage import printing_usage

# Of its two ways to take the mean of each window, this is the faster.
METHOD = ngff_zarr.Methods.ITKWASM_BIN_SHRINK

source, target = sys.argv[1:]
with printing_usage():
    values = dask.array.from_zarr(source)
    image = ngff_zarr.to_ngff_image(values, dims=["c", "y", "x"])
    levels = ngff_zarr.to_multiscales(
        image, scale_factors=[2, 4, 8, 16], method=METHOD, chunks=values.chunksize
    )
    ngff_zarr.to_ngff_zarr(target, levels, version="0.5")
