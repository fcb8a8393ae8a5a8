"""Seeded random datasets, with every kind of variable and of mask that xarray writes."""

import numpy as np
import xarray as xr

INTEGERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]


def pick(random, items):
    return items[random.integers(len(items))]


def with_gaps(random, values, gap):
    """Some elements become `gap`. So may a whole row, which leaves chunks with nothing else."""
    values[random.random(values.shape) < 0.25] = gap
    if values.ndim > 0 and random.random() < 0.5:
        values[0] = gap
    return values


def small_numbers(random, shape, dtype="f8"):
    """Many are zero, which is the fill value that Zarr gives where none is chosen."""
    return with_gaps(random, np.array(random.integers(0, 9, shape), dtype), 0)


def plain_integers(random, shape):
    return small_numbers(random, shape, pick(random, INTEGERS)), {}


def masked_integers(random, shape):
    dtype = pick(random, INTEGERS)
    limits = np.iinfo(dtype)
    # xarray writes a mask by way of float64, which must hold it.
    mask = pick(random, [100, limits.max >> 11 << 11 or limits.max, limits.min or 99])
    name = pick(random, ["_FillValue", "_FillValue", "missing_value"])
    return with_gaps(random, small_numbers(random, shape), np.nan), {"dtype": dtype, name: mask}


def packed(random, shape):
    encoding = {"dtype": "i2", "scale_factor": 0.5, "add_offset": 4.0, "_FillValue": -9999}
    return with_gaps(random, small_numbers(random, shape), np.nan), encoding


def unsigned(random, shape):
    values = with_gaps(random, np.array(small_numbers(random, shape) * 30), np.nan)
    return values, {"dtype": "i1", "_Unsigned": "true", "_FillValue": -1}


def floats(random, shape):
    values = with_gaps(random, small_numbers(random, shape, pick(random, ["f4", "f8"])), np.nan)
    masks = [{}, {"_FillValue": None}, {"_FillValue": -9999.0}, {"_FillValue": 1e20}]
    return values, pick(random, [*masks, {"_FillValue": None, "missing_value": -1.0}])


def complex_numbers(random, shape):
    values = with_gaps(random, small_numbers(random, shape, "c16"), -9 + 1j)
    return values, pick(random, [{}, {"_FillValue": -9 + 1j}])


def booleans(random, shape):
    return small_numbers(random, shape, "?"), {}


def times(random, shape):
    values = np.array(np.datetime64("2020-01-01", "ns") + small_numbers(random, shape, "m8[h]"))
    units = {"units": "hours since 2020-01-01"}
    if random.random() < 0.3:
        return values, units
    masks = [{"dtype": "i8"}, {"dtype": "i4", "_FillValue": -1}, {"dtype": "f8"}]
    return with_gaps(random, values, np.datetime64("NaT")), units | pick(random, masks)


def durations(random, shape):
    values = small_numbers(random, shape, "m8[h]").astype("m8[ns]")
    return with_gaps(random, values, np.timedelta64("NaT")), {"units": "hours", "dtype": "i8"}


def text(random, shape):
    words = np.array(["", "NA", "é", "sea"])[random.integers(0, 4, shape)]
    values = with_gaps(random, np.array(words, "U3"), "")
    if random.random() < 0.5:
        return values.astype(object), {}
    # xarray refuses a mask in a string's encoding, so `write` gives this one as an attribute.
    return values, pick(random, [{}, {"mask": "NA"}, {"mask": ""}])


def byte_strings(random, shape):
    words = np.array([b"", b"NA", b"sea"])[random.integers(0, 3, shape)]
    return np.array(words, "S3"), pick(random, [{}, {"_FillValue": b"NA"}])


KINDS = [
    plain_integers,
    masked_integers,
    masked_integers,
    packed,
    unsigned,
    floats,
    floats,
    complex_numbers,
    booleans,
    times,
    durations,
    text,
    byte_strings,
]


def write(seed, path, zarr_format):
    """Writes a dataset with a variable of each kind. Odd seeds give consolidated ones."""
    random = np.random.default_rng(seed)
    sizes = {"time": int(random.integers(1, 5)), "x": int(random.integers(1, 4))}
    days = np.datetime64("2020-01-01", "ns") + np.arange(sizes["time"]).astype("m8[D]")
    dataset = xr.Dataset(coords={"time": days, "x": np.arange(sizes["x"])}, attrs={"seed": seed})
    encodings = {}
    for index, kind in enumerate(KINDS):
        dims = pick(random, [("time", "x"), ("time", "x"), ("x", "time"), ("time",), ()])
        values, encoding = kind(random, tuple(sizes[dim] for dim in dims))
        name = f"{kind.__name__}_{index}"
        attrs = {"_FillValue": encoding.pop("mask")} if "mask" in encoding else {}
        dataset[name] = xr.Variable(dims, values, attrs)
        chunks = tuple(int(random.integers(1, sizes[dim] + 1)) for dim in dims)
        encodings[name] = encoding | ({"chunks": chunks} if dims else {})
    dataset.to_zarr(
        path,
        zarr_format=zarr_format,
        encoding=encodings,
        consolidated=bool(seed % 2),
        write_empty_chunks=False,
    )


def differences(source_path, copy_paths, *, consolidated):
    """What xarray reads differently in each copy. `consolidated` is how it must open them."""
    source = xr.open_zarr(source_path, chunks=None).load()
    found = []
    for path in copy_paths:
        copy = xr.open_zarr(path, chunks=None, consolidated=consolidated).load()
        try:
            xr.testing.assert_identical(copy, source)
            for name, variable in source.variables.items():
                assert copy[name].dtype == variable.dtype, f"{name} is {copy[name].dtype}"
        except AssertionError as error:
            found.append(f"{path}: {error}")
    return found
