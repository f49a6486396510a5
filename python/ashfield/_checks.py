"""Checks arguments, so that a bad one raises an exception that names it."""

import operator
import os
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ashfield import _native

Size = int | tuple[int, int]
Path = str | os.PathLike[str]

MAX_COUNT = 2**64 - 1
MAX_SIDE = 2**31 - 1
MAX_STATES = 256

# Asking the system how much memory is free takes longer than making a smaller array than this.
MAX_UNCHECKED_BYTES = 64 << 20


def whole_number(name: str, value: SupportsIndex, least: int = 0, most: int = MAX_COUNT) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if not least <= number <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {number}")
    return number


def optional_number(name: str, value: SupportsIndex | None, least: int = 0, most: int = MAX_COUNT) -> int | None:
    return None if value is None else whole_number(name, value, least, most)


def coordinate(name: str, value: SupportsIndex) -> int:
    return whole_number(name, value, -(2**63), 2**63 - 1)


def width_and_height(size: Size) -> tuple[int, int]:
    sides = size if isinstance(size, tuple | list) else (size, size)
    if len(sides) != 2:
        raise ValueError(f"a size is N or (width, height), not {size!r}")
    return whole_number("the width", sides[0], 1, MAX_SIDE), whole_number("the height", sides[1], 1, MAX_SIDE)


def rectangle(rect: tuple[int, int, int, int]) -> tuple[int, int, int, int]:
    if len(rect) != 4:
        raise ValueError(f"a rectangle is (left, top, width, height), not {rect!r}")
    return coordinate("left", rect[0]), coordinate("top", rect[1]), *width_and_height((rect[2], rect[3]))


def integer_array(name: str, values: ArrayLike) -> NDArray[Any]:
    array = np.asarray(values)
    if array.dtype.kind not in "biu":
        raise TypeError(f"{name} must hold booleans or integers, not {array.dtype}; convert it with .astype('uint8')")
    return array


def check_states(cells: NDArray[Any], states: int, index_before: tuple[int, ...] = ()) -> None:
    """Raises ValueError for the first value that is no state. The array is at `index_before` in the user's own."""
    if cells.size == 0 or (cells.min() >= 0 and int(cells.max()) < states):
        return
    for index, part in enumerate(cells):
        if cells.ndim > 1:
            check_states(part, states, (*index_before, index))
        elif not 0 <= int(part) < states:
            place = (*index_before, index)
            raise ValueError(f"the cell at index {place} is {int(part)}, but a state is from 0 to {states - 1}")


def as_bytes(cells: NDArray[Any]) -> NDArray[np.uint8]:
    """Returns the cells as contiguous bytes. They must be from 0 to 255."""
    return np.ascontiguousarray(cells, np.uint8)


def cell_rectangle(values: ArrayLike) -> NDArray[np.uint8]:
    cells = integer_array("cells", values)
    if cells.ndim != 2:
        raise ValueError(f"cells must have the shape (H, W), not {cells.shape}")
    check_memory("a copy of the cells", 2 * cells.size)
    check_states(cells, MAX_STATES)
    return as_bytes(cells)


def check_memory(what: str, size: int) -> None:
    if size > MAX_UNCHECKED_BYTES and size > (available := _native.available_memory()):
        raise MemoryError(
            f"{what} would take {size:,} bytes, and only {available:,} are free; work on a part at a time"
        )
