"""Pictures of a world, for files and notebooks."""

import base64
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ashfield import _checks, _native

# A notebook's picture has at most this many pixels a side, and this many for each cell.
MAX_PREVIEW_PIXELS = 512
MAX_PREVIEW_ZOOM = 16

# The colours of a preview, which are the default palette's.
BACKGROUND = np.array([0x07, 0x08, 0x0D])
LIVE = np.array([0xF4, 0xEA, 0xD8])
OTHER_STATE_BRIGHTNESS = 0.4


class Look(NamedTuple):
    """How a world is drawn. The fields are the flags of `ashfield render`."""

    size: tuple[int, int]
    view: str | None = None
    palette: str = "ember"
    cells: str | None = None
    center: tuple[int, int] | None = None
    zoom: float | None = None
    caption: str | None = None
    grid_lines: bool = True


class Animation:
    """An animated GIF. A notebook plays it, and `data` has its bytes."""

    def __init__(self, data: bytes):
        self.data = data

    def _repr_html_(self) -> str:
        return f'<img src="data:image/gif;base64,{base64.b64encode(self.data).decode()}" alt="An animation of a world">'


def preview(cells: NDArray[np.uint8]) -> bytes:
    """Draws cells as a PNG. It needs no graphics adapter, which a notebook's server often lacks."""
    longer_side = max(cells.shape)
    brightness = np.where(cells > 1, np.float32(OTHER_STATE_BRIGHTNESS), cells)
    if longer_side > MAX_PREVIEW_PIXELS:
        block = -(-longer_side // MAX_PREVIEW_PIXELS)
        for axis in (0, 1):
            brightness = np.add.reduceat(brightness, np.arange(0, cells.shape[axis], block), axis) / block
        # The root keeps sparse ash visible.
        brightness = np.sqrt(brightness)
    else:
        zoom = min(MAX_PREVIEW_PIXELS // longer_side, MAX_PREVIEW_ZOOM)
        brightness = brightness.repeat(zoom, 0).repeat(zoom, 1)
    return _native.encode_png(_checks.as_bytes(np.rint(BACKGROUND + brightness[..., None] * (LIVE - BACKGROUND))))
