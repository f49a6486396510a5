import copy
import json
import pickle
import struct
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import ashfield
from ashfield import World


def command(*arguments):
    output = subprocess.run([sys.executable, "-m", "ashfield", *arguments, "--json"], capture_output=True, check=True)
    return json.loads(output.stdout)


def live_cells(world):
    box = world.bounding_box()
    return {(box.left + int(x), box.top + int(y)) for y, x in np.argwhere(world.cells(box))}


@pytest.mark.parametrize("engine", ["auto", "gpu"])
def test_a_soup_has_the_digest_that_the_command_gives(engine):
    world = World.soup((200, 90), seed=7, density=0.3, edges="dead", rule="B36/S23", engine=engine)
    world.step(50)
    flags = ["--size=200x90", "--seed=7", "--density=0.3", "--edges=dead", "--rule=B36/S23", "--gens=50"]
    report = command("run", *flags)
    assert (world.digest(), world.population(), world.generation) == (report["digest"], report["population"], 50)
    assert (world.seed, world.rule, world.grid) == (7, "B36/S23", (-100, -45, 200, 90))
    assert world.statistics().cell_updates == 200 * 90 * 50


def test_the_command_reports_bad_usage_with_its_own_status():
    output = subprocess.run([sys.executable, "-m", "ashfield", "run", "--size", "x"], capture_output=True, text=True)
    assert output.returncode == 2 and "--size" in output.stderr


def test_identify_has_the_fields_of_the_command():
    report = command("identify", "acorn")
    assert vars(World.open("acorn").identify()).items() <= report.items()


def test_arrays_go_in_and_out_and_a_torus_repeats():
    cells = np.random.default_rng(1).integers(0, 4, (7, 13))
    world = World(cells, "345/2/4", "wrap")
    np.testing.assert_array_equal(world, cells)
    np.testing.assert_array_equal(world.cells((world.grid.left, world.grid.top, 26, 7)), np.tile(cells, 2))
    world[6, 3] = 2
    world.write([[3, 1]], 6, -3)
    assert (world[-7, -4], world[6, -3], world[-6, -3]) == (2, 3, 1)
    assert World().cells().shape == (0, 0) and World(size=(5, 4)).cells().shape == (4, 5)


def test_patterns_are_shifted_turned_flipped_and_placed():
    pattern = World.open("r-pentomino").shifted(5, 2)
    cells = live_cells(pattern)
    assert live_cells(pattern.turned()) == {(-y, x) for x, y in cells}
    assert live_cells(pattern.turned(-1)) == {(y, -x) for x, y in cells}
    assert live_cells(pattern.flipped("x")) == {(-x, y) for x, y in cells}
    assert live_cells(pattern.flipped("y")) == {(x, -y) for x, y in cells}
    assert live_cells(pattern + pattern.shifted(1, 1)) == cells | {(x + 1, y + 1) for x, y in cells}
    assert (pattern + pattern.shifted(10**12, 0)).population() == 10 and live_cells(pattern) == cells


@pytest.mark.parametrize("duplicate", [World.copy, copy.copy, copy.deepcopy, lambda w: pickle.loads(pickle.dumps(w))])
def test_a_copy_is_equal_and_independent(duplicate):
    for world in [World.soup(64, seed=3, edges="dead"), World.open("binary-counter"), World.open("acorn"), World()]:
        world.step(30)
        twin = duplicate(world)
        assert (twin.generation, twin.rule, twin.grid, twin.seed) == (30, world.rule, world.grid, world.seed)
        twin.step(5)
        assert world.generation == 30
        world.step(5)
        assert (twin.digest(), twin.bounding_box()) == (world.digest(), world.bounding_box())


def test_saving_warns_of_what_the_format_lacks(tmp_path):
    world = World.soup(32, seed=1, rule="B36/S23")
    world.step(3)
    world.save(tmp_path / "a.ash")
    assert World.open(tmp_path / "a.ash").digest() == world.digest()
    with pytest.warns(ashfield.Notice) as caught:
        world.save(tmp_path / "a.cells")
    assert caught[0].filename == __file__


def test_a_log_has_the_population_and_the_activity_of_each_sample():
    world = World.soup(64, seed=2)
    frames = ashfield.trajectory(world.cells(), 31)
    log = pd.DataFrame(world.log(25, every=10))
    assert log.generation.tolist() == [0, 10, 20, 25] and world.generation == 25
    assert log.population.tolist() == [frames[time].sum() for time in (0, 10, 20, 25)]
    assert log.active_cells.tolist() == [(frames[time] != frames[time + 6]).sum() for time in (0, 10, 20, 25)]


def test_a_world_that_does_not_settle_says_how_it_grows():
    gun = World.open("gosper-gun")
    assert gun.settle(10_000) is None and gun.linear_growth == pytest.approx(1 / 6, rel=0.1)


def test_a_notebook_gets_a_picture_and_an_animation():
    assert struct.unpack(">II", World.open("glider")._repr_png_()[16:24]) == (112, 112)
    assert struct.unpack(">II", World.soup((2000, 1001), seed=1, engine="cpu")._repr_png_()[16:24]) == (500, 251)
    glider = World.open("glider")
    animation = glider.animate(frames=3, size=(32, 32))
    assert animation.data.startswith(b"GIF") and "base64,R0lG" in animation._repr_html_() and glider.generation == 0

    soup = World.soup(64, seed=1)
    soup.record_ages()
    soup.step(300)
    aged, plain = (soup.picture(16, view=view, palette="black,white") for view in ("age", "plain"))
    assert aged.shape == (16, 16, 4) and aged[..., 0].mean() > plain[..., 0].mean()


def test_searches_and_tiles_give_rows_and_their_shards_merge(tmp_path):
    whole = ashfield.search(60, root="k_a")
    files = [tmp_path / f"search-{number}.json" for number in (1, 2)]
    for number, file in enumerate(files, 1):
        ashfield.search(60, root="k_a", shard=(number, 2), file=file)
    assert ashfield.merge_searches(files) == whole and whole.soups == 60
    assert list(pd.DataFrame(whole).columns) == ["apgcode", "name", "count", "soups"]
    assert whole[-1].apgcode in [row.apgcode for row in World.catagolue_soup(whole[-1].soups[0]).catagolue_census()]

    world = World.soup(256, seed=1)
    assert ashfield.tiled_step(256, 0, seed=1, tile=128).digest == world.digest()
    files = [tmp_path / f"tiles-{number}.json" for number in (1, 2)]
    for number, file in enumerate(files, 1):
        assert ashfield.tiled_census(256, 1, tile=128, shard=(number, 2), file=file).digest is None
    merged = ashfield.merge_tiles(files)
    assert merged.settled_at == world.settle()
    assert pd.DataFrame(merged)["count"].tolist() == [row.count for row in world.census()]


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: World.open("nonesuch"), FileNotFoundError, "nonesuch"),
        (lambda: World.parse("x = 3, y = 1\n3?!"), ValueError, "line 2"),
        (lambda: World.soup(0), ValueError, "width"),
        (lambda: World.soup(8, density=2), ValueError, "density"),
        (lambda: World.soup(8, engine="fast"), ValueError, "auto, gpu"),
        (lambda: World.soup(8, enigne="cpu"), TypeError, "enigne"),
        (lambda: World.soup(2**24, engine="cpu"), MemoryError, "memory|GiB|TiB"),
        (lambda: World.soup(8).identify(), ValueError, "plane"),
        (lambda: World([[0, 2]]), ValueError, "row 0, column 1"),
        (lambda: World([[0, 300]]), ValueError, r"index \(0, 1\)"),
        (lambda: World().cells((0, 0, 10**7, 10**7)), MemoryError, "bytes"),
        (lambda: World(size=4, edges="dead").write([[1, 1]], 1, 0), ValueError, "fit"),
        (lambda: World().save("/nonesuch/a.rle"), OSError, "nonesuch"),
        (lambda: ashfield.search(), ValueError, "soups"),
        (lambda: ashfield.sweep(8, range(0)), ValueError, "seeds"),
    ],
)
def test_a_failure_is_an_ordinary_exception(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
