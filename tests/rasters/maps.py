"""Small maps for the tests."""

import numpy as np
import pandas as pd
import rasterio
from rasterio import Affine

SHAPE = 70, 90
UTM = {"crs": "EPSG:32633", "transform": Affine(10, 0, 500_000, 0, -10, 5_000_000)}
TILES = {"tiled": True, "blockxsize": 32, "blockysize": 16}
NAMES = ("1", "2", "3")


def write(path, values, *, names=(), scale=None, mask=None, **profile):
    values = values.reshape(-1, *values.shape[-2:])
    count, height, width = values.shape
    with rasterio.open(
        path, "w", "GTiff", width, height, count, dtype=values.dtype, **UTM | profile
    ) as dataset:
        dataset.write(values)
        for band, name in enumerate(names, 1):
            dataset.set_band_description(band, name)
        if scale:
            dataset.scales, dataset.offsets = ([each] * count for each in scale)
        if mask is not None:
            dataset.write_mask(mask)
    return path


def landscape(classes=3, total=100):
    """A class map of 1, 2, ..., whose last class is only at the bottom, and a stack like it."""
    rng = np.random.default_rng(0)
    codes = rng.integers(1, classes, SHAPE).astype(np.uint8)
    codes[-5:] = classes
    shares = (rng.dirichlet([0.3] * classes, SHAPE) + 0.5 * np.eye(classes)[codes - 1]) / 1.5
    return codes, np.moveaxis(rng.multinomial(total, shares), -1, 0).astype(np.uint8)


def rows(stack, missing=None, names=NAMES):
    frame = pd.DataFrame(stack.reshape(len(stack), -1).T.astype(float), columns=names)
    if missing is not None:
        frame[missing.ravel()] = np.nan
    return frame
