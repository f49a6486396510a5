import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ashfield

# None of these would ever end by itself.
ENDLESS_CALLS = [
    "ashfield.step(np.ones((40, 32, 32), bool), 10**18, progress=progress)",
    "ashfield.step(np.random.default_rng(1).random((2, 300, 300)) < 0.5, 10**18, 'B34/S34', "
    "engine='cpu', progress=progress)",
    "ashfield.lifespans(np.random.default_rng(1).random((9, 64, 64)) < 0.5, 10**18, 'B34/S34', progress=progress)",
    "ashfield.World.soup(256, 1, rule='B34/S34').step(10**18, progress=progress)",
    "ashfield.search(10**15, engine='cpu', progress=progress)",
]


def run_script(script):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("call", ENDLESS_CALLS)
def test_ctrl_c_raises_keyboard_interrupt(call):
    # A shell's background job ignores Ctrl+C, and its children inherit that, so the script sets Python's usual handler.
    script = f"""
import signal, numpy as np, ashfield
signal.signal(signal.SIGINT, signal.default_int_handler)
progress = lambda _: print(flush=True)
{call}
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=300)[1]
        finally:
            process.kill()


def test_other_threads_run_during_work_and_a_callback_can_cancel_it():
    world = ashfield.World.soup(256, 1, rule="B34/S34")
    has_started, should_stop = threading.Event(), threading.Event()

    def progress(_):
        has_started.set()
        if should_stop.is_set():
            raise LookupError("enough")

    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(world.step, 10**18, progress)
        has_started.wait()
        should_stop.set()
        with pytest.raises(LookupError, match="enough"):
            work.result()
    generation = world.generation
    world.step(1)
    assert world.generation == generation + 1


def test_threads_can_share_a_world_and_an_array():
    world = ashfield.World.soup(128, 1)
    boards = np.random.default_rng(1).integers(0, 2, (900, 16, 16), np.uint8)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(world.step, [10] * 40))
        results = list(pool.map(lambda _: ashfield.step(boards, 50), range(8)))
    alone = ashfield.World.soup(128, 1)
    alone.step(400)
    assert world.digest() == alone.digest()
    assert all((result == results[0]).all() for result in results)


def test_a_batch_reports_when_it_is_done():
    reports = []
    ashfield.step(np.zeros((7, 4, 4), bool), progress=reports.append)
    assert (reports[-1].done, reports[-1].finished) == (1.0, 7)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists the libraries that a process has loaded")
def test_importing_starts_no_thread_and_small_work_loads_no_driver():
    output = run_script("""
import os, numpy as np
threads = len(os.listdir("/proc/self/task"))
import ashfield
assert len(os.listdir("/proc/self/task")) == threads
ashfield.step(np.ones((1000, 32, 32), bool), 100)
ashfield.World.soup(512, 1).step(100)
ashfield.World.open("acorn")._repr_png_()
ashfield.sweep(16, 3)
ashfield.search(10)
assert "vulkan" not in open("/proc/self/maps").read()
ashfield.World.soup(8, engine="gpu")
assert "vulkan" in open("/proc/self/maps").read()
""")
    assert output.returncode == 0, output.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only on Linux is it safe to fork")
def test_a_forked_child_can_use_what_it_inherits_or_is_told_why_not():
    output = run_script("""
import multiprocessing, pickle, numpy as np, ashfield
boards = np.random.default_rng(1).integers(0, 2, (5000, 32, 32), np.uint8)
inherited = ashfield.World.soup(1024, 1, threads=2)
on_gpu = ashfield.World.soup(16, 1, engine="gpu")

def work(passed):
    twin = inherited.copy()
    for world in (twin, passed):
        world.step(200)
    large = ashfield.World.soup(2048, 1)
    return twin.digest(), pickle.loads(pickle.dumps(passed)).digest(), ashfield.step(boards, 9).sum(), large.digest()

def use_gpu(_):
    try:
        on_gpu.step(1)
    except RuntimeError as error:
        return str(error)

expected = work(pickle.loads(pickle.dumps(inherited)))
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(work, [inherited] * 2, 1) == [expected] * 2
    assert "fork" in pool.map(use_gpu, [0])[0]
""")
    assert output.returncode == 0, output.stderr
