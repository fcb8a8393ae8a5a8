"""Checks stores that zarr-wasm wrote against zarr-python and TensorStore: reference.py CASES.json

Prints, as JSON, the failures and how many stores each library read.
"""

import json
import sys
import warnings
from pathlib import Path

import ml_dtypes
import numpy as np
import tensorstore as ts
import zarr

warnings.simplefilter("ignore")


def with_zarr(path):
    return np.asarray(zarr.open_array(path, mode="r")[...])


def with_tensorstore(path):
    driver = "zarr3" if (Path(path) / "zarr.json").exists() else "zarr"
    return (
        ts.open({"driver": driver, "kvstore": f"{Path(path).as_uri()}/"}, read=True)
        .result()
        .read()
        .result()
    )


READERS = {"zarr-python": with_zarr, "tensorstore": with_tensorstore}


def same(a, b):
    if a.dtype.names:
        return a.dtype.names == b.dtype.names and all(
            same(a[name], b[name]) for name in a.dtype.names
        )
    if a.dtype.kind in "OT":
        return a.tolist() == b.tolist()
    if a.dtype.type in (ml_dtypes.bfloat16, ml_dtypes.float8_e5m2, ml_dtypes.float8_e4m3fn):
        a = a.astype("f4")
        b = b.astype("f4")
    return (
        a.shape == b.shape
        and a.dtype.name == b.dtype.name
        and np.array_equal(a, b, equal_nan=a.dtype.kind in "fcmM")
    )


def check(case, read, failures):
    """Compares our store with `case["like"]`, a store that Python wrote.

    A library must read ours if the case requires it to, or else if it can read Python's.
    """
    originals = {}
    for name, reader in READERS.items():
        try:
            originals[name] = reader(case["like"])
        except Exception:
            continue
    for name in case.get("readers", originals):
        expected = np.array(
            originals[name] if name in originals else next(iter(originals.values()))
        )
        if case.get("shifted"):
            expected[1:5, ::2] = expected[2:6, ::2].copy()
        try:
            if not same(expected, READERS[name](case["path"])):
                raise ValueError("wrong values")
            read[name] += 1
        except Exception as error:
            failures.append(f"{case['name']}: {name}: {str(error)[:200]}")


if __name__ == "__main__":
    read = dict.fromkeys(READERS, 0)
    failures = []
    for case in json.loads(Path(sys.argv[1]).read_text()):
        check(case, read, failures)
    print(json.dumps({"failures": failures, "read": read}))
