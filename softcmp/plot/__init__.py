"""Pictures of comparisons, in matplotlib's conventions.

Each function draws on ``ax=`` or else on a new figure sized to its content, and returns the axes
(an array of them where there are several panels). None calls ``show`` or changes a global style.
"""

from softcmp.plot.alluvial import flow
from softcmp.plot.bars import memberships
from softcmp.plot.heatmaps import confusion, jaccard, pairwise
from softcmp.plot.points import scatter
from softcmp.plot.rankings import leaderboard, sweep
from softcmp.plot.saving import save

__all__ = [
    "confusion",
    "flow",
    "jaccard",
    "leaderboard",
    "memberships",
    "pairwise",
    "save",
    "scatter",
    "sweep",
]
