"""Writes arrays with the image codecs of imagecodecs, into the folder that is given.

Beside each array NAME lies NAME.bin, with the little-endian elements that it must read as. Those
are the original ones if the codec is lossless, and otherwise what imagecodecs decodes. The list of
cases is printed as JSON.
"""

import base64
import io
import json
import sys
import warnings
from pathlib import Path

import imagecodecs
import imagecodecs.numcodecs as v2
import imagecodecs.zarr as v3
import numcodecs
import numpy as np
import tifffile
import zarr
from PIL import Image
from zarr.codecs import Crc32cCodec, TransposeCodec

warnings.simplefilter("ignore")
v2.register_codecs()
v3.register_codecs()

folder = Path(sys.argv[1])
random = np.random.default_rng(1)
cases = []

GREY = (37, 45)
GREY_ALPHA = (37, 45, 2)
RGB = (37, 45, 3)
RGBA = (37, 45, 4)
PLANES = (3, 37, 45)
# Each format's class, and the settings that make it lossless.
LOSSLESS = {"Png": {}, "Jpeg": {"lossless": True}, "Jpeg2k": {}, "Jpegxl": {}}


def picture(shape, dtype, bits=None):
    """Waves with noise, which reach both ends of the type's range."""
    dtype = np.dtype(dtype)
    phase = sum(axis / (5 + 2 * index) for index, axis in enumerate(np.indices(shape)))
    level = np.clip(0.5 + 0.5 * np.sin(phase) + random.normal(0, 0.04, shape), 0, 1)
    if dtype.kind == "f":
        return level.astype(dtype)
    bits = bits or 8 * dtype.itemsize
    lowest = -(2 ** (bits - 1)) if dtype.kind == "i" else 0
    return (np.round(level * (2**bits - 1)) + lowest).astype(dtype)


def record(name, expected, tolerance=0, **more):
    expected.astype(expected.dtype.newbyteorder("<")).tofile(folder / f"{name}.bin")
    case = {"name": name, "dtype": expected.dtype.name, "tolerance": tolerance}
    cases.append({**case, "shape": expected.shape, **more})


def create(name, data, chunks, **layout):
    array = zarr.create_array(
        folder / name, shape=data.shape, chunks=chunks, dtype=data.dtype, **layout
    )
    array[...] = data
    return array


def write(label, codec, chunks, dtype, settings, tolerance=None, data=None):
    """Writes two chunks, the second at the edge, in v2 and in v3. A tolerance means it is lossy."""
    if data is None:
        shape = (max(2, 2 * chunks[0] - 1), *chunks[1:])
        data = picture(shape, dtype, settings.get("bitspersample"))
    layouts = {
        "v2": {"zarr_format": 2, "compressors": getattr(v2, codec)(**settings)},
        "v3": {"serializer": getattr(v3, codec)(**settings), "compressors": None},
    }
    for version, layout in layouts.items():
        name = f"{codec.lower()}-{label}-{version}"
        array = create(name, data, chunks, **layout)
        record(name, data if tolerance is None else array[...], tolerance or 0)


def write_lossless(codec, settings):
    shapes = {
        "grey": GREY,
        "grey-alpha": GREY_ALPHA,
        "rgb": RGB,
        "rgba": RGBA,
        "leading-axes": (1, 1, *GREY),
        "trailing-axis": (*GREY, 1),
        "row": (1, 45),
        "column": (37, 1),
    }
    for label, chunks in shapes.items():
        write(f"{label}-8", codec, chunks, "u1", settings)
        write(f"{label}-16", codec, chunks, "u2", settings)
    noise = random.choice(np.array([0, 1, 65534, 65535], "u2"), (300, 280, 3))
    write("extremes", codec, noise.shape, "u2", settings, data=noise)
    # A chunk of more than 4 MiB is always left to a worker.
    ramp = np.add.outer(np.arange(1500), 3 * np.arange(1400)).astype("u2")
    serializer = getattr(v3, codec)(**settings)
    create(f"{codec.lower()}-large", ramp, ramp.shape, serializer=serializer, compressors=None)
    record(f"{codec.lower()}-large", ramp)


def write_chains(codec, settings):
    """The codec in each place that a chain has for it."""
    in_v2 = getattr(v2, codec)(**settings)
    in_v3 = getattr(v3, codec)(**settings)
    layouts = {
        "filter": {"zarr_format": 2, "filters": [in_v2], "compressors": numcodecs.Zlib()},
        "shards": {"serializer": in_v3, "compressors": None, "shards": (74, 90)},
        "checksum": {"serializer": in_v3, "compressors": Crc32cCodec()},
    }
    # The other two encoders refuse an array that is not contiguous.
    if codec in ("Jpeg2k", "Jpegxl"):
        layouts["transposed"] = {"serializer": in_v3, "filters": [TransposeCodec(order=(1, 0))]}
    data = picture((80, 100), "u2")
    for label, layout in layouts.items():
        create(f"{codec.lower()}-{label}", data, GREY, **layout)
        record(f"{codec.lower()}-{label}", data)
    # The image holds the true values, though zarr-python reads them back with their bytes swapped.
    name = f"{codec.lower()}-big-endian"
    create(name, data.astype(">u2"), GREY, zarr_format=2, compressors=in_v2)
    record(name, data)

    # virtual-tiff puts the codec after `bytes`.
    name = f"{codec.lower()}-after-bytes"
    create(name, data, GREY, serializer=in_v3, compressors=None)
    path = folder / name / "zarr.json"
    document = json.loads(path.read_text())
    document["codecs"].insert(0, {"name": "bytes", "configuration": {"endian": "little"}})
    path.write_text(json.dumps(document))
    record(name, data)


def write_jpeg():
    """The decoder is to agree with libjpeg-turbo in every bit."""
    for bits, dtype in ((8, "u1"), (12, "u2")):
        variants = {
            "grey": (GREY, {}),
            "grey-alpha": (GREY_ALPHA, {}),
            "rgba": (RGBA, {}),
            "as-rgb": (RGB, {"colorspace_jpeg": "RGB", "colorspace_data": "RGB"}),
            "as-ycbcr": (RGB, {"colorspace_jpeg": "YCbCr", "colorspace_data": "YCbCr"}),
            "only-stored-colours": (RGB, {"colorspace_jpeg": "YCbCr"}),
            "cmyk": (RGBA, {"colorspace_jpeg": "CMYK", "colorspace_data": "CMYK"}),
            "ycck": (RGBA, {"colorspace_jpeg": "YCCK", "colorspace_data": "CMYK"}),
        }
        for subsampling in ("444", "422", "420", "411", "440"):
            variants[subsampling] = (RGB, {"subsampling": subsampling})
        for label, (chunks, settings) in variants.items():
            settings = {"level": 90, "bitspersample": bits, **settings}
            write(f"lossy-{label}-{bits}", "Jpeg", chunks, dtype, settings, tolerance=0)
    write("plain-upsampling", "Jpeg", RGB, "u1", {"fancyupsampling": False}, tolerance=0)
    for predictor in range(1, 8):
        write(f"predictor-{predictor}", "Jpeg", RGB, "u2", {"lossless": 1, "predictor": predictor})


def write_jpeg2k():
    write("codestream", "Jpeg2k", RGB, "u2", {"codecformat": "J2K"})
    write("planar", "Jpeg2k", PLANES, "u2", {"planar": True})
    write("bands", "Jpeg2k", (*GREY, 7), "u2", {})
    write("no-mct", "Jpeg2k", RGB, "u1", {"mct": False})
    write("12-bits", "Jpeg2k", GREY, "u2", {"bitspersample": 12})
    write("signed-8", "Jpeg2k", RGB, "i1", {})
    write("signed-16", "Jpeg2k", GREY, "i2", {})
    write("signed-12", "Jpeg2k", GREY, "i2", {"bitspersample": 12})
    write("ycbcr", "Jpeg2k", RGB, "u1", {"colorspace": "SYCC", "mct": False}, tolerance=2)
    for label, chunks in (("grey", GREY), ("rgb", RGB)):
        lossy = {"level": 45, "reversible": False}
        write(f"lossy-{label}-8", "Jpeg2k", chunks, "u1", lossy, tolerance=1)
        write(f"lossy-{label}-16", "Jpeg2k", chunks, "u2", lossy, tolerance=2)
    write("lossy-reversible", "Jpeg2k", RGB, "u1", {"level": 35, "reversible": True}, tolerance=1)


def write_jpegxl():
    write("container", "Jpegxl", RGB, "u1", {"usecontainer": True})
    write("planar", "Jpegxl", (5, *GREY), "u2", {"planar": True})
    write("frames", "Jpegxl", (5, *GREY), "u2", {})
    write("rgb-frames", "Jpegxl", (2, *RGB), "u1", {})
    write("planar-frames", "Jpegxl", (2, *PLANES), "u1", {"planar": True})
    write("12-bits", "Jpegxl", RGB, "u2", {"bitspersample": 12})
    write("5-bits", "Jpegxl", GREY, "u1", {"bitspersample": 5})
    write("float16", "Jpegxl", GREY, "f2", {})
    write("float32-rgb", "Jpegxl", RGB, "f4", {})
    floats = random.normal(0, 1000, GREY).astype("f4")
    floats[0, :4] = [np.nan, np.inf, -np.inf, 1e-30]
    write("float32", "Jpegxl", GREY, "f4", {}, data=floats)
    for label, chunks in (("grey", GREY), ("rgb", RGB), ("rgba", RGBA)):
        write(f"lossy-{label}-8", "Jpegxl", chunks, "u1", {"distance": 1}, tolerance=1)
        write(f"lossy-{label}-16", "Jpegxl", chunks, "u2", {"distance": 1}, tolerance=64)
    write("lossy-groups", "Jpegxl", (300, 280, 3), "u1", {"distance": 3}, tolerance=1)
    write("lossy-float32", "Jpegxl", RGB, "f4", {"distance": 1}, tolerance=0.001)


def write_chunk(name, config, chunk, expected, tolerance=0):
    """Writes a v2 array around one chunk that is already encoded."""
    (folder / name).mkdir()
    document = {
        "zarr_format": 2,
        "shape": expected.shape,
        "chunks": expected.shape,
        "dtype": expected.dtype.str,
        "compressor": config,
        "fill_value": 0,
        "filters": None,
        "order": "C",
    }
    (folder / name / ".zarray").write_text(json.dumps(document))
    (folder / name / ".".join("0" * expected.ndim)).write_bytes(chunk)
    record(name, expected, tolerance)


def jpeg_segments(image):
    """The segments of a JPEG image up to and with its start of scan, and the rest of it."""
    segments = []
    position = 2
    while not segments or segments[-1][1] != 0xDA:
        end = position + 2 + int.from_bytes(image[position + 2 : position + 4])
        segments.append(image[position:end])
        position = end
    return segments, image[position:]


def write_slide_tiles():
    """Tiles as tifffile describes those of slide scanners, which share tables or a header."""
    start, end = b"\xff\xd8", b"\xff\xd9"

    def write_tile(name, chunk, **settings):
        config = {"id": "imagecodecs_jpeg", **settings}
        for key in config.keys() & {"tables", "header"}:
            config[key] = base64.b64encode(config[key]).decode()
        write_chunk(name, config, chunk, numcodecs.get_codec(config).decode(chunk))

    segments, scan = jpeg_segments(imagecodecs.jpeg_encode(picture(RGB, "u1"), subsampling="444"))
    tables = start + b"".join(each for each in segments if each[1] in (0xDB, 0xC4)) + end
    tile = start + b"".join(each for each in segments if each[1] in (0xC0, 0xDA)) + scan
    write_tile("jpeg-tables", tile, tables=tables, colorspace_data=2)
    # Aperio stores RGB with nothing in the tile to say so.
    write_tile("jpeg-tables-rgb", tile, tables=tables, colorspace_jpeg=2, colorspace_data=2)
    write_tile("jpeg-header", scan.removesuffix(end), header=start + b"".join(segments))


def write_odd_images():
    frames = picture((3, *GREY), "u1")
    config = {"id": "imagecodecs_jpegxl", "index": 1}
    write_chunk("jpegxl-index", config, imagecodecs.jpegxl_encode(frames), frames[1])

    # These come from other encoders than the codecs' own.
    rgb = picture(RGB, "u1")
    config = {"id": "imagecodecs_jpeg"}
    grey = picture(GREY, "u2", 14)
    write_chunk("jpeg-ljpeg", config, imagecodecs.ljpeg_encode(grey, bitspersample=14), grey)
    signed = picture(GREY, "i2")
    image = imagecodecs.png_encode(signed.view("u2"))
    write_chunk("png-signed", {"id": "imagecodecs_png"}, image, signed)
    image = imagecodecs.jpegxl_encode_jpeg(imagecodecs.jpeg_encode(rgb))
    decoded = imagecodecs.jpegxl_decode(image)
    write_chunk("jpegxl-from-jpeg", {"id": "imagecodecs_jpegxl"}, image, decoded, tolerance=1)

    # The image is of the chunk in C order, though zarr-python reads it back scrambled.
    for codec in (v2.Jpeg2k(), v2.Jpegxl()):
        name = f"{type(codec).__name__.lower()}-fortran"
        create(name, frames[0], (20, 20), zarr_format=2, compressors=codec, order="F")
        record(name, frames[0])


def write_pillow_images():
    """Forms of the formats that imagecodecs reads but does not write."""
    rgb = Image.fromarray(picture(RGB, "u1"))
    images = {
        "jpeg-progressive": (rgb, "JPEG", {"progressive": True}),
        "jpeg-restarts": (rgb, "JPEG", {"restart_marker_blocks": 2}),
        "jpeg2k-tiles": (rgb, "JPEG2000", {"tile_size": (16, 16), "progression": "RPCL"}),
        "png-palette": (rgb.quantize(16), "PNG", {}),
        "png-transparent-colour": (rgb.quantize(16), "PNG", {"transparency": 3}),
        "png-1-bit": (rgb.convert("1"), "PNG", {}),
    }
    for name, (image, file_format, options) in images.items():
        file = io.BytesIO()
        image.save(file, file_format, **options)
        config = {"id": f"imagecodecs_{name.split('-')[0]}"}
        chunk = file.getvalue()
        write_chunk(name, config, chunk, numcodecs.get_codec(config).decode(chunk))


def write_tiffs():
    """TIFF files, and the references to their tiles that tifffile writes."""
    files = {
        "jpeg": (picture((70, 80, 3), "u1"), {}),
        "jpeg2000": (picture((70, 80), "i2"), {}),
        "jpegxl": (picture((70, 80, 3), "u2"), {}),
        "png": (picture((70, 80), "u2"), {"byteorder": ">"}),
    }
    for compression, (data, options) in files.items():
        path = folder / f"{compression}.tif"
        tifffile.imwrite(path, data, compression=compression, tile=(32, 48), **options)
        for version in (2, 3):
            name = f"tiff-{compression}-v{version}"
            with tifffile.imread(path, aszarr=True) as store:
                store.write_fsspec(folder / f"{name}.json", folder.as_uri(), zarr_format=version)
            record(name, tifffile.imread(path), isReferences=True)


def write_unsupported():
    """Valid arrays that are to be refused. They are not among the cases."""
    arrays = {
        "jpeg2k-26-bits": (picture(GREY, "u4", 26), v3.Jpeg2k()),
        "jpeg-rgba": (picture(RGBA, "u1"), v3.Jpeg(colorspace_data="RGBA", colorspace_jpeg="RGB")),
        "jpeg2k-skipres": (picture(GREY, "u1"), v3.Jpeg2k(skipres=1)),
    }
    for name, (data, codec) in arrays.items():
        create(name, data, data.shape, serializer=codec, compressors=None)
    (folder / "high-throughput.j2k").write_bytes(imagecodecs.htj2k_encode(picture(GREY, "u1")))


for codec_name, lossless_settings in LOSSLESS.items():
    write_lossless(codec_name, lossless_settings)
    write_chains(codec_name, lossless_settings)
write_jpeg()
write_jpeg2k()
write_jpegxl()
write_slide_tiles()
write_odd_images()
write_pillow_images()
write_tiffs()
write_unsupported()
print(json.dumps(cases))
