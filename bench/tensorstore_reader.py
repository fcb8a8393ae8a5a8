"""Reads with native TensorStore on request: a line of JSON in, a line out.

`[path, selection]` reads a selection, and `"hash"` prints the SHA-256 of the last one read.
"""

import hashlib
import json
import sys
from functools import cache
from pathlib import Path

import numpy as np
import tensorstore as ts


@cache
def open_store(path: str) -> ts.TensorStore:
    driver = "zarr3" if (Path(path) / "zarr.json").exists() else "zarr"
    return ts.open({"driver": driver, "kvstore": f"{Path(path).as_uri()}/"}, read=True).result()


def to_index(entry: int | list[int] | None) -> int | slice:
    """Turns an index, [start, stop, step], or None for the whole axis into NumPy's form."""
    if entry is None:
        return slice(None)
    return slice(*entry) if isinstance(entry, list) else entry


def main() -> None:
    data = np.empty(0)
    for line in sys.stdin:
        match json.loads(line):
            case "hash":
                print(hashlib.sha256(data.tobytes()).hexdigest(), flush=True)
            case [path, selection]:
                key = tuple(map(to_index, selection))
                data = open_store(path)[key].read().result()
                print("done", flush=True)


if __name__ == "__main__":
    main()
