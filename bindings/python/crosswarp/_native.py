"""The `crosswarp` program, and the library that lies beside it."""

import ctypes
import functools
import os
import shutil
import subprocess
import warnings
from collections.abc import Mapping
from pathlib import Path


class Error(RuntimeError):
    """Crosswarp refused some source, or a kernel failed."""


class File(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("data", ctypes.c_char_p), ("size", ctypes.c_size_t))


class Shape(ctypes.Structure):
    _fields_ = (
        ("grid", ctypes.c_uint * 3),
        ("block", ctypes.c_uint * 3),
        ("shared_memory", ctypes.c_size_t),
        ("is_cooperative", ctypes.c_int),
    )


class Argument(ctypes.Structure):
    _fields_ = (("data", ctypes.c_char_p), ("size", ctypes.c_size_t))


# Where a wheel has the program.
BUNDLED = Path(__file__).parent / "prefix/bin/crosswarp"


def program() -> Path:
    found = shutil.which(
        os.environ.get("CROSSWARP") or (BUNDLED if BUNDLED.exists() else "crosswarp")
    )
    if not found:
        raise Error("there is no crosswarp program; put it on PATH, or name it in CROSSWARP")
    return Path(found).resolve()


def run(*arguments: object, files: Mapping[str, str], folder: str) -> str:
    """Writes the files, and gives what the program prints when it runs in their folder."""
    for name, text in files.items():
        Path(folder, name).write_text(text, encoding="utf-8")
    result = subprocess.run(
        [program(), *map(str, arguments)],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode:
        raise Error(result.stderr.strip() or f"crosswarp ended with status {result.returncode}")
    for line in result.stderr.splitlines():
        if "warning" in line:
            warnings.warn(line, stacklevel=3)
    return result.stdout


@functools.cache
def library() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL(str(program().parent.parent / "lib/libcrosswarp.so"))
    except OSError as error:
        raise Error(f"cannot load Crosswarp's library: {error}") from None
    loaded.crosswarp_error_message.restype = ctypes.c_char_p
    return loaded


def check(status: int) -> None:
    if status:
        raise Error(library().crosswarp_error_message().decode(errors="replace"))
