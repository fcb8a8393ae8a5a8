#!/usr/bin/env python3
"""Writes a second corpus, of features in combination and at their edges.

Usage: make_combinations.py OUT [SEED]
"""

import lzma
import sys
from pathlib import Path

import ml_dtypes
import numcodecs as nc
import numpy as np
import zarr
from corpus_writer import CHUNKS, HEADERS, LITTLE, SHAPE, Corpus, grid, shard
from zarr import codecs as zc
from zarr.codecs import numcodecs as znc


def chained(c, name, data, codecs, region=..., chunks=(6, 8, 5), **options):
    """Like Corpus.python, for a chain that create_array would rearrange."""
    array = zarr.create(
        data.shape,
        chunks=chunks,
        dtype=options.pop("dtype", data.dtype),
        store=c.path(name),
        codecs=codecs,
        **options,
    )
    array[region] = data[region]
    c.expect(name, np.asarray(array[...]))


def grids(c):
    edges = [[1, 4, 2], [3, 3, 3], [2, 2, 1]]
    with zarr.config.set({"array.rectilinear_chunks": True}):
        c.python("grid/rectilinear", c.values("i4"), chunks=edges)
        c.python(
            "grid/rectilinear-sparse",
            c.values("f4"),
            3,
            np.s_[1:3],
            chunks=edges,
            fill_value=2.5,
            compressors=None,
        )
        c.python(
            "grid/rectilinear-transposed",
            c.values("i2"),
            chunks=edges,
            filters=[zc.TransposeCodec(order=(2, 0, 1))],
        )
        c.python("grid/rectilinear-strings", c.values("U6").astype(object), chunks=edges, dtype=str)
        c.python(
            "grid/rectilinear-shards",
            c.values("i4", (8, 9, 5)),
            chunks=(2, 3, 5),
            shards=[[2, 6], [6, 3], [5]],
        )


def shards(c):
    inner = zc.ShardingCodec(chunk_shape=CHUNKS)
    turn = zc.TransposeCodec(order=(1, 0, 2))
    corner = np.s_[:3, :4]
    chained(
        c, "shard/then-checksum", c.values("i4"), [inner, zc.Crc32cCodec()], corner, fill_value=3
    )
    chained(c, "shard/then-gzip", c.values("f8"), [inner, zc.GzipCodec()])
    chained(
        c,
        "shard/after-scaling",
        c.ramp("f4", SHAPE),
        [zc.ScaleOffset(offset=2, scale=4), inner],
        corner,
        fill_value=7,
    )
    words = zc.ShardingCodec(
        chunk_shape=(3, 2, 5), codecs=[turn, zc.VLenUTF8Codec(), zc.ZstdCodec()]
    )
    nested = zc.ShardingCodec(chunk_shape=(6, 4, 5), codecs=[words])
    chained(
        c,
        "shard/nested-strings",
        c.values("U6").astype(object),
        [nested],
        corner,
        dtype=str,
        fill_value="-",
    )
    c.python("shard/records", c.values(HEADERS), 3, corner, shards=(6, 8, 5))
    big = {"name": "bytes", "configuration": {"endian": "big"}}
    index = [
        {"name": "transpose", "configuration": {"order": [3, 1, 0, 2]}},
        big,
        {"name": "crc32c"},
    ]
    c.tensorstore(
        "shard/odd-index",
        c.values("u2"),
        codecs=[shard([3, 4, 5], [LITTLE], index_codecs=index)],
        **grid(6, 8, 5),
    )


def types(c):
    for name in "e3m4 e4m3 e4m3fn e4m3fnuz e4m3b11fnuz e5m2 e5m2fnuz e8m0fnu".split():
        case = f"type/float8_{name}"
        c.python(
            case,
            np.arange(256, dtype="u1"),
            chunks=(100,),
            fill_value=255,
            config={"write_empty_chunks": True},
        )
        c.edit(case, data_type=f"float8_{name}", fill_value="NaN")
        c.cases.pop()
        c.expect(case, np.arange(256, dtype="u1").view(getattr(ml_dtypes, f"float8_{name}")))
    c.python("type/every-float16", np.arange(1 << 16, dtype="u2").view("f2"), chunks=(5000,))
    for t in ">M8[ms] >m8[D] >c16 >i8 >u4 >f4 M8[10s]".split():
        c.python(f"type/v2-{t.replace('>', 'big-')}", c.values(t), 2)
    for t in "c8 U6 f2 M8[s]".split():
        c.python(f"type/v3-big-{t}", c.values(t), serializer=zc.BytesCodec(endian="big"))
    c.python("type/r24", c.values("V3"))
    c.edit("type/r24", data_type="r24", fill_value=[0, 0, 0])
    c.python("type/v2-fortran-strings", c.values("U6").astype(object), 2, dtype=str, order="F")
    for v in (2, 3):
        for t, fill in (
            ("U6", "é🌍"),
            ("S5", b"ab"),
            ("M8[s]", np.datetime64("NaT", "s")),
            ("?", True),
            ("f2", -0.0),
            ("c16", complex(np.nan, -np.inf)),
        ):
            c.python(
                f"type/v{v}-fill-{t.replace('?', 'bool')}",
                c.values(t),
                v,
                np.s_[:3],
                fill_value=fill,
            )
    text = np.dtype([("name", "U3"), ("when", "M8[s]"), ("z", "c8")])
    c.python(
        "type/v3-struct-of-text",
        c.values(text),
        3,
        np.s_[:3],
        fill_value=np.array(("ab", 5, 1j), text)[()],
    )


def filters(c):
    def v2(name, data, *chain):
        c.python(f"filter/{name}", data, 2, filters=list(chain), compressors=nc.Blosc())

    smooth = c.rng.normal(1000, 3, SHAPE)
    v2("delta-narrow", c.ramp("<i8", SHAPE), nc.Delta("<i8", "<i2"))
    v2("delta-wrapping", c.values("u1"), nc.Delta("u1"))
    v2("delta-big-endian", c.values(">i4"), nc.Delta(">i4"))
    v2("delta-floats", smooth.astype("f4"), nc.Delta("<f4"))
    v2("delta-float-steps", smooth, nc.Delta("<f8", "<f4"))
    v2("scale-u1", smooth, nc.FixedScaleOffset(980, 3.3, "<f8", "u1"))
    v2("scale-f4", smooth.astype("f4"), nc.FixedScaleOffset(0.1, 7.7, "<f4"))
    v2(
        "scale-then-delta",
        smooth,
        nc.FixedScaleOffset(1000, 10, "<f8", "<i2"),
        nc.Delta("<i2"),
        nc.Shuffle(2),
    )
    v2("quantize-narrow", smooth, nc.Quantize(2, "<f8", "<f4"))
    v2("astype-half", smooth, nc.AsType("<f2", "<f8"))
    v2(
        "checksums-at-either-end",
        c.values("u1"),
        nc.CRC32("end"),
        nc.Adler32("end"),
        nc.CRC32C("start"),
        nc.Fletcher32(),
    )
    for name, codec in {
        "astype": znc.AsType(encode_dtype="float32", decode_dtype="float64"),
        "quantize": znc.Quantize(digits=1),
        "bitround": znc.BitRound(keepbits=9),
        "fixedscaleoffset": znc.FixedScaleOffset(offset=0, scale=10, astype="<i2"),
        "scale_offset": zc.ScaleOffset(offset=3.3, scale=0.7),
    }.items():
        c.python(f"filter/v3-{name}", smooth, filters=[codec])
    turned = [zc.ScaleOffset(offset=1), zc.TransposeCodec(order=(2, 0, 1))]
    c.python("filter/v3-then-transposed", smooth, filters=turned)
    c.python("filter/v3-packbits", c.values("?"), filters=[znc.PackBits()])
    c.python(
        "filter/v3-scale_offset-int",
        c.ramp("i2", SHAPE),
        filters=[zc.ScaleOffset(offset=5, scale=-3)],
    )
    for rounding in (
        "nearest-even",
        "nearest-away",
        "towards-zero",
        "towards-positive",
        "towards-negative",
    ):
        c.python(
            f"filter/v3-cast-{rounding}",
            np.round(smooth * 2) / -2,
            filters=[zc.CastValue(data_type="int16", rounding=rounding)],
        )
        wide = c.values("i8").astype("f8")
        c.python(
            f"filter/v3-cast-back-{rounding}",
            wide / 4,
            filters=[zc.CastValue(data_type="float32", rounding=rounding)],
        )
    holes = np.where(smooth > 1002, np.nan, smooth)
    cast = zc.CastValue(
        data_type="uint8",
        out_of_range="clamp",
        scalar_map={"encode": [["NaN", 0]], "decode": [[0, "NaN"]]},
    )
    c.python(
        "filter/v3-packed",
        holes,
        fill_value=np.nan,
        filters=[zc.ScaleOffset(offset=980, scale=6), cast],
    )


def compressors(c):
    for t in ("u1", "u2", "f8", "c16", "U6", "S5", HEADERS):
        size = np.dtype(t).itemsize
        data = np.frombuffer(c.values(t).tobytes() * 60, t).reshape(420, 9, 5)
        for cname, shuffle in (("lz4", 1), ("blosclz", 2), ("zstd", 2)):
            codec = nc.Blosc(cname, 1, shuffle)
            c.python(f"blosc/{size}-{cname}", data, 2, chunks=(400, 9, 5), compressors=codec)
    delta = [{"id": lzma.FILTER_DELTA, "dist": 4}, {"id": lzma.FILTER_LZMA2, "preset": 1}]
    for name, codec in {
        "alone": nc.LZMA(format=lzma.FORMAT_ALONE),
        "sha256": nc.LZMA(check=lzma.CHECK_SHA256, preset=9),
        "raw": nc.LZMA(format=lzma.FORMAT_RAW, filters=delta),
        "raw-lzma1": nc.LZMA(format=lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA1}]),
    }.items():
        c.python(f"lzma/{name}", c.ramp("i4", SHAPE), 2, compressors=codec)
    for t in "f2 f8 i2 u4 i8".split():
        c.python(f"pcodec/{t}", c.values(t), serializer=znc.PCodec(), compressors=None)
    long = np.array(["x" * int(n) for n in c.rng.integers(0, 9000, 60)], object)
    for codec in (nc.Zstd(), nc.GZip(), nc.LZ4(), nc.BZ2(), nc.LZMA(), nc.Blosc()):
        c.python(f"strings/{codec.codec_id}", long, 2, chunks=(50,), dtype=str, compressors=codec)
    chain = [
        znc.LZ4(),
        znc.CRC32(),
        znc.BZ2(),
        znc.Adler32(),
        znc.Zstd(),
        znc.Blosc(),
        znc.GZip(),
        znc.LZMA(),
        znc.CRC32C(),
    ]
    c.python("chain/v3-everything", c.values("i4"), compressors=chain)


if __name__ == "__main__":
    corpus = Corpus(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0)
    for part in (grids, shards, types, filters, compressors):
        part(corpus)
    corpus.save()
