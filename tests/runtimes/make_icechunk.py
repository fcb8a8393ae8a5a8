"""Writes an Icechunk repository of each format, with two commits, into the given folder."""

import sys
from pathlib import Path

import icechunk
import numpy as np
import zarr


def write_repository(folder: Path, version: int) -> None:
    storage = icechunk.local_filesystem_storage(str(folder))
    repository = icechunk.Repository.create(storage, spec_version=version)

    session = repository.writable_session("main")
    root = zarr.group(session.store, attributes={"title": "Rain"})
    days = root.create_array("time", data=np.arange(40, dtype="i4"), dimension_names=["time"])
    days.attrs["units"] = "days since 2024-01-01"
    # Without a compressor the shards are too large to be inlined, and are read by range.
    rain = root.create_array(
        "rain",
        shape=(40, 50),
        dtype="f8",
        chunks=(10, 10),
        shards=(20, 50),
        compressors=None,
        fill_value=-1,
        dimension_names=["time", "site"],
    )
    rain[:20] = np.arange(1000).reshape(20, 50)
    root.create_group("inner").create_array("a", data=np.arange(4, dtype="i2"))
    repository.create_tag("first", session.commit("Add the first 20 days"))

    session = repository.writable_session("main")
    zarr.open_array(session.store, path="rain")[20:] = np.arange(1000, 2000).reshape(20, 50)
    session.commit("Add the other days")


for spec_version in [1, 2]:
    write_repository(Path(sys.argv[1]) / f"format-{spec_version}", spec_version)
