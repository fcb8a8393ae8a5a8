"""Writes multiscale images with the usual tools, and checks those that the library writes."""

import warnings
from pathlib import Path

import numpy as np
import xarray as xr
import zarr

warnings.simplefilter("ignore")


def windows(values, widths, fill):
    """The values with a last axis that runs through each window. Short ones are padded."""
    counts = [-(-length // width) for length, width in zip(values.shape, widths)]
    padding = [(0, c * w - n) for c, w, n in zip(counts, widths, values.shape)]
    padded = np.pad(values, padding, constant_values=fill)
    split = padded.reshape([part for pair in zip(counts, widths) for part in pair])
    order = [*range(0, split.ndim, 2), *range(1, split.ndim, 2)]
    return split.transpose(order).reshape([*counts, -1])


def least_mode(window):
    found, counts = np.unique([value for value in window if value is not None], return_counts=True)
    return found[np.argmax(counts)]


def downsample(values, widths, method="mean"):
    """The next level, as NumPy works it out."""
    if method == "first":
        return values[tuple(slice(None, None, width) for width in widths)]
    if method == "mode":
        cells = windows(values.astype(object), widths, None)
        modes = [least_mode(window) for window in cells.reshape(-1, cells.shape[-1])]
        return np.array(modes, values.dtype).reshape(cells.shape[:-1])
    reduce = getattr(np, f"nan{method}")
    result = reduce(windows(values.astype("float64"), widths, np.nan), axis=-1)
    return (result if values.dtype.kind == "f" else np.rint(result)).astype(values.dtype)


def ome_model(path, kind="Image"):
    """Validates a group with ome-zarr-models, as the version that goes with its format."""
    import ome_zarr_models.v04
    import ome_zarr_models.v05

    group = zarr.open_group(path, mode="r")
    version = ome_zarr_models.v04 if group.metadata.zarr_format == 2 else ome_zarr_models.v05
    return getattr(version, kind).from_zarr(group)


def ome_nodes(path):
    """The image and its labels, as ome-zarr-py reads them."""
    from ome_zarr.io import parse_url
    from ome_zarr.reader import Reader

    return [node for node in Reader(parse_url(path))() if node.data]


def check_ome(path, source, widths, method="mean"):
    """Returns the shapes of the levels, once their values have proved to be NumPy's."""
    ome_model(path)
    (image,) = [node for node in ome_nodes(path) if Path(node.zarr.path) == Path(path)]
    levels = [np.asarray(level) for level in image.data]
    expected = source
    for level in levels:
        assert level.dtype == source.dtype, level.dtype
        if source.dtype.kind == "f":
            np.testing.assert_allclose(level, expected, rtol=1e-6)
        else:
            np.testing.assert_array_equal(level, expected)
        expected = downsample(expected, widths, method)
    return [level.shape for level in levels]


def cells(shape, dtype="uint16", seed=0):
    limits = np.iinfo(dtype)
    return np.random.default_rng(seed).integers(limits.min, limits.max, shape, dtype, endpoint=True)


def ome_format(version):
    import ome_zarr.format

    return getattr(ome_zarr.format, f"FormatV0{version[-1]}")()


def write_ome_image(group, version):
    """Two channels of 64 by 48 pixels in three levels, with one label image."""
    from ome_zarr.writer import add_metadata, write_image, write_labels

    fmt = ome_format(version)
    axes = ["c", "y", "x"]
    options = {"fmt": fmt, "scale_factors": [2, 4], "storage_options": {"chunks": (1, 32, 32)}}
    units = {"y": "micrometer", "x": "micrometer"}
    scale = {"y": 0.5, "x": 0.25}
    write_image(cells((2, 64, 48)), group, axes=axes, axes_units=units, scale=scale, **options)
    window = {"start": 10, "end": 900, "min": 0, "max": 65535}
    channels = [
        {"label": "DAPI", "color": "0000FF", "window": window, "active": True},
        {"label": "GFP", "color": "00ff00", "window": window, "active": False},
    ]
    add_metadata(group, {"omero": {"channels": channels}}, fmt=fmt)
    colors = [{"label-value": 1, "rgba": [255, 0, 0, 128]}]
    labels = cells((1, 64, 48), "uint8") % 3
    write_labels(labels, group, "nuclei", axes=axes, label_metadata={"colors": colors}, **options)


def write_ome_stores(folder):
    """An image and a plate from ome-zarr-py, and an image from ngff-zarr, in each version."""
    import ngff_zarr
    from ome_zarr.writer import write_plate_metadata, write_well_metadata

    for version, zarr_format in (("0.4", 2), ("0.5", 3)):
        fmt = ome_format(version)
        root = Path(folder)
        image = zarr.open_group(root / f"image-{version}", mode="w", zarr_format=zarr_format)
        write_ome_image(image, version)

        plate = zarr.open_group(root / f"plate-{version}", mode="w", zarr_format=zarr_format)
        write_plate_metadata(plate, ["A", "B"], ["1", "2"], ["A/2", "B/1"], fmt=fmt, name="screen")
        for row, column, fields in (("A", "2", ["0", "1"]), ("B", "1", ["0"])):
            well = plate.require_group(row).require_group(column)
            write_well_metadata(well, fields, fmt=fmt)
            for field in fields:
                write_ome_image(well.require_group(field), version)

        volume = ngff_zarr.to_ngff_image(
            cells((8, 40, 40)),
            dims=["z", "y", "x"],
            scale={"z": 2, "y": 0.5, "x": 0.5},
            translation={"z": 0, "y": 10, "x": -3},
        )
        method = ngff_zarr.Methods.DASK_BIN_SHRINK
        levels = ngff_zarr.to_multiscales(volume, scale_factors=[2, 4], method=method, chunks=16)
        ngff_zarr.to_ngff_zarr(root / f"ngff-{version}", levels, version=version)


def describe_ome(path):
    """Each level's transformations and the sum of its values, straight from the attributes."""
    group = zarr.open_group(path, mode="r")
    (multiscale,) = group.attrs.get("ome", group.attrs)["multiscales"]
    levels = []
    for dataset in multiscale["datasets"]:
        array = group[dataset["path"]]
        steps = {step["type"]: step[step["type"]] for step in dataset["coordinateTransformations"]}
        levels.append(
            {
                "path": dataset["path"],
                "shape": array.shape,
                "scale": steps["scale"],
                "translation": steps.get("translation", [0] * array.ndim),
                "sum": int(array[:].sum()),
            }
        )
    return levels


def terrain(height=37, width=51):
    """A projected dataset with gaps, a packed variable, classes, bounds and a grid mapping."""
    import pyproj

    random = np.random.default_rng(1)
    x = 500015.0 + 30 * np.arange(width)
    heights = random.normal(280, 10, (2, height, width)).astype("float32")
    heights[random.random(heights.shape) < 0.2] = np.nan
    heights[:, :4, :4] = np.nan
    mapping = pyproj.CRS.from_epsg(32633).to_cf()
    mapping["GeoTransform"] = "500000 30 0 4000000 0 -30"
    mapped = {"grid_mapping": "crs"}
    dataset = xr.Dataset(
        {
            "cover": (("y", "x"), random.integers(1, 4, (height, width), "uint8"), mapped),
            "height": (("time", "y", "x"), heights, {"units": "m", **mapped}),
            "packed": (("time", "y", "x"), heights.astype("float64"), mapped),
            "x_bounds": (("x", "edge"), np.stack([x - 15, x + 15], axis=1)),
            "crs": ((), np.int32(0), mapping),
        },
        coords={
            "time": np.array(["2020-01-01", "2020-01-02"], "datetime64[ns]"),
            "y": ("y", 3999985 - 30 * np.arange(height), {"units": "m"}),
            "x": ("x", x, {"units": "m", "bounds": "x_bounds"}),
        },
        attrs={"title": "Terrain"},
    )
    packing = {"scale_factor": 0.01, "add_offset": 280.0, "_FillValue": -32768}
    dataset.packed.encoding = {"dtype": "int16", **packing}
    return dataset


def write_geo_stores(folder):
    """Pyramids from topozarr and ndpyramid. Returns the coordinates of each of their levels."""
    import ndpyramid
    import topozarr
    import xproj  # noqa: F401

    source = terrain(32, 48)[["cover", "height"]]
    for variable in source.variables.values():
        variable.attrs.pop("grid_mapping", None)
        variable.attrs.pop("bounds", None)
    located = source.proj.assign_crs(spatial_ref="EPSG:32633")
    topozarr.create_pyramid(located, levels=3).write(f"{folder}/topozarr")
    tree = ndpyramid.pyramid_coarsen(source, factors=[4, 2, 1], dims=["y", "x"], boundary="trim")
    tree.to_zarr(f"{folder}/ndpyramid", zarr_format=2, consolidated=True)

    def describe(name, level):
        dataset = xr.open_zarr(f"{folder}/{name}", group=level, consolidated=False)
        return {
            "path": level,
            "y": dataset.y.values.tolist(),
            "x": dataset.x.values.tolist(),
            "sum": float(dataset.height.sum(dtype="float64")),
        }

    return {
        "topozarr": [describe("topozarr", level) for level in "012"],
        "ndpyramid": [describe("ndpyramid", level) for level in "210"],
    }
