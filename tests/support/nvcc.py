"""Builds CUDA sources. nvcc is slow, so products are kept under build/, named by their inputs."""

import fcntl
import hashlib
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import pytest

from support.layout import BUILD_DIR, LIBRARY_DIR, find_cuda_home
from support.processes import run

PRODUCTS_DIR = BUILD_DIR / "nvcc-products"
TIME_LIMIT = 800
SOURCE_SUFFIXES = {".cu", ".cuh", ".c", ".cpp", ".h", ".hpp", ".inc"}
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
ARCHITECTURE_FLAGS = ("-arch", "--gpu-architecture", "-gencode", "--generate-code")


def run_nvcc(
    source: Path | str, *flags: object, suffix: str = "", home: Path | None = None
) -> Path:
    """Runs nvcc with only these flags, and returns what it made. A str is the source text."""
    source = source.resolve() if isinstance(source, Path) else _save_text(source)
    nvcc = (home or find_cuda_home()) / "bin/nvcc"
    arguments = [str(word) for word in (source, *flags)]
    folder = PRODUCTS_DIR / _digest(nvcc, arguments)
    folder.mkdir(parents=True, exist_ok=True)
    product = folder / (source.stem + suffix)
    with (folder / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not product.exists():
            partial = folder / f"partial-{product.name}"
            result = run(nvcc, *arguments, "-o", partial, timeout=TIME_LIMIT)
            if result.returncode != 0:
                pytest.fail(f"nvcc failed on {source}:\n{result.stdout}{result.stderr}", False)
            partial.rename(product)
    return product


def build_cuda(source: Path | str, *flags: object) -> Path:
    """Builds a program that is linked to libptxrt.so, for compute_80 unless the flags choose."""
    chosen = any(str(flag).startswith(ARCHITECTURE_FLAGS) for flag in flags)
    architecture = [] if chosen else ["-arch=compute_80"]
    link = ["-cudart=shared", "-L", LIBRARY_DIR, "-lptxrt", "-Xlinker", f"-rpath={LIBRARY_DIR}"]
    return run_nvcc(source, *architecture, *flags, *link)


def _save_text(text: str) -> Path:
    path = PRODUCTS_DIR / hashlib.sha256(text.encode()).hexdigest()[:32] / "source.cu"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if path.stat().st_size == 0:
            file.write(text)
    return path


def _digest(nvcc: Path, arguments: list[str]) -> str:
    digest = hashlib.sha256(repr((nvcc, nvcc.stat().st_mtime_ns, arguments)).encode())
    for path in sorted(_inputs(arguments)):
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:32]


def _values(arguments: list[str], flag: str) -> Iterator[str]:
    """The values of a flag such as -I, joined to it or not."""
    for word, following in pairwise([*arguments, ""]):
        if word.startswith(flag):
            yield word.removeprefix(flag) or following


def _existing(paths: Iterable[Path]) -> set[Path]:
    return {path.resolve() for path in paths if path.is_file()}


def _inputs(arguments: list[str]) -> set[Path]:
    """The files named, the static libraries linked, and the local headers that they include."""
    include_folders = [Path(folder) for folder in _values(arguments, "-I")]
    found = _existing(Path(word) for word in arguments if not word.startswith("-"))
    for folder in _values(arguments, "-L"):
        names = [name[1:] for name in _values(arguments, "-l") if name.startswith(":")]
        found |= _existing(Path(folder, name) for name in names)
    pending = [path for path in found if path.suffix in SOURCE_SUFFIXES]
    while pending:
        path = pending.pop()
        names = [name.decode() for name in INCLUDE.findall(path.read_bytes())]
        folders = [path.parent, *include_folders]
        headers = _existing(folder / name for folder in folders for name in names) - found
        found |= headers
        pending.extend(headers)
    return found
