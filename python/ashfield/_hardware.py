"""Opens each device once, when it is first needed."""

import ctypes
import os
import sys
from typing import NamedTuple

from ashfield import _checks, _native

MAX_THREADS = 1024


class Hardware(NamedTuple):
    """What the user asks for. Whatever is None is chosen to suit the machine."""

    engine: str = "auto"
    threads: int | None = None
    adapter: str | None = None
    memory: int | None = None


# The fields of `Hardware`, and whether the work is large enough for a GPU to be looked for.
HardwareChoice = tuple[str, int | None, str | None, int | None, bool]

_devices: dict[HardwareChoice, _native.Device] = {}

# A driver's threads do not survive a fork. So once it has been loaded, no child process can use a GPU.
_has_loaded_driver = False
_is_driver_stranded = False


def quieten_mesa() -> None:
    """Without a login session, a Mesa layer that only sorts the adapters prints errors about Wayland."""
    if sys.platform == "linux" and "XDG_RUNTIME_DIR" not in os.environ:
        os.environ.setdefault("NODEVICE_SELECT", "1")


def prepare_driver() -> None:
    """Must be called before anything that may load a graphics driver."""
    global _has_loaded_driver
    if _is_driver_stranded:
        raise RuntimeError(
            'this process was forked after a graphics driver was loaded, so start it with "spawn" instead'
        )
    quieten_mesa()
    _has_loaded_driver = True


def choose(hardware: Hardware, workload: float) -> HardwareChoice:
    """Returns the hardware for about so many cell updates. Small work never looks for a GPU by itself."""
    engine = hardware.engine.strip().lower()
    may_use_gpu = engine == "auto" and workload >= _native.MIN_GPU_WORKLOAD and not _is_driver_stranded
    if may_use_gpu or engine == "gpu" or hardware.adapter is not None:
        prepare_driver()
    threads = _checks.optional_number("threads", hardware.threads, 1, MAX_THREADS)
    return engine, threads, hardware.adapter, _checks.optional_number("memory", hardware.memory, 1), may_use_gpu


def device(hardware: Hardware, workload: float) -> _native.Device:
    choice = choose(hardware, workload)
    if choice not in _devices:
        _devices.setdefault(choice, _native.Device(choice))
    return _devices[choice]


def _forget_devices() -> None:
    global _is_driver_stranded
    _is_driver_stranded = _has_loaded_driver
    for inherited in _devices.values():
        # Closing a device would wait for the parent's threads, so its last reference is leaked.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(inherited))
    _devices.clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_devices)
