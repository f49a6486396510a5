"""Steps arrays of boards."""

import functools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ashfield import _checks, _hardware, _native
from ashfield._results import NativeCallback, Progress, ProgressCallback

# Boards that are not contiguous bytes are converted in parts of about this many bytes, counting those of the result.
PART_BYTES = 16 << 20

# Boards of up to this many cells share a kernel on the CPU, so no GPU is looked for however many there are.
MAX_KERNEL_CELLS = 256 * 256

DEFAULT_MAX_GENERATIONS = 200_000

# A soup takes about this many generations to settle.
USUAL_LIFESPAN = 10_000

# This does the work on some boards, given as bytes. It is told which they are of all the boards in a flat list.
Work = Callable[[NDArray[np.uint8], slice, NativeCallback], None]

# Reading a rule and making its circuit take much longer than stepping a small board.
_cached_native_batch = functools.lru_cache(maxsize=16)(_native.Batch)


def step(
    boards: ArrayLike,
    generations: int = 1,
    rule: str = "B3/S23",
    edges: str = "wrap",
    threads: int | None = None,
    *,
    engine: str = "auto",
    progress: ProgressCallback = None,
) -> NDArray[Any]:
    """Returns each board as it will be after so many generations, in a new array of the same shape and type.

    `boards` has the shape (..., H, W), and holds booleans or integers. `edges` is "wrap" for a torus, or "dead".
    By default there is a thread for each core.

    >>> step([[0, 0, 0], [1, 1, 1], [0, 0, 0]], edges="dead")
    array([[0, 1, 0],
           [0, 1, 0],
           [0, 1, 0]])
    """
    generations = _checks.whole_number("generations", generations)
    batch = _Batch(boards, rule, edges, _hardware.Hardware(engine, threads), generations)
    return batch.step(generations, None, progress)


def trajectory(
    boards: ArrayLike,
    generations: int,
    every: int = 1,
    rule: str = "B3/S23",
    edges: str = "wrap",
    threads: int | None = None,
    *,
    engine: str = "auto",
    progress: ProgressCallback = None,
) -> NDArray[Any]:
    """Returns each board at generations 0, `every`, twice that and so on, up to `generations`.

    The result has the shape (..., T, H, W), where T is `generations // every + 1`. The rest is as in `step`.

    >>> trajectory(np.ones((5, 8, 8), bool), 100, every=10).shape
    (5, 11, 8, 8)
    """
    generations = _checks.whole_number("generations", generations)
    batch = _Batch(boards, rule, edges, _hardware.Hardware(engine, threads), generations)
    return batch.step(generations, _checks.whole_number("every", every, 1), progress)


def lifespans(
    boards: ArrayLike,
    max_generations: int = DEFAULT_MAX_GENERATIONS,
    rule: str = "B3/S23",
    edges: str = "wrap",
    threads: int | None = None,
    *,
    engine: str = "auto",
    progress: ProgressCallback = None,
) -> NDArray[np.int64]:
    """Returns the generation at which each board settles, or -1 if that is after `max_generations`.

    A board has settled when it holds only still lifes, oscillators and ships that will never hit anything. The result
    has the shape (...). The rule must be Life-like or isotropic, without B0, and the rest is as in `step`.

    >>> boards = np.zeros((2, 16, 16), np.uint8)
    >>> boards[0, 8, 6:9] = 1  # a blinker
    >>> boards[1, 8, 6:10] = 1  # a row of four, which becomes a beehive
    >>> lifespans(boards)
    array([0, 2])
    """
    cap = _checks.whole_number("max_generations", max_generations)
    batch = _Batch(boards, rule, edges, _hardware.Hardware(engine, threads), min(cap, USUAL_LIFESPAN))
    _checks.check_memory("the result", 8 * batch.count)
    result = np.zeros(batch.count, np.int64)

    def work(part: NDArray[np.uint8], which: slice, callback: NativeCallback) -> None:
        result[which] = batch.native.lifespans(part, cap, callback)

    # The library needs 16 bytes for each board's answer, which is more than a tiny board has.
    boards_per_part = PART_BYTES // 16 if batch.is_bytes else batch.boards_per_part(frames=0)
    batch.run(work, min(boards_per_part, PART_BYTES // 16), progress)
    return result.reshape(batch.boards.shape[:-2])


class _Batch:
    """An array of boards, with all that is needed to run them."""

    def __init__(self, boards: ArrayLike, rule: str, edges: str, hardware: _hardware.Hardware, generations: int):
        self.boards = _checks.integer_array("boards", boards)
        if self.boards.ndim < 2:
            raise ValueError(f"boards must have the shape (..., H, W), not {self.boards.shape}")
        height, width = self.boards.shape[-2:]
        if max(height, width) > _checks.MAX_SIDE:
            raise ValueError(f"a board has at most {_checks.MAX_SIDE} cells a side, not {max(height, width)}")
        self.count = math.prod(self.boards.shape[:-2])
        # The library reads such an array where it lies.
        self.is_bytes = self.boards.itemsize == 1 and self.boards.flags.c_contiguous and self.boards.dtype.kind != "i"
        workload = self.boards.size * generations if height * width > MAX_KERNEL_CELLS else 0
        # The settings are checked even if there are no cells.
        settings = (max(width, 1), max(height, 1), rule, edges, _hardware.device(hardware, workload))
        # Any other rule may come from a file, which can change between two calls.
        is_rule_string = isinstance(rule, str) and "/" in rule and "." not in rule
        self.native = _cached_native_batch(*settings) if is_rule_string else _native.Batch(*settings)

    def boards_per_part(self, frames: int) -> int:
        height, width = self.boards.shape[-2:]
        return max(1, int(PART_BYTES // max(1, height * width * (self.boards.itemsize + 1 + frames))))

    def step(self, generations: int, every: int | None, progress: ProgressCallback) -> NDArray[Any]:
        boards = self.boards
        frames = 1 if every is None else generations // every + 1
        shape = boards.shape if every is None else (*boards.shape[:-2], frames, *boards.shape[-2:])
        _checks.check_memory("the result", boards.nbytes * frames)
        result_type = self.result_type()
        result = np.empty(shape, result_type)
        by_board = result.reshape(self.count, frames, *boards.shape[-2:])

        def work(part: NDArray[np.uint8], which: slice, callback: NativeCallback) -> None:
            if result_type.itemsize == 1:
                self.native.step(part, generations, every, by_board[which].view(np.uint8), callback)
            else:
                states = np.empty(by_board[which].shape, np.uint8)
                self.native.step(part, generations, every, states, callback)
                by_board[which] = states

        self.run(work, self.count if self.is_bytes else self.boards_per_part(frames), progress)
        return result

    def result_type(self) -> np.dtype[Any]:
        """Returns the boards' own type, unless that cannot hold all the rule's states."""
        dtype = self.boards.dtype
        if dtype.kind == "b" and self.native.states() > 2:
            return np.dtype(np.uint8)
        if dtype == np.int8 and self.native.states() > 128:
            return np.dtype(np.int16)
        return dtype

    def run(self, work: Work, boards_per_part: int, progress: ProgressCallback) -> None:
        if self.boards.size == 0:
            return
        for which, part in self.parts(boards_per_part):
            try:
                # The library checks bytes as it reads them, but other values would be cut short on the way there.
                if not self.is_bytes:
                    _checks.check_states(part, self.native.states())
                states = part.view(np.uint8) if self.is_bytes else _checks.as_bytes(part)
                work(states, which, self.callback(progress, which))
            except ValueError:
                self.name_bad_cell()
                raise
        if progress is not None:
            progress(Progress("running boards", 0, 1.0, self.count))

    def parts(self, boards_per_part: int) -> Iterator[tuple[slice, NDArray[Any]]]:
        leading_shape = self.boards.shape[:-2]
        # Reshaping any other array could copy all of it.
        is_flat = self.boards.flags.c_contiguous or self.boards.ndim <= 3
        for first in range(0, self.count, boards_per_part):
            which = slice(first, min(first + boards_per_part, self.count))
            if is_flat:
                yield which, self.boards.reshape(self.count, *self.boards.shape[-2:])[which]
            else:
                yield which, self.boards[np.unravel_index(np.arange(which.start, which.stop), leading_shape)]

    def name_bad_cell(self) -> None:
        """Raises ValueError with the index of the first value that is no state, if there is one."""
        try:
            _checks.check_states(self.boards, self.native.states())
        except ValueError as error:
            raise error from None

    def callback(self, progress: ProgressCallback, which: slice) -> NativeCallback:
        """Returns a callback for one part, which reports the progress of the whole."""
        if progress is None:
            return None

        def report(stage: str, generation: int, _done: float | None, finished_in_part: int) -> None:
            finished = which.start + finished_in_part
            progress(Progress(stage, generation, finished / self.count, finished))

        return report
