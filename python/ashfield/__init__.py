"""Conway's Game of Life and its relatives, exact to the cell and very fast.

`step`, `trajectory` and `lifespans` work on NumPy arrays of boards. A `World` is one grid or the endless plane, which
can also be settled, counted, identified, drawn and saved. `sweep`, `search` and `tiled_census` run soups by the
thousand, or one that is larger than memory.

>>> import numpy as np
>>> import ashfield
>>> boards = np.random.default_rng(1).integers(0, 2, (1000, 32, 32), np.uint8)
>>> ashfield.step(boards, 5).shape
(1000, 32, 32)
>>> ashfield.World.open("acorn").settle()
5206
"""

from ashfield import _native
from ashfield._batches import lifespans, step, trajectory
from ashfield._notices import Notice
from ashfield._pictures import Animation
from ashfield._results import (
    Find,
    Identity,
    ObjectCount,
    Progress,
    Rect,
    SearchResult,
    Statistics,
    SweepRow,
    TiledResult,
)
from ashfield._soups import merge_searches, merge_tiles, search, sweep, tiled_census, tiled_step
from ashfield._world import World

__version__: str = _native.VERSION

__all__ = [
    "Animation",
    "Find",
    "Identity",
    "Notice",
    "ObjectCount",
    "Progress",
    "Rect",
    "SearchResult",
    "Statistics",
    "SweepRow",
    "TiledResult",
    "World",
    "lifespans",
    "merge_searches",
    "merge_tiles",
    "search",
    "step",
    "sweep",
    "tiled_census",
    "tiled_step",
    "trajectory",
]
