"""Writes the stores for the tests of the command line, and judges what it prints and writes.

It makes the stores in the folder that it is given. Then it evaluates each line of its input, a
JSON string of Python, and answers with a line of JSON: null, or what went wrong.
"""

import io
import json
import os
import sys
import traceback
import warnings

import numpy as np
import pandas as pd
import xarray as xr
import zarr

warnings.simplefilter("ignore")


def weather():
    shape = (10, 2, 3)
    dims = ("time", "level", "lat")
    packed = 250 + np.arange(60).reshape(shape) * 0.37
    packed[1, 0, 1] = np.nan
    wind = (np.arange(60, dtype="f4").reshape(shape) - 7) / 10
    wind[2, 1, 0] = np.nan
    coords = {
        "time": pd.date_range("2020-01-30", periods=10, freq="12h"),
        "level": [850, 500],
        "lat": np.array([50.1, 48.1, 46.1], "f4"),
        "site": ("lat", np.array(["a:b", "c, d", "e"], object)),
    }
    variables = {"t": (dims, packed, {"units": "K"}), "wind": (dims, wind)}
    dataset = xr.Dataset(variables, coords, {"title": "Weather"})
    packing = {"dtype": "i2", "scale_factor": 0.01, "add_offset": 260.0, "_FillValue": -32768}
    dataset["t"].encoding = {**packing, "chunks": (3, 1, 2)}
    dataset["wind"].encoding = {"_FillValue": -999.0}
    return dataset


def write_odd_variables(path, zarr_format):
    instants = ["2020-01-01T00:00:00.000000001", "NaT", "2020-01-01T00:00:00.000000002"]
    dataset = xr.Dataset(
        {
            "big": ("n", np.array([2**62 + 1, -1, 2**62 + 2])),
            "when": ("n", np.array(instants, "M8[ns]")),
            "text": ("n", np.array(["=1+1", "\x1b[2J\x9b", 'a "b",\nc'], object)),
            "flag": ("n", [True, False, True]),
            "z": ("n", np.array([0.1 + 2j, np.nan, -1j], "c8")),
            "scalar": ((), 2.5),
        }
    )
    dataset["big"].encoding = {"_FillValue": -1}
    dataset.to_zarr(path, zarr_format=zarr_format)


def write_plain_group(path):
    group = zarr.open_group(path, mode="w", zarr_format=2)
    group.create_array("grid", data=np.arange(12).reshape(3, 4), fill_value=5, chunks=(2, 3))
    group.create_array("empty", shape=(0, 3), dtype="f4")
    group.create_array("scalar", data=np.array(7, "u1"), fill_value=7)
    record = [("id", "<u8"), ("name", "<U3"), ("x", "<f4")]
    group.create_array("records", data=np.array([(2**64 - 1, "ab", 0.1)], record))
    group.create_array("sub/extremes", data=np.array([np.inf, -0.0, np.nan, 1e300]))


def write_stores():
    for zarr_format in (2, 3):
        weather().to_zarr(f"v{zarr_format}.zarr", zarr_format=zarr_format)
        write_odd_variables(f"odd{zarr_format}.zarr", zarr_format)
    write_plain_group("plain.zarr")
    matrix = xr.Dataset({"m": (("x", "x"), [[1, 2], [3, 4]])}, {"x": [10, 20]})
    matrix.to_zarr("matrix.zarr")
    days = xr.date_range("2000-02-28", periods=4, calendar="360_day", use_cftime=True)
    xr.Dataset({"v": ("time", [1, 2, 3, 4])}, {"time": days}).to_zarr("model.zarr")


def store_at(path):
    return zarr.storage.ZipStore(path, mode="r") if path.endswith(".zip") else path


def dataset_at(path, **options):
    return xr.open_zarr(store_at(path), chunks=None, **options).load()


def node_at(path):
    return zarr.open(store_at(path), mode="r")


def check_rows(text, expected):
    """The CSV or JSON has the rows of xarray's table, in the same order."""
    frame = expected.to_dataframe(dim_order=list(expected[next(iter(expected))].dims))
    frame = frame.reset_index()
    if text.startswith("["):
        printed = pd.DataFrame(json.loads(text))
    else:
        printed = pd.read_csv(io.StringIO(text), float_precision="round_trip")
    assert sorted(printed.columns) == sorted(frame.columns), printed.columns
    for name, column in frame.items():
        values = pd.to_datetime(printed[name]) if name == "time" else printed[name]
        assert len(values) == len(column), (len(values), len(column))
        np.testing.assert_array_equal(values.astype(column.dtype), column, name)


def check_stats(text, expected):
    rows = {row["name"]: row for row in json.loads(text)}
    for name, variable in expected.data_vars.items():
        row = rows[name]
        assert (row["count"], row["missing"]) == (variable.count(), variable.isnull().sum()), row
        extremes = np.array([row["min"], row["max"]], variable.dtype)
        np.testing.assert_array_equal(extremes, [variable.min(), variable.max()])
        exact = variable.astype("f8")
        np.testing.assert_allclose([row["mean"], row["std"]], [exact.mean(), exact.std()], 1e-12)


def serve():
    for line in sys.stdin:
        try:
            exec(json.loads(line), globals())
            failure = None
        except Exception:
            failure = traceback.format_exc()
        print(json.dumps(failure), flush=True)


os.chdir(sys.argv[1])
write_stores()
source = dataset_at("v3.zarr")
serve()
