"""Writes an HDF5 file, kerchunk's references to it in each form, and Icechunk repositories.

Prints the values of each array as h5py reads them, as text, since some are beyond 2^53.
"""

import json
import sys
from pathlib import Path

import h5py
import icechunk
import numpy as np
import pandas as pd
import zarr
from fsspec.implementations.reference import LazyReferenceMapper
from kerchunk.df import refs_to_dataframe
from kerchunk.hdf import SingleHdf5ToZarr

LARGEST = 2**63 - 1
ARRAYS = ["x", "grid", "ids", "gaps", "scalar", "sub/deep"]


def write_hdf5(path):
    random = np.random.default_rng(1)
    with h5py.File(path, "w") as file:
        file.attrs["serial"] = np.int64(LARGEST - 2)
        file["x"] = np.arange(7, dtype="i2")
        grid = random.integers(0, 1 << 30, (9, 50, 70), dtype="i4")
        file.create_dataset("grid", data=grid, chunks=(2, 20, 16), compression="gzip")
        ids = file.create_dataset("ids", (40,), "i8", chunks=(10,), fillvalue=LARGEST)
        ids[:10] = LARGEST - 1 - np.arange(10)
        # Whole records of this one have no chunk.
        gaps = file.create_dataset("gaps", (60, 40), "i4", chunks=(2, 40), fillvalue=-7)
        gaps[4:6] = 1
        gaps[58:] = 2
        file["scalar"] = np.int32(42)
        file["sub/deep"] = np.arange(300, dtype="u2").reshape(3, 100)


def write_references(folder, source):
    references = SingleHdf5ToZarr(str(source), inline_threshold=100).translate()
    (folder / "refs.json").write_text(json.dumps(references))
    # Version 0, with the metadata as objects.
    entries = references["refs"]
    as_objects = {k: json.loads(v) if "/.z" in f"/{k}" else v for k, v in entries.items()}
    (folder / "objects.json").write_text(json.dumps(as_objects))

    refs_to_dataframe(references, str(folder / "converted.parq"), record_size=7)
    refs_to_dataframe(references, str(folder / "unnamed"))
    for engine in ["fastparquet", "pyarrow"]:
        out = LazyReferenceMapper.create(
            str(folder / f"{engine}.parquet"), record_size=25, engine=engine
        )
        # An array's metadata has to come before its chunks.
        for key in sorted(entries):
            out[key] = entries[key]
        out.flush()
    for compression in ["snappy", "gzip"]:
        root = folder / f"{compression}.parq"
        refs_to_dataframe(references, str(root), record_size=25)
        for file in root.rglob("*.parq"):
            pd.read_parquet(file).to_parquet(file, compression=compression)


def write_icechunk(folder):
    for version in [1, 2]:
        storage = icechunk.local_filesystem_storage(str(folder / f"icechunk-{version}"))
        session = icechunk.Repository.create(storage, spec_version=version).writable_session("main")
        zarr.group(session.store).create_array("a", data=np.arange(4, dtype="i4"))
        session.commit("Add an array")


def main():
    folder = Path(sys.argv[1])
    source = folder / "data.h5"
    write_hdf5(source)
    write_references(folder, source)
    write_icechunk(folder)
    with h5py.File(source) as file:
        print(json.dumps({name: [str(v) for v in np.ravel(file[name][()])] for name in ARRAYS}))


main()
