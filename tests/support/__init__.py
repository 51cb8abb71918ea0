"""What the pytest suites share. conftest.py offers the same things as fixtures."""

from support.layout import BUILD_DIR, DEPS_DIR, DEVICES, LIBRARY_DIR, ROOT, find_cuda_home
from support.nvcc import build_cuda, run_nvcc
from support.processes import crosswarp, run, run_program, succeed

__all__ = [
    "BUILD_DIR",
    "DEPS_DIR",
    "DEVICES",
    "LIBRARY_DIR",
    "ROOT",
    "build_cuda",
    "crosswarp",
    "find_cuda_home",
    "run",
    "run_nvcc",
    "run_program",
    "succeed",
]
