"""Does whole jobs as an xarray user would, on request: a line of JSON in, a line out.

Usage: python_jobs.py STORES OUT

`{"run": JOB}` does a job and answers with its milliseconds. A job that saves does so at OUT.
`{"check": RESULT, "tolerance": N}` fails unless zarr-wasm's result is that of the last job done
here. job-runner.mjs describes RESULT.
"""

import gc
import json
import shutil
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cf_xarray
import numpy as np
import xarray as xr
import zarr

warnings.simplefilter("ignore")

STORES = Path(sys.argv[1])
OUT = Path(sys.argv[2])


def cube() -> xr.Dataset:
    return xr.open_zarr(STORES / "cube.zarr")


def rechunk() -> None:
    series = cube().chunk(time=-1, lat=30, lon=30)
    series.t.encoding["chunks"] = (365, 30, 30)
    series.to_zarr(OUT, mode="w", zarr_format=2)


def stack() -> None:
    grid = xr.open_zarr(STORES / "grid.zarr")
    stacked = grid.stack(px=("x", "y")).chunk(px=4096).drop_encoding()
    cf_xarray.encode_multi_index_as_compress(stacked, "px").to_zarr(OUT, mode="w")


# A job either returns a loaded dataset with the variable `t`, or saves one and returns None.
JOBS: dict[str, Callable[[], xr.Dataset | None]] = {
    "load-packed": lambda: xr.open_zarr(STORES / "packed.zarr", chunks=None).load(),
    "rechunk": rechunk,
    "stack": stack,
    "mean-map": lambda: cube().mean("time").load(),
    "mean-series": lambda: cube().mean(["lat", "lon"]).load(),
    "monthly": lambda: cube().resample(time="MS").mean().load(),
    "coarsen": lambda: cube().coarsen(lat=4, lon=4).mean().load(),
    "expression": lambda: ((cube() - 273.15) ** 2).max("time").load(),
}


def check_loaded(ours: dict[str, Any], expected: xr.Dataset, tolerance: float) -> None:
    """Compares the data type, the shape and every value."""
    values = np.fromfile(ours["path"], ours["dtype"]).reshape(ours["shape"])
    np.testing.assert_allclose(values, expected.t.values, rtol=tolerance, strict=True)


def storage_of(path: Path, name: str) -> tuple[object, ...]:
    """The settings that decide how much work it is to write an array."""
    array = zarr.open_array(path / name, mode="r")
    codecs = (array.filters, array.serializer, array.compressors)
    return (array.metadata.zarr_format, array.dtype, array.chunks, array.shards, codecs)


def check_saved(path: Path) -> None:
    """Compares every value and label, and the chunks and codecs of the data variables."""
    expected = xr.open_zarr(OUT, chunks=None)
    xr.testing.assert_equal(xr.open_zarr(path, chunks=None), expected)
    for name in map(str, expected.data_vars):
        ours = storage_of(path, name)
        theirs = storage_of(OUT, name)
        if ours != theirs:
            raise AssertionError(f"zarr-wasm stored {name} as {ours}, and xarray as {theirs}")


def main() -> None:
    result: xr.Dataset | None = None
    for line in sys.stdin:
        match json.loads(line):
            case {"run": job}:
                result = None
                shutil.rmtree(OUT, ignore_errors=True)
                gc.collect()
                start = time.perf_counter()
                result = JOBS[job]()
                print((time.perf_counter() - start) * 1000, flush=True)
            case {"check": ours, "tolerance": tolerance}:
                if result is None:
                    check_saved(Path(ours["path"]))
                else:
                    check_loaded(ours, result, tolerance)
                print("true", flush=True)
            case request:
                raise ValueError(f"unknown request: {request}")


if __name__ == "__main__":
    main()
