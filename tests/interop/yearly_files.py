"""Seeded files of one dataset, a stretch of time each, which are all encoded in their own way."""

import numpy as np
import xarray as xr

LATITUDES = [50.0, 47.5, 45.0, 42.5]
LONGITUDES = [0.0, 60.0, 120.0, 180.0, 240.0, 300.0]
STEPS_PER_FILE = 3

HEAT_ENCODINGS = [
    {"dtype": "i2", "scale_factor": 0.25, "add_offset": 270.0, "_FillValue": -9999},
    {"dtype": "i2", "scale_factor": 0.125, "add_offset": 280.0, "_FillValue": 32767},
    {"dtype": "u1", "scale_factor": 0.25, "add_offset": 260.0, "_FillValue": 255},
    {"dtype": "f4", "_FillValue": -1.0},
    {"dtype": "f8"},
]
TIME_ENCODINGS = [
    {"units": "hours since 2020-01-01", "dtype": "i4"},
    {"units": "days since 1900-01-01", "dtype": "f8"},
    {"units": "minutes since 2019-06-30 12:00", "dtype": "i8"},
]


def pick(random, items):
    return items[random.integers(len(items))]


def write_file(random, index, path):
    """The `index`th stretch of six-hourly steps."""
    steps = np.arange(STEPS_PER_FILE) + STEPS_PER_FILE * index
    time = np.datetime64("2020-02-28", "ns") + steps * np.timedelta64(6, "h")
    shape = (len(time), len(LATITUDES), len(LONGITUDES))
    heat = 270 + random.integers(0, 80, shape) / 4
    heat[random.random(shape) < 0.2] = np.nan
    storms = random.integers(0, 100, shape[:2]).astype(pick(random, ["i1", "u1", "i2", "i4"]))
    word = pick(random, ["a", "dry", "unsettled"])
    ds = xr.Dataset(
        {
            "heat": (("time", "lat", "lon"), heat),
            "storms": (("time", "lat"), storms),
            "report": ("time", np.array([f"{word}{step}" for step in steps], pick(random, "UO"))),
            "land": ("lon", np.arange(len(LONGITUDES)) % 2 == 0),
        },
        coords={"time": time, "lat": LATITUDES, "lon": LONGITUDES, "rank": ("lat", [2, 0, 2, 1])},
    )
    if random.random() < 0.3:
        ds["heat"] = ds.heat.transpose("lon", "time", "lat")
    chunks = tuple(int(length) for length in random.integers(1, 4, 3))
    encoding = {
        "heat": pick(random, HEAT_ENCODINGS) | {"chunks": chunks},
        "time": dict(pick(random, TIME_ENCODINGS)),
    }
    ds.to_zarr(path, zarr_format=pick(random, [2, 3]), encoding=encoding)


def write_files(seed, count, folder):
    random = np.random.default_rng(seed)
    for index in range(count):
        write_file(random, index, f"{folder}/{seed}-{index}")


def round_the_seam(ds, lon, start, stop):
    """xarray has no periods. This walks eastwards from `start`, a degree at a time."""
    degrees = [degree % 360 for degree in range(start, start + (stop - start) % 360 + 1)]
    return ds.sel({lon: [degree for degree in degrees if degree in ds[lon].values]})
