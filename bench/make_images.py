"""Writes a 1 GB image, once with zstd and once uncompressed.

Usage: make_images.py FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import zarr

SIDE = 16384
CHUNK = 1024

folder = Path(sys.argv[1])
layout = {"shape": (2, SIDE, SIDE), "chunks": (1, CHUNK, CHUNK), "dimension_names": ["c", "y", "x"]}
arrays = [
    zarr.create_array(folder / name, dtype="uint16", compressors=codecs, overwrite=True, **layout)
    for name, codecs in (("zstd.zarr", "auto"), ("raw.zarr", None))
]
random = np.random.default_rng(0)
for channel in range(2):
    for top in range(0, SIDE, CHUNK):
        # Blobs of light, with a camera's noise.
        y, x = np.ogrid[top : top + CHUNK, :SIDE]
        light = 300 + 200 * np.sin(x / 90 + channel) * np.cos(y / 70)
        band = random.poisson(light).astype("uint16")
        for array in arrays:
            array[channel, top : top + CHUNK] = band
(folder / "complete").touch()
