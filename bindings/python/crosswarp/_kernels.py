"""Python kernels, run through the CUDA that they compile to."""

import math
import re
import struct
from collections.abc import Iterable, Sequence
from typing import Any

from crosswarp import _dlpack
from crosswarp._dlpack import View
from crosswarp._modules import Module
from crosswarp._native import Error
from crosswarp._pairs import Pair, Parameter, extract

BLOCK = 256
MOST_THREADS = 1 << 30
MOST_ELEMENTS = 1 << 31


def layout(parameter: Parameter) -> tuple[str, tuple[int, ...]]:
    """The type of its numbers, and the shape of one element."""
    if parameter.type[:3] not in ("vec", "mat"):
        return parameter.type, ()
    dtype = "float64" if parameter.type.endswith("d") else "float32"
    return dtype, tuple(map(int, parameter.type[3:].rstrip("d")))


def has_adjoint(parameter: Parameter) -> bool:
    return parameter.dimensions > 0 and layout(parameter)[0].startswith("float")


def checked_view(parameter: Parameter, value: object, name: str, is_written: bool) -> View:
    view = _dlpack.view(value, name)
    dtype, element = layout(parameter)
    if view.dtype != dtype:
        raise TypeError(f"{name} must hold {dtype}, not {view.dtype}")
    if len(view.shape) < parameter.dimensions or view.shape[parameter.dimensions :] != element:
        wanted = ", ".join(["any"] * parameter.dimensions + [str(size) for size in element])
        raise ValueError(f"{name} must have the shape ({wanted}), not {view.shape}")
    if math.prod(view.shape[: parameter.dimensions]) >= MOST_ELEMENTS:
        raise ValueError(f"{name} has too many elements for an int to count")
    if is_written and view.is_read_only:
        raise ValueError(f"{name} is read-only, and the kernel writes to it")
    return view


def flatten(value: Any, shape: tuple[int, ...], name: str) -> list[float]:
    if not shape:
        return [float(value)]
    items = list(value) if hasattr(value, "__getitem__") else []
    if len(items) != shape[0]:
        raise ValueError(f"{name} must be a sequence of length {shape[0]}")
    return [number for item in items for number in flatten(item, shape[1:], name)]


def by_value(parameter: Parameter, value: Any) -> object:
    dtype, element = layout(parameter)
    if element:
        numbers = flatten(value, element, f"'{parameter.name}'")
        return struct.pack(f"={len(numbers)}{'d' if dtype == 'float64' else 'f'}", *numbers)
    return bool(value) if dtype == "bool" else value.item() if hasattr(value, "item") else value


class Kernel:
    """A `@wp.kernel` object, its source or its pair, compiled for the device."""

    def __init__(self, kernel: object, *, name: str | None = None) -> None:
        self.pair = kernel if isinstance(kernel, Pair) else extract(kernel, name=name)
        if self.pair.device != "cuda":
            raise ValueError("only a pair for the device 'cuda' can be launched")
        self._module: Module | None = None

    def forward(self, dim: int | Sequence[int], *arguments: object) -> None:
        """Runs `dim` threads, which change the arrays in place."""
        self._launch(self.pair.cpp_forward, dim, self._lower(arguments, is_forward=True))

    def backward(
        self, dim: int | Sequence[int], *arguments: object, adjoints: Sequence[object]
    ) -> None:
        """Takes an adjoint for each array of floats, and turns gradients of the arrays after the
        kernel into gradients of the arrays before it."""
        if not self.pair.cpp_backward:
            raise Error(f"'{self.pair.kernel_name}' has no backward kernel")
        lowered = self._lower(arguments, is_forward=False)
        arrays = [
            each
            for each in zip(self.pair.parameters, arguments, strict=True)
            if has_adjoint(each[0])
        ]
        if len(adjoints) != len(arrays):
            names = ", ".join(parameter.name for parameter, _ in arrays)
            raise TypeError(f"adjoints must have one array for each of: {names}")
        views: list[View] = []
        for (parameter, array), adjoint in zip(arrays, adjoints, strict=True):
            name = f"the adjoint of '{parameter.name}'"
            view = checked_view(parameter, adjoint, name, is_written=True)
            if view.shape != _dlpack.view(array, name).shape:
                raise ValueError(f"{name} must have the shape of its array")
            if any(
                max(view.address, other.address)
                < min(view.address + view.size, other.address + other.size)
                for other in views
            ):
                raise ValueError(f"{name} overlaps another adjoint")
            views.append(view)
        self._launch(self.pair.cpp_backward, dim, [*lowered, *views])

    def _lower(self, arguments: Sequence[object], is_forward: bool) -> list[object]:
        parameters = self.pair.parameters
        if len(arguments) != len(parameters):
            names = ", ".join(parameter.name for parameter in parameters)
            raise TypeError(
                f"{self.pair.kernel_name} takes ({names}), not {len(arguments)} arguments"
            )
        lowered: list[object] = []
        for parameter, value in zip(parameters, arguments, strict=True):
            if parameter.dimensions:
                view = checked_view(
                    parameter, value, f"'{parameter.name}'", is_forward and parameter.written
                )
                lowered += [view, *view.shape[: parameter.dimensions * parameter.with_shape]]
            else:
                lowered.append(by_value(parameter, value))
        return lowered

    def _launch(self, code: str, dim: int | Sequence[int], lowered: list[object]) -> None:
        extents = tuple(dim) if isinstance(dim, Sequence) else (dim,)
        count = math.prod(extents)
        if len(extents) != self.pair.launch_dimensions or min(extents) < 0 or count > MOST_THREADS:
            wanted = f"{self.pair.launch_dimensions} extents of at most 2**30 threads"
            raise ValueError(f"dim must be {wanted}, not {dim}")
        self._module = self._module or Module(self.pair.cpp_forward + self.pair.cpp_backward)
        symbol = re.findall(r'^extern "C" __global__ void (\w+)', code, re.M)[0]
        if count:
            self._module.launch(symbol, math.ceil(count / BLOCK), BLOCK, *extents, *lowered)


def load(pairs: Iterable[Pair]) -> list[Kernel]:
    """Compiles many pairs in one run of nvcc, which is much faster. Their names must differ."""
    kernels = [Kernel(pair) for pair in pairs]
    module = (
        Module("".join(each.pair.cpp_forward + each.pair.cpp_backward for each in kernels))
        if kernels
        else None
    )
    for kernel in kernels:
        kernel._module = module
    return kernels
