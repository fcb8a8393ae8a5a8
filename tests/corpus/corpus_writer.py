"""Writes a corpus: small Zarr arrays, and the reads or errors that are expected of each."""

import base64
import json
import math
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorstore as ts
import zarr

SHAPE = (7, 9, 5)
CHUNKS = (3, 4, 5)
WORDS = ["", "a", "Zürich", "東京", "🌍 ok", "x y"]
LITTLE = {"name": "bytes", "configuration": {"endian": "little"}}
HEADERS = np.dtype(
    [("cdp_x", "<i4"), ("cdp_y", "<i4"), ("elevation", "<f2"), ("some_scalar", "<f2")]
)


def plain(a: np.ndarray) -> Any:
    """Flatten to JSON in the form check.mjs compares."""
    if a.dtype.names:
        return {name: plain(a[name]) for name in a.dtype.names}
    a = a.ravel()
    if a.dtype.name.startswith(("bfloat", "float8")):
        a = a.astype("f4")
    kind = a.dtype.kind
    if kind == "c":
        return plain(np.stack([a.real, a.imag], -1))
    if kind in "mM":
        return plain(a.astype("i8"))
    if kind == "f":
        return [v if math.isfinite(v) else json.dumps(v) for v in a.tolist()]
    if kind in "iub":
        return [str(v) if a.itemsize == 8 else int(v) for v in a.tolist()]
    if kind == "S":
        return [v.decode() for v in a.tolist()]
    return [v.hex() if isinstance(v, bytes) else v for v in a.tolist()]


class Corpus:
    """Collects stores under one folder and the reads or errors expected of each."""

    def __init__(self, out: Path, seed: int) -> None:
        if (out / "cases.json").exists():
            shutil.rmtree(out)
        self.out = out.resolve()
        self.rng = np.random.default_rng(seed)
        self.cases: list[dict] = []

    def values(self, dtype: Any, shape: tuple = SHAPE) -> np.ndarray:
        dtype = np.dtype(dtype)
        rng = self.rng
        if dtype.subdtype:
            return self.values(dtype.base, shape + dtype.shape)
        out = np.zeros(shape, dtype)
        if dtype.names:
            for name in dtype.names:
                out[name] = self.values(dtype[name], shape)
        elif dtype.kind in "iu":
            info = np.iinfo(dtype)
            out[...] = rng.integers(
                info.min, info.max, shape, dtype.newbyteorder("="), endpoint=True
            )
        elif dtype.kind in "fc":
            out[...] = rng.normal(0, 50, shape) * (1 + 2j if dtype.kind == "c" else 1)
            out.flat[:3] = [np.nan, np.inf, -0.0][: out.size]
        elif dtype.kind in "mM":
            out[...] = rng.integers(-(10**9), 10**9, shape).astype(dtype)
        elif dtype.kind == "b":
            out[...] = rng.random(shape) < 0.5
        elif dtype.kind == "V":
            out[...] = np.frombuffer(rng.bytes(out.nbytes), dtype).reshape(shape)
        else:
            out[...] = rng.choice(["", "a", "abc", "x y"] if dtype.kind == "S" else WORDS, shape)
        return out

    def ramp(self, dtype: str = "<i4", shape: tuple = (40, 50, 30)) -> np.ndarray:
        """Values that compress, so that codecs do not fall back to storing them raw."""
        steps = self.rng.integers(0, 3, math.prod(shape)) * (
            self.rng.random(math.prod(shape)) < 0.2
        )
        return np.cumsum(steps).reshape(shape).astype(dtype)

    def path(self, name: str) -> Path:
        return self.out / f"{name}.zarr"

    def expect(self, name: str, data: np.ndarray) -> None:
        reads = (
            [{"selection": None, "shape": data.shape, "values": plain(data)}]
            if data.size <= 10**5
            else []
        )
        if data.ndim == 3 and data.size:
            part = data[1:6:2, -2, ::-1]
            selection = [[1, 6, 2], -2, [None, None, -1]]
            reads.append({"selection": selection, "shape": part.shape, "values": plain(part)})
        self.cases.append({"name": name, "reads": reads})

    def refuse(self, name: str, code: str, mentions: str) -> None:
        self.cases = [case for case in self.cases if case["name"] != name]
        self.cases.append({"name": name, "error": {"code": code, "mentions": mentions}})

    def python(
        self, name: str, data: np.ndarray, v: int = 3, region: Any = ..., **options: Any
    ) -> None:
        """Write `region` with zarr-python and expect what it reads back."""
        options = {"chunks": CHUNKS, "dtype": data.dtype, **options}
        array = zarr.create_array(self.path(name), shape=data.shape, zarr_format=v, **options)
        array[region] = data[region]
        self.expect(name, np.asarray(array[...]))

    def tensorstore(
        self, name: str, data: np.ndarray, driver: str = "zarr3", **metadata: Any
    ) -> None:
        spec = {"driver": driver, "kvstore": f"{self.path(name).as_uri()}/", "metadata": metadata}
        ts.open(spec, create=True, dtype=data.dtype, shape=data.shape).result().write(data).result()
        self.expect(name, data)

    def records(self, name: str, dtype: np.dtype, metadata: dict) -> None:
        """Six records in one stored chunk, then three that only the fill value gives."""
        data = self.values(dtype, (9,))
        data[6:] = data[5]
        self.path(name).mkdir(parents=True)
        (self.path(name) / "0").write_bytes(data[:6].tobytes())
        if "data_type" in metadata:
            fill = {field: data[5][field].item() for field in dtype.names}
            document = {
                "zarr_format": 3,
                "node_type": "array",
                "shape": [9],
                "fill_value": fill,
                "codecs": [LITTLE],
            }
            document |= {**grid(6), "chunk_key_encoding": {"name": "v2"}}
        else:
            document = {
                "zarr_format": 2,
                "shape": [9],
                "chunks": [6],
                "order": "C",
                "compressor": None,
            }
            document |= {
                "filters": None,
                "fill_value": base64.b64encode(data[5:6].tobytes()).decode(),
            }
        key = "zarr.json" if "data_type" in metadata else ".zarray"
        (self.path(name) / key).write_text(json.dumps(document | metadata))
        self.expect(name, data)

    def rewrite(self, name: str, key: str, change: Callable[[bytes], bytes]) -> None:
        file = self.path(name) / key
        file.write_bytes(change(file.read_bytes()))

    def edit(self, name: str, drop: tuple = (), **fields: Any) -> None:
        def change(text: bytes) -> bytes:
            return json.dumps(
                {k: v for k, v in (json.loads(text) | fields).items() if k not in drop}
            ).encode()

        self.rewrite(
            name, "zarr.json" if (self.path(name) / "zarr.json").exists() else ".zarray", change
        )

    def save(self) -> None:
        (self.out / "cases.json").write_text(json.dumps(self.cases))
        print(len(self.cases), "cases")


def grid(*chunk_shape: int) -> dict:
    return {"chunk_grid": {"name": "regular", "configuration": {"chunk_shape": chunk_shape}}}


def shard(chunk_shape: list, codecs: list, **more: Any) -> dict:
    return {
        "name": "sharding_indexed",
        "configuration": {"chunk_shape": chunk_shape, "codecs": codecs, **more},
    }
