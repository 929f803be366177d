"""Stacked membership bars, grouped by class, as population geneticists draw them."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from softcmp.arrays import Floats, Integers
from softcmp.inputs.names import match_names
from softcmp.plot.colours import PALETTE, side_colours
from softcmp.plot.lettering import AS_TYPED, LABEL, LEADING, fitted, size_for, width_of, with_size
from softcmp.plot.pooling import MOST_NAMED, Pooled, scale_to_fit
from softcmp.plot.sheet import Sheet, check_kind, plain_frame
from softcmp.results.findings import Findings
from softcmp.results.matches import Matches
from softcmp.results.order import display_order
from softcmp.results.rows import unchanged_rows
from softcmp.tally.block import Hard, Side, read_block
from softcmp.tally.legend import Legends

#: Past about this many, neighbouring observations share a bar, which shows their mean.
MOST_BARS = 1_200
_GAP = 0.025  # inches between groups


def memberships(result: Findings | Matches, *, ax: Axes | None = None) -> Axes:
    """Draw a stacked bar of each observation's memberships, grouped by its reference class.

    A soft reference is hardened to make the groups; if only the reference is soft, the sides
    change places. A bar's width follows its weight, but a small group is widened to fit its name.

    Parameters
    ----------
    result : Comparison or Matching
        Of classifications in memory, unchanged since.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import softcmp as sc
    >>> ax = sc.plot.memberships(sc.compare(["oak", "oak", "pine"], [[1, 0], [0.6, 0.4], [0, 1]]))
    >>> [label.get_text() for label in ax.get_xticklabels()]
    ['oak (2)', 'pine (1)']
    """
    check_kind("memberships", result, (Findings, Matches))
    tally, pair = result.tally, unchanged_rows(result.tally)
    read = Legends.of(pair)
    block = read_block(pair, read, slice(0, len(pair)))
    block = block.hardened if tally.is_hardened else block
    mass = np.ones(len(block)) if block.mass is None else block.mass
    orders, colours = display_order(result), side_colours(result)
    tables, legends = (tally.table, tally.table.T), (tally.legends.a, tally.legends.b)
    grouping = int(legends[0].soft and not legends[1].soft)
    stacked = 1 - grouping

    def pool(k: int, most: int) -> tuple[Pooled, Integers]:
        pooled = Pooled.of(tables[k], orders[k], legends[k].classes, colours[k], most)
        return pooled, pooled.place[match_names((read.a, read.b)[k].names(), legends[k].names())]

    count = min(tables[grouping].occupied[0], MOST_NAMED)
    sheet = Sheet(ax, (max(5.2, 1.8 + 0.16 * count), 1.8))
    ax = sheet.ax
    layers, layer_of = pool(stacked, len(PALETTE))
    winners = (block.a, block.b)[grouping].hardened.codes
    held = np.bincount(winners, mass, (block.a, block.b)[grouping].width)

    def label() -> tuple[Integers, Floats, Floats]:
        width = sheet.size[0]
        groups, group_of = pool(grouping, int(np.clip(width / 0.15, 2, MOST_NAMED)))
        sizes = np.bincount(group_of, held, len(groups.names))
        filled = np.flatnonzero(sizes)
        size = size_for(0.75 * width / len(filled))
        least = max(size * LEADING - _GAP, 0)
        scale = scale_to_fit(sizes[filled], width - _GAP * (len(filled) - 1), least)
        widths = np.maximum(sizes * scale, least) * (sizes > 0)
        lefts = (widths + _GAP * (sizes > 0)).cumsum() - widths - _GAP

        room = sheet.name_room(1)
        names = [fitted(groups.names[k], room, size, with_size(sizes[k])) for k in filled]
        level = all(width_of([n], size) < w for n, w in zip(names, widths[filled], strict=True))
        slant = (
            {"rotation": 0, "ha": "center", "va": "top"}
            if level
            else {"rotation": 90, "ha": "right", "va": "center", "rotation_mode": "anchor"}
        )
        plain_frame(ax, "left")
        ax.spines["left"].set_position(("outward", 3))
        ax.set(xlim=(0, width), ylim=(0, 1), yticks=[0, 0.5, 1])
        ax.tick_params("x", length=0, pad=3)
        ax.set_xticks((lefts + widths / 2)[filled], names, size=size, **slant, **AS_TYPED)
        heading = fitted(result.names[grouping], 0.85 * width)
        ax.set_xlabel(heading, size=LABEL, weight="bold", **AS_TYPED)
        ax.set_ylabel("Membership", size=LABEL)
        handles = [Patch(fc=colour, lw=0) for colour in layers.colours]
        sheet.key(ax, handles, layers.names, result.names[stacked])
        return group_of[winners], lefts, widths

    groups, lefts, widths = sheet.arrange(label)
    side = (block.a, block.b)[stacked]
    for group in np.flatnonzero(widths):
        rows = np.flatnonzero((groups == group) & (mass > 0))
        most = int(MOST_BARS * widths[group] / widths.sum()) + 1
        edges, shares = _bars(side.take(rows), mass[rows], layer_of, most)
        x = lefts[group] + widths[group] * edges
        # Each layer reaches down to 0, behind those before it, so that no seams show between them.
        tops = np.vstack([shares, shares[-1]]).cumsum(axis=1)
        for k in np.flatnonzero(shares.max(axis=0) > 1e-4)[::-1]:
            ax.fill_between(x, tops[:, k], step="post", color=layers.colours[k], lw=0)
    return ax


def _bars(side: Side, mass: Floats, layer_of: Integers, most: int) -> tuple[Floats, Floats]:
    """Give one group's bars: their edges from 0 to 1, and each layer's share of each.

    The rows run by their main layer, the commonest first, and then from the surest down.
    """
    layers = int(layer_of.max()) + 1
    main = layer_of[side.hardened.codes]
    rank = np.argsort(np.argsort(-np.bincount(main, mass, layers), kind="stable"))
    sureness = 0 if isinstance(side, Hard) else side.values.max(axis=1)
    order = np.argsort(2.0 * rank[main] - sureness)
    middles = (mass[order].cumsum() - mass[order] / 2) / mass.sum()
    bar = np.empty(len(side), np.intp)
    bar[order] = np.arange(len(side)) if len(side) <= most else middles * (most - 1e-6)
    totals = np.bincount(bar, mass)
    sums = np.zeros((len(totals), layers))
    if isinstance(side, Hard):
        np.add.at(sums, (bar, main), mass)
    else:
        for layer, column in zip(layer_of, side.values.T, strict=True):
            sums[:, layer] += np.bincount(bar, mass * column)
    sums, totals = sums[totals > 0], totals[totals > 0]
    return np.append(0, totals.cumsum()) / totals.sum(), sums / totals[:, None]
