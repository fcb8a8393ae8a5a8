"""Reads with native TensorStore on request: a line of JSON in, a line out."""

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


def main() -> None:
    data = np.empty(0)
    for line in sys.stdin:
        match json.loads(line):
            case "hash":
                print(hashlib.sha256(data.tobytes()).hexdigest(), flush=True)
            case [path, selection]:
                key = tuple(
                    slice(None) if s is None else slice(*s) if isinstance(s, list) else s
                    for s in selection
                )
                data = open_store(path)[key].read().result()
                print("done", flush=True)


if __name__ == "__main__":
    main()
