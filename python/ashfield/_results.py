"""What the package's functions return. `pandas.DataFrame` takes a list of any of these dataclasses as it is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


class Rect(NamedTuple):
    """A rectangle of a world. y grows downwards, and a grid has (0, 0) in its middle."""

    left: int
    top: int
    width: int
    height: int


class Progress(NamedTuple):
    """How far long work has got. A callback gets one about 20 times a second, and raises an exception to cancel.

    `done` is the fraction of the `stage` that is done, if that is known. `finished` counts boards, soups, tiles or
    frames, and `generation` is that of a world.
    """

    stage: str
    generation: int
    done: float | None
    finished: int


ProgressCallback = Callable[[Progress], object] | None

# The extension module passes the fields of a `Progress` one by one.
NativeCallback = Callable[[str, int, float | None, int], object] | None


def native_callback(progress: ProgressCallback) -> NativeCallback:
    if progress is None:
        return None
    return lambda stage, generation, done, finished: progress(Progress(stage, generation, done, finished))


@dataclass
class ObjectCount:
    """The objects that have one apgcode. `cells` counts the live cells of all, and `places` has the x and y of some."""

    apgcode: str
    name: str | None
    count: int
    cells: int
    places: list[tuple[int, int]]

    def __repr__(self) -> str:
        return f"ObjectCount(apgcode={self.apgcode!r}, name={self.name!r}, count={self.count}, ...)"


@dataclass
class Identity:
    """What a pattern is. The fields are those of `ashfield identify --json`, and one that does not apply is None.

    `kind` is "still life", "oscillator", "spaceship", "gun", "puffer", "settles", "dies" or "unknown".
    """

    kind: str
    period: int | None
    dx: int | None
    dy: int | None
    speed: str | None
    direction: str | None
    apgcode: str | None
    name: str | None
    heat: float | None
    volatility: float | None
    min_rule: str | None
    max_rule: str | None
    emits: dict[str, int] | None
    settled_at: int | None
    objects: dict[str, int] | None
    generations_searched: int


@dataclass
class Statistics:
    """The stepping that a world has had. Skipped cells count as updated, and HashLife's work does not."""

    seconds: float
    cell_updates: float
    cell_updates_per_second: float
    skipped_fraction: float
    hashlife_generations: int


@dataclass
class SweepRow:
    """One soup of a sweep. The population and the objects are those of `generation`."""

    width: int
    height: int
    density: float
    seed: int
    settled_at: int | None
    generation: int
    population: int
    objects: dict[str, int] | None


@dataclass
class Find:
    """The objects with one apgcode that a search has found. `World.catagolue_soup` opens each of the `soups`."""

    apgcode: str
    name: str | None
    count: int
    soups: list[str]


class SearchResult(list[Find]):
    """The kinds of object that a search has found, the commonest first.

    `root` is the start of its soups' seeds, and `soups` is their number. `longest_lived` has the five soups that took
    longest to settle, each with the generation at which it did.
    """

    root: str
    soups: int
    longest_lived: list[tuple[str, int]]


class TiledResult(list[ObjectCount]):
    """The objects of a soup that was run in tiles, the commonest first.

    `generation`, `population`, `digest` and `settled_at` describe the whole soup. For a shard they are None, and the
    list is empty. Of all the `tiles`, `finished` have a result, and `reruns` counts those that had to be run again.
    """

    seed: int
    tiles: int
    finished: int
    reruns: int
    generation: int | None
    population: int | None
    digest: str | None
    settled_at: int | None
