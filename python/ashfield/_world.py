"""One grid, or the endless plane."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ashfield import _checks, _hardware, _native, _pictures
from ashfield._batches import DEFAULT_MAX_GENERATIONS, USUAL_LIFESPAN
from ashfield._checks import Path, Size
from ashfield._hardware import Hardware
from ashfield._results import Identity, ObjectCount, ProgressCallback, Rect, Statistics, native_callback

if TYPE_CHECKING:
    from typing import TypedDict

    from typing_extensions import Unpack

    class HardwareOptions(TypedDict, total=False):
        engine: str
        threads: int | None
        adapter: str | None
        memory: int | None

    class LookOptions(TypedDict, total=False):
        view: str | None
        palette: str
        cells: str | None
        center: tuple[int, int] | None
        zoom: float | None
        caption: str | None
        grid_lines: bool


# A notebook shows a larger world than this through the renderer, instead of reading all its cells.
MAX_PREVIEW_CELLS = 4096 * 4096

# A notebook shows this many dead cells round a pattern.
PREVIEW_MARGIN = 2


class World:
    """A grid, or the endless plane, with its rule and its present generation.

    x grows to the right and y downwards, and a grid has (0, 0) in its middle. Arrays are indexed [y, x].

    Each way of making a world also takes `engine`, `threads`, `adapter` and `memory`, which mean what the command's
    flags do. By default only a grid of two million cells or more looks for a GPU. Threads may share a world, and take
    turns at it.

    >>> world = World.soup(256, seed=1)
    >>> world.step(500)
    >>> world.generation, world.cells().shape
    (500, (256, 256))
    """

    _inner: _native.World
    _lock: threading.RLock

    def __init__(
        self,
        cells: ArrayLike | None = None,
        rule: str | None = None,
        edges: str | None = None,
        size: Size | None = None,
        **hardware: Unpack[HardwareOptions],
    ):
        """Makes a world of an (H, W) array, with its middle cell at (0, 0), or with no array an empty world.

        The world is the endless plane, unless `edges` is "wrap" or "dead", or it is given a size. With edges and no
        size, the grid has the array's size.

        >>> World([[0, 1, 0], [0, 0, 1], [1, 1, 1]]).identify().name
        'glider'
        """
        states = np.zeros((1, 1), np.uint8) if cells is None else _checks.cell_rectangle(cells)
        self._start(_native.Setup.cells(states), size, edges, rule, Hardware(**hardware))

    @classmethod
    def soup(
        cls,
        size: Size,
        seed: int | None = None,
        density: float = 0.5,
        rule: str | None = None,
        edges: str | None = None,
        symmetry: str | None = None,
        region: tuple[int, int, int, int] | None = None,
        **hardware: Unpack[HardwareOptions],
    ) -> World:
        """Makes a random soup on a torus, of size N or (width, height). A seed gives the same soup as in the command.

        With a `region`, the world is only that rectangle of the soup.
        """
        rect = None if region is None else _checks.rectangle(region)
        setup = _native.Setup.soup(_checks.optional_number("seed", seed), density, symmetry, rect)
        width, height = _checks.width_and_height(size) if rect is None else rect[2:]
        return cls.__new__(cls)._start(setup, size, edges, rule, Hardware(**hardware), width * height)

    @classmethod
    def open(
        cls,
        source: Path,
        rule: str | None = None,
        edges: str | None = None,
        size: Size | None = None,
        **hardware: Unpack[HardwareOptions],
    ) -> World:
        """Opens a pattern file, a preset, an object's name or an apgcode.

        >>> World.open("long boat").population()
        7
        """
        return cls.__new__(cls)._start(_native.Setup.pattern(source), size, edges, rule, Hardware(**hardware))

    @classmethod
    def parse(
        cls,
        contents: str | bytes,
        rule: str | None = None,
        edges: str | None = None,
        size: Size | None = None,
        **hardware: Unpack[HardwareOptions],
    ) -> World:
        """Reads RLE, or the contents of any other pattern file. It never takes them for a file's name.

        >>> World.parse("3o!").population()
        3
        """
        setup = _native.Setup.text(contents) if isinstance(contents, str) else _native.Setup.bytes(contents)
        return cls.__new__(cls)._start(setup, size, edges, rule, Hardware(**hardware))

    @classmethod
    def catagolue_soup(cls, address: str, rule: str | None = None, **hardware: Unpack[HardwareOptions]) -> World:
        """Opens one of Catagolue's soups, such as "C1/k_abc123", on the endless plane."""
        return cls.__new__(cls)._start(_native.Setup.catagolue_soup(address), None, None, rule, Hardware(**hardware))

    def _start(
        self,
        setup: _native.Setup,
        size: Size | None,
        edges: str | None,
        rule: str | None,
        hardware: Hardware,
        cells: int = 0,
    ) -> World:
        """Starts the world. `cells` is the size of its grid, if that is known before it has been read."""
        setup = setup.on_grid(None if size is None else _checks.width_and_height(size), edges, rule)
        self._lock = threading.RLock()
        device = _hardware.device(hardware, cells * USUAL_LIFESPAN)
        self._inner = setup.start(device)
        grid = self.grid
        if grid is not None and cells == 0:
            better_device = _hardware.device(hardware, grid.width * grid.height * USUAL_LIFESPAN)
            if better_device.engine() != device.engine():
                self._inner = _native.Setup.bytes(self.to_bytes()).start(better_device)
        return self

    @property
    def generation(self) -> int:
        """The present generation. It counts on from the one that a pattern's file holds."""
        with self._lock:
            return self._inner.generation()

    @property
    def rule(self) -> str:
        """The rule in its usual spelling, or the name of its table."""
        with self._lock:
            return self._inner.rule()

    @property
    def seed(self) -> int | None:
        """The seed of the random soup that the world grew from."""
        with self._lock:
            return self._inner.seed()

    @property
    def grid(self) -> Rect | None:
        """The rectangle that holds all the cells of a bounded world. It is None on the endless plane."""
        with self._lock:
            grid = self._inner.grid()
        return None if grid is None else Rect(*grid)

    @property
    def device(self) -> str:
        """The name of the processor or the GPU that steps the world."""
        with self._lock:
            return self._inner.device().name()

    @property
    def linear_growth(self) -> float | None:
        """The cells gained in each generation, if the last `settle` gave up on a world that was growing steadily."""
        with self._lock:
            return self._inner.linear_growth()

    def population(self) -> int:
        """Counts the cells that are in any state but 0."""
        with self._lock:
            return self._inner.population()

    def bounding_box(self) -> Rect | None:
        """Returns the smallest rectangle round the cells that are in any state but 0, or None if there are none."""
        with self._lock:
            box = self._inner.bounding_box()
        return None if box is None else Rect(*box)

    def digest(self) -> str:
        """Returns 16 hex digits that are the same for the same cells, as the command prints them."""
        with self._lock:
            return self._inner.digest()

    def statistics(self) -> Statistics:
        """Returns how much stepping the world has had, and how fast that was."""
        with self._lock:
            return Statistics(**self._inner.statistics())

    def set_skipping(self, skips: bool) -> None:
        """Chooses whether settled cells may be left unstepped, as by default. It changes nothing but the speed."""
        with self._lock:
            self._inner.set_skipping(skips)

    def cells(self, rect: tuple[int, int, int, int] | None = None) -> NDArray[np.uint8]:
        """Returns the states in (left, top, width, height), or else in the grid or the bounding box, in a new array.

        A torus repeats, and beyond a dead border all is dead.

        >>> World.open("block").cells()
        array([[1, 1],
               [1, 1]], dtype=uint8)
        """
        with self._lock:
            rect = self.grid or self.bounding_box() if rect is None else _checks.rectangle(rect)
            if rect is None:
                return np.zeros((0, 0), np.uint8)
            _, _, width, height = rect
            _checks.check_memory("the cells", width * height)
            return self._inner.read(rect).reshape(height, width)

    def write(self, cells: ArrayLike, x: int, y: int) -> None:
        """Overwrites a rectangle with an (H, W) array, dead cells too. Its top-left cell goes to (x, y).

        The rectangle may cross a torus's seam. If it crosses a dead border, nothing changes and ValueError is raised.
        """
        states = _checks.cell_rectangle(cells)
        if states.size > 0:
            with self._lock:
                self._inner.write(_checks.coordinate("x", x), _checks.coordinate("y", y), states)

    def __getitem__(self, place: tuple[int, int]) -> int:
        """Returns the state of the cell at `world[x, y]`."""
        x, y = place
        return int(self.cells((x, y, 1, 1))[0, 0])

    def __setitem__(self, place: tuple[int, int], state: int) -> None:
        x, y = place
        self.write([[state]], x, y)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a world's cells are packed, so an array of them is always a copy")
        return np.asarray(self.cells(), dtype)

    def place(self, other: World, x: int = 0, y: int = 0) -> None:
        """Adds the live cells of another world to this one, moved by (x, y). Its dead cells change nothing."""
        with other._lock:
            box = other.bounding_box()
            if box is None:
                return
            added = other.cells(box)
        rect = Rect(box.left + x, box.top + y, box.width, box.height)
        with self._lock:
            self.write(np.where(added > 0, added, self.cells(rect)), rect.left, rect.top)

    def __add__(self, other: World) -> World:
        """Returns a copy of this world, with the other's live cells placed on it.

        >>> glider = World.open("glider")
        >>> (glider + glider.shifted(10, 0)).population()
        10
        """
        if not isinstance(other, World):
            return NotImplemented
        both = self.copy()
        both.place(other)
        return both

    def shifted(self, dx: int, dy: int) -> World:
        """Returns a copy in which every cell has moved right by `dx` and down by `dy`."""
        return self._rearranged(lambda cells, box: (cells, box.left + dx, box.top + dy))

    def turned(self, quarter_turns: int = 1) -> World:
        """Returns a copy that is turned clockwise about the middle of the cell (0, 0)."""

        def turn(cells: NDArray[np.uint8], box: Rect) -> tuple[NDArray[np.uint8], int, int]:
            for _ in range(quarter_turns % 4):
                cells = np.rot90(cells, -1)
                box = Rect(1 - box.top - box.height, box.left, box.height, box.width)
            return cells, box.left, box.top

        return self._rearranged(turn)

    def flipped(self, axis: str = "x") -> World:
        """Returns a copy in which the coordinate "x" or "y" of every cell is negated."""
        if axis == "x":
            return self._rearranged(lambda cells, box: (cells[:, ::-1], 1 - box.left - box.width, box.top))
        if axis == "y":
            return self._rearranged(lambda cells, box: (cells[::-1], box.left, 1 - box.top - box.height))
        raise ValueError(f'the axis must be "x" or "y", not {axis!r}')

    def _rearranged(self, move: Callable[[NDArray[np.uint8], Rect], tuple[NDArray[np.uint8], int, int]]) -> World:
        """Returns a copy in which `move` has given the cells of the bounding box a new shape and a new corner."""
        moved = self.copy()
        box = moved.bounding_box()
        if box is not None:
            cells = moved.cells(box)
            moved.write(np.zeros_like(cells), box.left, box.top)
            moved.write(*move(cells, box))
        return moved

    def step(self, generations: int = 1, progress: ProgressCallback = None) -> None:
        """Runs so many generations. If it is interrupted, the world stays at the generation that it has reached."""
        with self._lock:
            self._inner.step(_checks.whole_number("generations", generations), native_callback(progress))

    def log(self, generations: int, every: int = 1, progress: ProgressCallback = None) -> dict[str, NDArray[Any]]:
        """Runs so many generations, and returns arrays about the present one, `every`th after it, and the last.

        They are "generation", "population", "active_cells", which will differ six generations later, and "activity",
        which is those as a fraction of the grid or the bounding box. A multiple of 12 for `every` is the fastest.

        >>> World.open("r-pentomino").log(3)["population"]
        array([5, 6, 7, 9], dtype=uint64)
        """
        generations = _checks.whole_number("generations", generations)
        every = _checks.whole_number("every", every, 1)
        # A sample takes about this many bytes, in the library and in the arrays together.
        _checks.check_memory("the log", 128 * (generations // every))
        with self._lock:
            return self._inner.log(generations, every, native_callback(progress))

    def settle(self, max_generations: int = DEFAULT_MAX_GENERATIONS, progress: ProgressCallback = None) -> int | None:
        """Runs until only still lifes, oscillators and ships that will never hit anything remain.

        Returns the first generation at which that is so, and leaves the world there. Returns None if that is more than
        `max_generations` ahead.

        >>> World.open("r-pentomino").settle()
        1103
        """
        cap = _checks.whole_number("max_generations", max_generations)
        with self._lock:
            return self._inner.settle(cap, native_callback(progress))

    def census(self, progress: ProgressCallback = None) -> list[ObjectCount]:
        """Names and counts the objects of the present generation, the commonest first.

        It is meant for a world that has settled. What is still changing is counted as "PATHOLOGICAL".

        >>> world = World.open("r-pentomino")
        >>> _ = world.settle()
        >>> world.census()[0]
        ObjectCount(apgcode='xs4_33', name='block', count=8, ...)
        """
        with self._lock:
            return [ObjectCount(**row) for row in self._inner.census(native_callback(progress))]

    def catagolue_census(self, progress: ProgressCallback = None) -> list[ObjectCount]:
        """Runs one of Catagolue's soups from its start to its end, and counts its objects as a search does."""
        with self._lock:
            return [ObjectCount(**row) for row in self._inner.catagolue_census(native_callback(progress))]

    def identify(self, max_generations: int | None = None, progress: ProgressCallback = None) -> Identity:
        """Finds out what the present cells are, on a copy of them. The world must be the endless plane.

        By default it looks up to 100,000 generations ahead, but for no more than a few seconds.

        >>> gun = World.open("gosper-gun").identify()
        >>> gun.kind, gun.period, gun.emits
        ('gun', 30, {'xq4_153': 1})
        """
        cap = _checks.optional_number("max_generations", max_generations)
        with self._lock:
            return Identity(**self._inner.identify(cap, native_callback(progress)))

    def copy(self) -> World:
        """Returns an independent copy, on the same device."""
        twin = object.__new__(type(self))
        twin._lock = threading.RLock()
        with self._lock:
            twin._inner = self._inner.copy()
        return twin

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> World:
        return self.copy()

    def __getstate__(self) -> bytes:
        """A pickle holds a snapshot, and opens on the default hardware of the process that loads it."""
        return self.to_bytes()

    def __setstate__(self, snapshot: bytes) -> None:
        self._start(_native.Setup.bytes(snapshot), None, None, None, Hardware())

    def save(self, path: Path) -> None:
        """Writes a file in the format of its extension, such as .rle, .mc.gz, .npy or the snapshot .ash.

        An old file is replaced only by a complete new one. A warning says if the format cannot store something.
        """
        with self._lock:
            self._inner.save(path)

    def to_bytes(self, extension: str = "ash") -> bytes:
        """Returns what `save` would write to a file with this extension. `World.parse` reads it back."""
        with self._lock:
            return self._inner.encode(extension)

    def record_ages(self) -> None:
        """Records from now on when each place changes, which the views "age" and "activity" show."""
        with self._lock:
            _native.Render(_pictures.Look((1, 1), view="age")).prepare(self._inner)

    def picture(self, size: Size = (640, 360), **look: Unpack[LookOptions]) -> NDArray[np.uint8]:
        """Draws the world, and returns an (H, W, 4) array of RGBA pixels. It needs a graphics adapter.

        `view`, `palette`, `cells`, `center`, `zoom`, `caption` and `grid_lines` are as in `ashfield render`.
        """
        width, height = _checks.width_and_height(size)
        render = _native.Render(_pictures.Look((width, height), **look))
        _hardware.prepare_driver()
        with self._lock:
            return render.picture(self._inner).reshape(height, width, 4)

    def film(
        self,
        path: Path,
        frames: int | None = None,
        step: int = 1,
        fps: int = 30,
        size: Size = (640, 360),
        progress: ProgressCallback = None,
        **look: Unpack[LookOptions],
    ) -> int:
        """Writes a .png, a .gif or an .mp4 of a copy of the world, and returns the number of frames.

        `step` generations pass from each frame to the next. The look is as in `picture`.
        """
        render = _native.Render(_pictures.Look(_checks.width_and_height(size), **look)).timed(
            _checks.optional_number("frames", frames, 1, 2**32 - 1),
            _checks.whole_number("step", step),
            _checks.whole_number("fps", fps, 1, 240),
        )
        _hardware.prepare_driver()
        return render.film(self.copy()._inner, path, native_callback(progress))

    def animate(
        self,
        frames: int | None = None,
        step: int = 1,
        fps: int = 15,
        size: Size = (480, 270),
        progress: ProgressCallback = None,
        **look: Unpack[LookOptions],
    ) -> _pictures.Animation:
        """Returns a GIF of the generations to come, which a notebook plays. The arguments are those of `film`."""
        # This module is slow to import, and seldom needed.
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "world.gif")
            self.film(path, frames, step, fps, size, progress, **look)
            with open(path, "rb") as file:
                return _pictures.Animation(file.read())

    def __repr__(self) -> str:
        grid = self.grid
        surface = "the endless plane" if grid is None else f"a {grid.width}x{grid.height} grid"
        return f"<World of {self.rule} on {surface}: generation {self.generation:,}, population {self.population():,}>"

    def _repr_png_(self) -> bytes:
        with self._lock:
            rect = self.grid
            if rect is None:
                left, top, width, height = self.bounding_box() or Rect(0, 0, 1, 1)
                margin = PREVIEW_MARGIN
                rect = Rect(left - margin, top - margin, width + 2 * margin, height + 2 * margin)
            if rect.width * rect.height <= MAX_PREVIEW_CELLS:
                return _pictures.preview(self.cells(rect))
            return _native.encode_png(_checks.as_bytes(self.picture(_pictures.MAX_PREVIEW_PIXELS)[..., :3]))
