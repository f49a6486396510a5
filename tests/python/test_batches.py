import tracemalloc

import numpy as np
import pytest
from conftest import plain_step

import ashfield


def random_boards(shape, seed=1):
    return np.random.default_rng(seed).integers(0, 2, shape, np.uint8)


def life(boards, generations, edges="wrap"):
    return plain_step(boards, generations, [3], [2, 3], edges)


@pytest.mark.parametrize("seed", range(80))
def test_random_shapes_rules_and_edges_agree_with_plain_numpy(seed):
    rng = np.random.default_rng(seed)
    leading, most = [((), 70), ((3,), 70), ((2, 5), 40), ((700,), 12), ((2,), 400)][seed % 5]
    shape = (*leading, *rng.integers(1 if most < 400 else 257, most, 2))
    states = int(rng.choice([2, 2, 2, 5]))
    births, survivals = (np.flatnonzero(rng.random(9) < 0.35) for _ in range(2))
    if seed % 3 == 0:
        births, survivals = np.array([3]), np.array([2, 3])
    if states > 2:
        births = births[births > 0]
    rule = f"B{''.join(map(str, births))}/S{''.join(map(str, survivals))}" + (f"/C{states}" if states > 2 else "")
    edges = str(rng.choice(["wrap", "dead"]))
    boards = rng.integers(0, states, shape, np.uint8)
    generations, every = int(rng.integers(0, 13)), int(rng.integers(1, 6))

    after = ashfield.step(boards, generations, rule, edges, threads=int(rng.integers(1, 4)))
    np.testing.assert_array_equal(after, plain_step(boards, generations, births, survivals, edges, states))
    frames = [plain_step(boards, time, births, survivals, edges, states) for time in range(0, generations + 1, every)]
    np.testing.assert_array_equal(ashfield.trajectory(boards, generations, every, rule, edges), np.stack(frames, -3))


@pytest.mark.parametrize("rule", ["B2-a/S12", "B2/S34H", "W110", "Bosco", "WireWorld"])
def test_other_families_of_rule_agree_with_a_world(rule):
    boards = random_boards((3, 24, 30))
    for board, after in zip(boards, ashfield.step(boards, 6, rule), strict=True):
        world = ashfield.World(board, rule, "wrap", engine="reference")
        world.step(6)
        np.testing.assert_array_equal(after, world.cells())


def test_lifespans_are_those_of_a_sweep():
    rows = ashfield.sweep(20, 600)
    boards = np.array([ashfield.World.soup(20, row.seed).cells() for row in rows]).reshape(2, 300, 20, 20)
    expected = np.array([row.settled_at for row in rows]).reshape(2, 300)
    np.testing.assert_array_equal(ashfield.lifespans(boards), expected)
    np.testing.assert_array_equal(ashfield.lifespans(boards, 100), np.where(expected > 100, -1, expected))
    assert ashfield.lifespans(boards[1, 7]).shape == ()


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8", "int16", ">u4", "int64", "uint64"])
def test_any_type_and_layout_works_and_the_input_is_left_alone(dtype, monkeypatch):
    monkeypatch.setattr(ashfield._batches, "PART_BYTES", 3000)
    whole = random_boards((4, 6, 14, 10)).astype(dtype)
    original = whole.copy()
    whole.flags.writeable = False
    broadcast = np.broadcast_to(whole[0, 0], (3, 2, 14, 10))
    for boards in [whole, np.asfortranarray(whole), whole[::-1, ::2, 1:, ::-3], whole.T, whole[2, 3].T, broadcast]:
        after = ashfield.step(boards, 3)
        assert after.dtype == boards.dtype and after.flags.writeable and not np.shares_memory(after, boards)
        np.testing.assert_array_equal(after, life(boards, 3))
        np.testing.assert_array_equal(ashfield.trajectory(boards, 3)[..., 3, :, :], after)
        np.testing.assert_array_equal(ashfield.lifespans(boards), ashfield.lifespans(boards.astype("uint8", order="C")))
    np.testing.assert_array_equal(whole, original)


def test_booleans_become_bytes_under_a_rule_of_more_states():
    assert ashfield.step(np.ones((4, 4), bool), 1, "Brian's Brain").tolist() == [[2] * 4] * 4


@pytest.mark.parametrize("shape", [(0, 8, 8), (3, 0, 8), (2, 0, 4, 4), (0, 0)])
def test_empty_arrays_give_empty_results(shape):
    boards = np.zeros(shape, np.uint8)
    assert ashfield.step(boards, 2).shape == shape
    assert ashfield.trajectory(boards, 2).shape == (*shape[:-2], 3, *shape[-2:])
    assert ashfield.lifespans(boards).shape == shape[:-2]


@pytest.mark.parametrize(("dtype", "value"), [("uint8", 2), ("int8", -1), ("int64", 256), ("uint64", 2**63 + 1)])
@pytest.mark.parametrize("call", [ashfield.step, ashfield.lifespans, lambda boards: ashfield.trajectory(boards, 0)])
def test_a_value_that_is_no_state_is_named_with_its_index(dtype, value, call):
    boards = np.zeros((3, 4, 5, 6), dtype)
    boards[2, 1, 4, 3] = value
    with pytest.raises(ValueError, match=rf"index \(2, 1, 4, 3\) is {value},"):
        call(boards)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda boards: ashfield.step(boards.astype(float)), TypeError, "astype"),
        (lambda boards: ashfield.step(boards[0]), ValueError, r"\(..., H, W\)"),
        (lambda boards: ashfield.step(boards, -1), ValueError, "generations"),
        (lambda boards: ashfield.step(boards, 1.5), TypeError, "generations"),
        (lambda boards: ashfield.step(boards, rule="B9"), ValueError, "9"),
        (lambda boards: ashfield.step(boards, edges="open"), ValueError, "wrap or dead"),
        (lambda boards: ashfield.step(boards, edges="torus"), ValueError, "wrap, dead"),
        (lambda boards: ashfield.step(boards, threads=0), ValueError, "threads"),
        (lambda boards: ashfield.trajectory(boards, 5, every=0), ValueError, "every"),
        (lambda boards: ashfield.trajectory(boards, 10**15), MemoryError, "bytes"),
        (lambda boards: ashfield.step(np.broadcast_to(boards, (10**13, 8, 8))), MemoryError, "bytes"),
        (lambda boards: ashfield.lifespans(boards, rule="Brian's Brain"), ValueError, "two states"),
    ],
)
def test_a_bad_argument_is_named(call, error, cause):
    with pytest.raises(error, match=cause):
        call(random_boards((8, 8)))


def test_converting_an_array_takes_little_memory_beside_the_result():
    boards = np.zeros((2, 5000, 32, 64), np.int32)[..., ::2]
    tracemalloc.start()
    after = ashfield.step(boards)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak - after.nbytes < 40e6
