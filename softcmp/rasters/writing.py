"""Write a hardened class map, or a map of disagreement, as a GeoTIFF."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

import numpy as np

from softcmp.arrays import in_threads, row_blocks
from softcmp.conversion import harden
from softcmp.errors import SoftcmpError, check_choice
from softcmp.files.writing import atomic_output
from softcmp.inputs.memberships import ROW_SUMS, Memberships, Span, check_totals
from softcmp.inputs.pair import InputOptions
from softcmp.matching.observations import matched_classes, share_against
from softcmp.measures.request import Request
from softcmp.progress import track
from softcmp.rasters.access import library, small_cache
from softcmp.rasters.layer import CLASS_TAG, Layer
from softcmp.rasters.scene import Scene
from softcmp.rasters.windows import Window
from softcmp.streams.allocator import reuse_freed_memory
from softcmp.streams.parts import Job, Part, located
from softcmp.tally.block import read_block
from softcmp.tally.counting import block_rows
from softcmp.tally.legend import Legends
from softcmp.tally.tally import Tally

_TILE = 256


def write_hardened(layer: Layer, path: str, row_sums: str) -> None:
    """Write each pixel's most likely class: its name if all are numbers, or else its band."""
    check_choice("row_sums", row_sums, ROW_SUMS)
    names = layer.classes or ()
    numbered = bool(names) and all(
        n.isdecimal() and str(int(n)) == n and len(n) < 10 for n in names
    )
    codes = [int(name) for name in names] if numbered else list(range(1, len(layer.bands) + 1))
    dtype = np.min_scalar_type(max(codes) + 1)
    nodata = np.iinfo(dtype).max
    lookup = np.array([*codes, nodata], dtype)
    spans = []

    def winners(part: Part) -> Any:
        (side,) = part.references.values()
        assert isinstance(side, Memberships)
        if row_sums == "check":
            spans.append(span := sum((side.checked(rows).span for rows in side.blocks()), Span()))
            check_totals(layer.name, span, None if span.scale else side)
        return lookup[harden(side, "normalize")[0]]

    tags = {} if numbered else {f"{CLASS_TAG}{k}": name for k, name in enumerate(names, 1)}
    scene = Scene({layer.name: layer}, {}, {})
    with _created(scene, path, dtype, nodata, tags) as dataset:
        _fill(dataset, scene, winners)
        check_totals(layer.name, sum(spans, Span()))


def write_disagreement(scene: Scene, rules: InputOptions, tally: Tally, path: str) -> str:
    """Write the share of each pixel on which one pair disagrees, and say what was written."""
    # Classes go by name just where `compare` trusts the names enough to give kappa.
    by_name = bool(Request(("kappa",)).fitting(tally))

    def against(part: Part) -> Any:
        (pair,) = Job((), rules).pairs(part)
        legends = Legends.of(pair)
        if by_name:
            matched = np.full(legends.shape[1], -1)
            matched[legends.shared[1]] = legends.shared[0]
        else:
            matched = matched_classes(tally, legends)
        shares = np.full(len(pair), np.nan, np.float32)
        for rows in row_blocks(len(pair), block_rows(legends)):
            block = read_block(pair, legends, rows)
            kept = slice(None) if block.kept is None else block.kept
            shares[rows][kept] = share_against(block.a, block.b, matched)
        return shares

    with _created(scene, path, np.dtype(np.float32), np.nan, {}) as dataset:
        dataset.set_band_description(1, "disagreement")
        _fill(dataset, scene, against)
    paired = "by name" if by_name else "by their best one-to-one matching"
    return f"{path}: each pixel's disagreement from 0 to 1, with classes paired {paired}"


def check_map_name(path: str) -> None:
    """Refuse a name under which no one would expect a GeoTIFF."""
    if not path.lower().endswith((".tif", ".tiff")):
        raise SoftcmpError(f"A map is written as a GeoTIFF, so {path} must end in .tif.")


@contextmanager
def _created(
    scene: Scene, path: str, dtype: Any, nodata: float, tags: Mapping[str, str]
) -> Iterator[Any]:
    """Open a one-band GeoTIFF on the scene's grid, which takes its name only once it is whole."""
    check_map_name(path)
    grid, first = scene.grid, scene.regions()[0][0]
    # Blocks that a window fills whole are compressed and written once.
    layout: dict[str, Any] = {"blockysize": first.height}
    if first.width < grid.width:
        height, width = (n if n % _TILE and not n % 16 else _TILE for n in first[2:])
        layout = {"tiled": True, "blockysize": height, "blockxsize": width}
    profile = {
        "height": grid.height,
        "width": grid.width,
        "crs": grid.crs,
        "count": 1,
        "transform": grid.transform,
        "dtype": dtype.name,
        "nodata": nodata,
        **layout,
    }
    with (
        atomic_output(path, [file for layer in scene.layers for file in layer.files]) as temporary,
        small_cache(),
        library().open(
            temporary, "w", "GTiff", compress="deflate", bigtiff="if_safer", **profile
        ) as dataset,
    ):
        dataset.update_tags(1, **tags)
        yield dataset


def _fill(dataset: Any, scene: Scene, pixels: Callable[[Part], Any]) -> None:
    def compute(window: Window) -> Any:
        (part,) = scene.parts([window])
        with located(part.place):
            return pixels(part).reshape(window.height, window.width)

    reuse_freed_memory()
    windows = [window for region in scene.regions() for window in region]
    with closing(in_threads(compute, windows)) as computed:
        for values, window in zip(track(computed, "Writing", len(windows)), windows, strict=True):
            dataset.write(values, 1, window=window.ranges)
