#!/usr/bin/env python3
"""Write weather.zarr, the small synthetic dataset that the code samples in the docs read."""

from pathlib import Path

import numpy as np
import xarray as xr


def main() -> None:
    time = np.arange("2024-01", "2025-01", dtype="M8[M]").astype("M8[ns]")
    lat, lon = np.arange(60, 30, -2.5, dtype="f4"), np.arange(-10, 30, 2.5, dtype="f4")
    month, y, x = np.meshgrid(np.arange(12), lat, lon, indexing="ij")
    temperature = np.round(40 - 0.6 * y - (8 + x / 10) * np.cos(month * np.pi / 6), 1).astype("f4")
    dataset = xr.Dataset(
        {"temperature": (("time", "lat", "lon"), temperature, {"units": "degC"})},
        {"time": time, "lat": lat, "lon": lon},
        {"title": "Synthetic monthly temperatures"},
    )
    encoding = {"temperature": {"chunks": (6, 12, 8)}}
    dataset.to_zarr(
        Path(__file__).with_name("weather.zarr"), mode="w", zarr_format=3, encoding=encoding
    )


if __name__ == "__main__":
    main()
