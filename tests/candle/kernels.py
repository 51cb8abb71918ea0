"""Builds Candle's PTX and launches its kernels on NumPy arrays."""

import pickle
import sys
from pathlib import Path

import numpy as np

import support

SOURCES = support.DEPS_DIR / "candle-kernels/src"
FLAGS = ("--ptx", "-arch=sm_80", "-std=c++17", "-O3", "--expt-relaxed-constexpr")
LAUNCHER = Path(__file__).with_name("launcher.py")
CHECKER = [
    support.BUILD_DIR / "bin/crosswarp",
    "check",
    "--skip=leak",
    f"--suppress={Path(__file__).with_name('findings.txt')}",
]


def build_ptx(file, *flags):
    return support.run_nvcc(SOURCES / f"{file}.cu", *FLAGS, *flags, suffix=".ptx")


def divide_up(count, size):
    return -(-count // size)


def for_elements(count):
    """Candle's usual launch, with a thread for each element."""
    return {"grid": (divide_up(count, 1024),), "block": (1024,)}


def encode(argument):
    if isinstance(argument, np.ndarray):
        return bytearray(argument.tobytes(order="A"))
    if isinstance(argument, np.generic):
        return argument.tobytes()
    # A narrower parameter takes the low bytes.
    return (argument or 0).to_bytes(8, "little")


def launch(device, file, kernel, *arguments, grid, block, shared_size=0, env=None):
    """Arrays go to the device and come back changed in place. None is a null pointer."""
    is_checked = device == "check"
    request = (
        str(support.LIBRARY_DIR / "libptxrt.so"),
        str(build_ptx(file, *["-lineinfo"] * is_checked)),
        kernel,
        (*grid, 1, 1)[:3],
        (*block, 1, 1)[:3],
        shared_size,
        list(map(encode, arguments)),
    )
    result = support.run_program(
        *CHECKER * is_checked,
        sys.executable,
        "-S",
        LAUNCHER,
        device=device,
        env=env,
        input=pickle.dumps(request),
        text=False,
    )
    assert result.returncode == 0, result.stderr.decode(errors="replace")
    for position, data in pickle.loads(result.stdout).items():
        arguments[position].ravel(order="A").view(np.uint8)[:] = np.frombuffer(data, np.uint8)
