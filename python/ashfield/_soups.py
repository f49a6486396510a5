"""Runs many soups, or one that is larger than memory.

Each function also takes `engine`, `threads`, `adapter` and `memory`, as a `World` does. With a `file`, it keeps its
results there as the command of the same name does, and goes on from what that already holds. `shard=(i, n)` runs only
part `i` of `n`, counted from 1.
"""

from __future__ import annotations

import datetime
import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ashfield import _checks, _hardware, _native
from ashfield._batches import DEFAULT_MAX_GENERATIONS, USUAL_LIFESPAN
from ashfield._checks import Path, Size
from ashfield._hardware import Hardware
from ashfield._results import Find, ObjectCount, ProgressCallback, SearchResult, SweepRow, TiledResult, native_callback

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ashfield._world import HardwareOptions

# One of Catagolue's soups takes the CPU about as long as this many cell updates.
WORKLOAD_OF_SEARCHED_SOUP = 1e7


def sweep(
    sizes: Size | list[Size],
    seeds: int | range,
    densities: float | Iterable[float] = 0.5,
    *,
    rule: str = "B3/S23",
    edges: str = "wrap",
    symmetry: str = "C1",
    max_generations: int = DEFAULT_MAX_GENERATIONS,
    census: bool = False,
    shard: tuple[int, int] | None = None,
    file: Path | None = None,
    progress: ProgressCallback = None,
    **hardware: Unpack[HardwareOptions],
) -> list[SweepRow]:
    """Settles a soup for each size, density and seed, and returns a row for each.

    `sizes` is one size or a list of them. `seeds` is a range, or a number N for the seeds from 1 to N.

    >>> [row.settled_at for row in sweep(32, 2)]
    [154, 235]
    """
    if not isinstance(seeds, range):
        seeds = range(1, _checks.whole_number("seeds", seeds, 1) + 1)
    if seeds.step != 1 or not seeds:
        raise ValueError(f"seeds must be a range of one or more consecutive numbers, not {seeds!r}")
    all_sizes = [
        _checks.width_and_height(size) for size in (sizes if isinstance(sizes, list | np.ndarray) else [sizes])
    ]
    settings = {
        "sizes": all_sizes,
        "first_seed": _checks.whole_number("a seed", seeds.start),
        "last_seed": _checks.whole_number("a seed", seeds.stop - 1),
        "densities": list(densities) if isinstance(densities, Iterable) else [densities],
        "edges": edges,
        "rule": rule,
        "symmetry": symmetry,
        "max_generations": _checks.whole_number("max_generations", max_generations),
        "census": bool(census),
        "shard": _checked_shard(shard),
        "file": file,
    }
    largest = max((width * height for width, height in all_sizes), default=0)
    choice = _hardware.choose(Hardware(**hardware), largest * USUAL_LIFESPAN)
    return [SweepRow(**row) for row in _native.sweep(settings, choice, native_callback(progress))]


def search(
    soups: int | None = None,
    *,
    seconds: float | None = None,
    root: str | None = None,
    symmetry: str | None = None,
    rule: str | None = None,
    shard: tuple[int, int] | None = None,
    file: Path | None = None,
    progress: ProgressCallback = None,
    **hardware: Unpack[HardwareOptions],
) -> SearchResult:
    """Runs so many of Catagolue's soups, or as many as fit in `seconds`, and counts the objects that they leave.

    The soups' seeds are `root` followed by 0, 1, 2 and so on. By default the root is a fresh one.

    >>> search(100, root="k_mine")[0].name
    'block'
    """
    if soups is None and seconds is None:
        raise ValueError("give a number of soups, or seconds, or both")
    if seconds is not None and not 0 < seconds < 1e9:
        raise ValueError(f"seconds must be more than 0 and less than 1e9, not {seconds}")
    settings = {
        "soups": _checks.optional_number("soups", soups, 1),
        "time": None if seconds is None else datetime.timedelta(seconds=seconds),
        "root": root,
        "symmetry": symmetry,
        "rule": rule,
        "shard": _checked_shard(shard),
        "file": file,
    }
    choice = _hardware.choose(Hardware(**hardware), (soups or math.inf) * WORKLOAD_OF_SEARCHED_SOUP)
    return _search_result(_native.search(settings, choice, native_callback(progress)))


def merge_searches(files: Iterable[Path], out: Path | None = None) -> SearchResult:
    """Adds up the files of a search's shards, and with `out` saves the sum."""
    return _search_result(_native.merge_searches(_file_list(files), out))


def tiled_census(
    size: Size,
    seed: int | None = None,
    density: float = 0.5,
    *,
    rule: str | None = None,
    edges: str | None = None,
    symmetry: str | None = None,
    max_generations: int = DEFAULT_MAX_GENERATIONS,
    tile: int | None = None,
    halo: int | None = None,
    shard: tuple[int, int] | None = None,
    file: Path | None = None,
    progress: ProgressCallback = None,
    **hardware: Unpack[HardwareOptions],
) -> TiledResult:
    """Settles a soup of any size in overlapping tiles, and counts its objects. The result is that of the whole soup.

    >>> tiled_census(512, seed=1).settled_at == World.soup(512, seed=1).settle()
    True
    """
    soup = _soup(size, seed, density, rule, edges, symmetry)
    settings = _tile_settings(tile, halo)
    settings["max_generations"] = _checks.whole_number("max_generations", max_generations)
    settings["shard"] = _checked_shard(shard)
    settings["file"] = file
    choice = _hardware.choose(Hardware(**hardware), math.prod(_checks.width_and_height(size)) * USUAL_LIFESPAN)
    return _tiled_result(_native.tiles(soup, settings, choice, native_callback(progress)))


def tiled_step(
    size: Size,
    generations: int,
    seed: int | None = None,
    density: float = 0.5,
    *,
    rule: str | None = None,
    edges: str | None = None,
    symmetry: str | None = None,
    tile: int | None = None,
    halo: int | None = None,
    progress: ProgressCallback = None,
    **hardware: Unpack[HardwareOptions],
) -> TiledResult:
    """Like `tiled_census`, but it finds only the population and the digest of one generation."""
    soup = _soup(size, seed, density, rule, edges, symmetry)
    settings = _tile_settings(tile, halo)
    settings["generations"] = _checks.whole_number("generations", generations)
    choice = _hardware.choose(Hardware(**hardware), math.prod(_checks.width_and_height(size)) * int(generations))
    return _tiled_result(_native.tiles(soup, settings, choice, native_callback(progress)))


def merge_tiles(
    files: Iterable[Path],
    out: Path | None = None,
    progress: ProgressCallback = None,
    **hardware: Unpack[HardwareOptions],
) -> TiledResult:
    """Joins the files of a tiled census's shards, reruns the tiles that disagree, and returns the census."""
    choice = _hardware.choose(Hardware(**hardware), math.inf)
    return _tiled_result(_native.merge_tiles(_file_list(files), out, choice, native_callback(progress)))


def _checked_shard(shard: tuple[int, int] | None) -> tuple[int, int] | None:
    if shard is None:
        return None
    number, count = shard
    return _checks.whole_number("a shard's number", number), _checks.whole_number("the number of shards", count)


def _file_list(files: Iterable[Path]) -> list[Path]:
    # A string is iterable too, and would be taken for a file for each letter.
    return [files] if isinstance(files, str) else list(files)


def _soup(
    size: Size, seed: int | None, density: float, rule: str | None, edges: str | None, symmetry: str | None
) -> _native.Setup:
    setup = _native.Setup.soup(_checks.optional_number("seed", seed), density, symmetry, None)
    return setup.on_grid(_checks.width_and_height(size), edges, rule)


def _tile_settings(tile: int | None, halo: int | None) -> dict[str, object]:
    return {
        "generations": None,
        "max_generations": DEFAULT_MAX_GENERATIONS,
        "tile": _checks.optional_number("tile", tile, 1, _checks.MAX_SIDE),
        "halo": _checks.optional_number("halo", halo, 1, _checks.MAX_SIDE),
        "shard": None,
        "file": None,
    }


def _search_result(outcome: dict[str, Any]) -> SearchResult:
    result = SearchResult(Find(**row) for row in outcome.pop("rows"))
    vars(result).update(outcome)
    return result


def _tiled_result(outcome: dict[str, Any]) -> TiledResult:
    result = TiledResult(ObjectCount(**row) for row in outcome.pop("rows"))
    vars(result).update(outcome)
    return result
