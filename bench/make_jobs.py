#!/usr/bin/env python3
"""Write the stores of the `jobs` and `small` sections: make_jobs.py OUT [SEED]

OUT/small.json, which is written last, says what reading small.zarr must give.
"""

import hashlib
import json
import sys
import warnings
from pathlib import Path

import numcodecs
import numpy as np
import pandas as pd
import xarray as xr
import zarr

warnings.simplefilter("ignore")

LZ4 = [numcodecs.Blosc("lz4", 5, 1)]
SINGLE_ELEMENTS = 2000


def climate(rng: np.random.Generator) -> xr.Dataset:
    """A year of daily temperature-like float32 maps with 12 mantissa bits and gaps. 378 MB."""
    t, y, x = np.ogrid[0:365, 0:360, 0:720]
    data = (260 + 35 * np.sin(y / 115) + 6 * np.sin(x / 40 + t / 9) * np.cos(y / 25)).astype("<f4")
    data += 0.15 * rng.standard_normal(data.shape, dtype="f4")
    data = (data.view("<u4") & 0xFFFFF800).view("<f4")
    data[::5, 100:140, 200:320] = np.nan
    coords = {
        "time": pd.date_range("2021-01-01", periods=365),
        "lat": np.arange(360) / 2 - 89.75,
        "lon": np.arange(720) / 2,
    }
    return xr.Dataset({"t": (("time", "lat", "lon"), data)}, coords)


def write_cube(path: Path, year: xr.Dataset) -> None:
    """The whole year, with four maps to a chunk."""
    encoding = {"chunks": (4, 360, 720), "compressors": LZ4}
    year.to_zarr(path, mode="w", zarr_format=2, encoding={"t": encoding})


def write_packed(path: Path, year: xr.Dataset) -> None:
    """The first 128 days, packed into int16 by the CF conventions."""
    packing = {"dtype": "i2", "scale_factor": 0.01, "add_offset": 270.0, "_FillValue": -32768}
    encoding = {"chunks": (16, 180, 180), "compressors": LZ4, **packing}
    year.isel(time=slice(128)).to_zarr(path, mode="w", zarr_format=2, encoding={"t": encoding})


def write_grid(path: Path, rng: np.random.Generator) -> None:
    """Float64 noise v(x, y, z), for stacking. 210 MB."""
    grid = xr.Dataset({"v": (("x", "y", "z"), rng.standard_normal((128, 2048, 100)))})
    grid = grid.assign_coords(x=np.arange(128), y=np.arange(2048))
    grid.to_zarr(path, mode="w", encoding={"v": {"chunks": (64, 64, 100)}})


def digest(data: np.ndarray) -> str:
    """The SHA-256 of an array's bytes in C order."""
    return hashlib.sha256(data.tobytes()).hexdigest()


def write_small(out: Path, data: np.ndarray, rng: np.random.Generator) -> None:
    """4,608 chunks of 3.6 KB, and the hashes of all the values and of some single elements."""
    zarr.create_array(out / "small.zarr", data=data, chunks=(1, 30, 30), overwrite=True)
    points = rng.integers(0, data.shape, (SINGLE_ELEMENTS, data.ndim))
    expected = {
        "sha256": digest(data),
        "points": points.tolist(),
        "pointsSha256": digest(data[tuple(points.T)]),
    }
    (out / "small.json").write_text(json.dumps(expected))


def main(out: Path, seed: int) -> None:
    rng = np.random.default_rng(seed)
    year = climate(rng)
    write_cube(out / "cube.zarr", year)
    write_packed(out / "packed.zarr", year)
    write_grid(out / "grid.zarr", rng)
    write_small(out, year.t.values[:16], rng)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0)
