"""CUDA without a GPU, from Python. docs/python.md is the manual."""

from crosswarp._kernels import Kernel, load
from crosswarp._modules import Module
from crosswarp._native import Error
from crosswarp._pairs import Pair, Parameter, extract, generate

__all__ = ["Error", "Kernel", "Module", "Pair", "Parameter", "extract", "generate", "load"]
