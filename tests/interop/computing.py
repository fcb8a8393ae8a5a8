"""What NumPy and xarray compute, in a form that keeps every digit on its way through JSON."""

import itertools

import numpy as np
import xarray as xr

FORMULA_NAMES = {name: getattr(np, name) for name in dir(np) if not name.startswith("_")}


def exact_json(values):
    values = np.asarray(values)
    flat = values.astype("u1") if values.dtype.kind == "b" else values
    texts = [str(value) for value in flat.ravel().tolist()]
    return {"dtype": values.dtype.name, "shape": list(values.shape), "values": texts}


def attempt(code, names):
    """The value of the code, or None where NumPy refuses it."""
    try:
        with np.errstate(all="ignore"):
            return exact_json(eval(code, FORMULA_NAMES | names))
    except (TypeError, ValueError, OverflowError):
        return None


def reduce(method, values, axes, skips_nan=True, ddof=0):
    """Floats are reduced in float64, and then given the type that NumPy would give."""
    if method == "count":
        return np.sum(values == values, axes)
    name = f"nan{method}" if skips_nan else method
    options = {"ddof": ddof} if method == "std" else {}
    if values.dtype.kind != "f":
        result = getattr(np, method)(values, axes, **options)
    else:
        result = getattr(np, name)(values.astype("f8"), axes, **options).astype(values.dtype)
    # NumPy's own functions differ on whether too few values give NaN or infinity.
    return np.where(np.isinf(result), np.nan, result).astype(result.dtype) if ddof else result


def mode(values):
    """The least of the commonest values that are not NaN."""
    distinct, counts = np.unique(values[values == values], return_counts=True)
    return distinct[counts.argmax()] if counts.size else values.dtype.type(np.nan)


def coarsen(method, values, widths):
    """Reduces one window at a time."""
    starts = [range(0, length, width) for length, width in zip(values.shape, widths, strict=True)]
    results = []
    for corner in itertools.product(*starts):
        pairs = zip(corner, widths, strict=True)
        window = values[tuple(slice(start, start + width) for start, width in pairs)]
        if method in ("first", "mode"):
            results.append(window.flat[0] if method == "first" else mode(window))
        else:
            results.append(reduce(method, window, None))
    return np.array(results).reshape([len(own) for own in starts])


def describe_variable(variable):
    """Dates are ISO text, to the second."""
    values = variable.values
    if values.dtype.kind == "M":
        described = {"dates": np.datetime_as_string(values.ravel(), "s").tolist()}
    elif values.dtype.kind == "O" and hasattr(values.flat[0], "isoformat"):
        described = {"dates": [date.isoformat(timespec="seconds") for date in values.flat]}
    elif values.dtype.kind in "OUT":
        described = {"texts": values.ravel().tolist()}
    else:
        described = exact_json(values)
    return described | {"dims": list(variable.dims)}


def describe_result(result):
    if isinstance(result, xr.DataArray):
        result = result.to_dataset(name="result")
    return {
        "variables": {name: describe_variable(own) for name, own in result.variables.items()},
        "coords": sorted(result.coords),
    }


def climate(random, calendar):
    """Two years and more at uneven steps, with a gap of some months, in every kind of variable."""
    steps = xr.date_range("1999-11-20T03", periods=90, freq="225h", calendar=calendar)
    time = steps[(np.arange(90) < 30) | (np.arange(90) > 40)]
    shape = (len(time), 5, 4)
    heat = 270 + random.integers(0, 400, shape) / 8
    heat[random.random(shape) < 0.2] = np.nan
    heat[:, 1, 2] = np.nan
    return xr.Dataset(
        {
            "heat": (("time", "lat", "lon"), heat, {"units": "K"}),
            "wind": (("lon", "time", "lat"), random.normal(0, 5, (4, *shape[:2])).astype("f4")),
            "storms": (("time", "lat"), random.integers(-100, 100, shape[:2]).astype("i1")),
            "wet": (("time", "lon"), random.random((len(time), 4)) < 0.4),
            "height": (("lat", "lon"), random.integers(0, 900, shape[1:]).astype("u2")),
        },
        coords={
            "time": time,
            "lat": [60.0, 50.0, 40.0, 30.0, 20.0],
            "lon": [0, 10, 20, 30],
            "zone": ("lat", [3, 1, 3, 2, 1]),
            "level": 850.0,
        },
    )


def write_climate(seed, calendar, path):
    random = np.random.default_rng(seed)
    ds = climate(random, calendar)
    zarr_format = 2 + seed % 2
    encoding = {}
    for name, variable in ds.data_vars.items():
        chunks = [int(random.integers(1, length + 1)) for length in variable.shape]
        encoding[name] = {"chunks": chunks}
        if zarr_format == 3 and random.random() < 0.5:
            encoding[name]["shards"] = [2 * length for length in chunks]
    if seed % 3:
        packing = {"dtype": "i2", "scale_factor": 0.125, "add_offset": 280.0, "_FillValue": -9999}
        encoding["heat"] |= packing
    ds.to_zarr(path, zarr_format=zarr_format, encoding=encoding)
