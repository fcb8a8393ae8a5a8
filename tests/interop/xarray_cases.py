"""Datasets for the xarray tests, and their values as JSON."""

import cftime
import numpy as np
import xarray as xr

CALENDARS = ["standard", "proleptic_gregorian", "julian", "noleap", "all_leap", "360_day"]
COMPLEX_FILL_VALUE = -9 + 0j


def weather():
    random = np.random.default_rng(0)
    time = np.arange("2020-02-26T00", "2020-03-04T00", 12, dtype="M8[h]").astype("M8[ns]")
    heat = random.uniform(250, 300, (len(time), 4, 5))
    heat[1, 2, 3] = np.nan
    seen = time.copy()
    seen[3] = np.datetime64("NaT")
    ds = xr.Dataset(
        {
            "heat": (("time", "lat", "lon"), heat, {"units": "K", "valid_range": [0.0, np.inf]}),
            "rain": (("lon", "lat"), np.where(heat[1].T > 290, np.nan, heat[1].T).astype("f4")),
            "count": (("lat", "lon"), np.arange(20, dtype="i2").reshape(4, 5)),
            "cloud": ("lon", [0, 200, np.nan, 254, 7]),
            "gaps": ("lon", [1, np.nan, 3, 4, 5]),
            "land": ("lon", [True, False, True, True, False]),
            "seen": ("time", seen),
            "lead": ("lat", np.array([0, 6, 12, 18], "m8[h]").astype("m8[ns]")),
            "time_bounds": (("time", "edge"), np.stack([time, time + np.timedelta64(12, "h")], 1)),
            "wave": ("lon", [1j, np.nan, 2, 3, 4]),
            "level": ((), 850.0),
        },
        coords={
            "time": ("time", time, {"bounds": "time_bounds"}),
            "lat": np.array([48.3, 48.2, 48.1, 48.0], "f4"),
            "lon": np.arange(5) * 2.5,
            "site": ("lon", np.array(["a", "bé", "c", "d", "e"], object)),
            "code": ("lat", ["N", "NE", "S", "SW"]),
            "area": (("lat", "lon"), random.uniform(1, 2, (4, 5))),
            "height": 2.0,
            "member": [10, 20],
        },
        attrs={"title": "Weather", "version": 1.0, "gap": np.nan},
    )
    encoding = {
        "heat": {
            "dtype": "i2",
            "scale_factor": 0.01,
            "add_offset": 275.0,
            "_FillValue": -32768,
            "chunks": (4, 2, 3),
        },
        "rain": {"_FillValue": -9999.0},
        "cloud": {"dtype": "i1", "_Unsigned": "true", "_FillValue": -1},
        "wave": {"_FillValue": COMPLEX_FILL_VALUE},
        "gaps": {"dtype": "i4", "missing_value": -5},
        "time": {"units": "hours since 2000-01-01 06:00:00", "dtype": "i4"},
    }
    return ds, encoding


def as_json(variable):
    """A variable's dimensions and flat values, as `listed` in support/datasets.mjs gives them."""
    values = variable.values.ravel()
    if values.dtype.kind == "M":
        values = np.where(np.isnat(values), np.nan, values.astype("M8[ms]").astype("i8"))
    elif values.dtype.kind == "m":
        values = values.astype("m8[h]").astype("i8")
    elif values.dtype.kind == "b":
        values = values.astype("u1")
    elif values.dtype.kind == "c":
        # xarray masks complex numbers, whereas zarr-wasm gives the stored fill value.
        values = np.where(np.isnan(values), COMPLEX_FILL_VALUE, values)
        values = np.stack([values.real, values.imag], axis=-1).ravel()
    return {
        "dims": list(variable.dims),
        "values": [None if value != value else value for value in values.tolist()],
    }


def describe(ds, skip=()):
    return {name: as_json(variable) for name, variable in ds.variables.items() if name not in skip}


def dates(numbers, units, calendar):
    return [date.isoformat() for date in cftime.num2date(numbers, units, calendar)]
