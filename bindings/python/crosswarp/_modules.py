"""CUDA source, compiled and launched."""

import contextlib
import ctypes
import json
import numbers
import os
import re
import struct
import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from crosswarp import _dlpack
from crosswarp._dlpack import View
from crosswarp._native import Argument, File, Shape, check, library, run

ENTRY = re.compile(r"\.entry\s+([\w$]+)\s*(?:\((.*?)\))?", re.S)
FLOAT_FORMATS = {4: "=f", 8: "=d"}

# Two launches may share an array, which can be registered only once at a time.
launch_lock = threading.Lock()


@dataclass(frozen=True)
class Slot:
    size: int
    kind: str  # PTX's letter: f for a float, u or s for an integer, b for either; or struct


def read_slots(ptx: str, report: str) -> tuple[dict[str, list[Slot]], dict[str, list[str]]]:
    """Gives each symbol's parameters, and the symbols that each name may mean."""
    declarations = dict(ENTRY.findall(ptx))
    slots: dict[str, list[Slot]] = {}
    symbols: dict[str, list[str]] = {}
    for kernel in json.loads(report)["kernels"]:
        symbol = kernel["name"]
        kinds = re.findall(r"\.param.*?\.([busf])\d+[^,\[]*(\[?)", declarations[symbol])
        slots[symbol] = [
            Slot(parameter["size"], "struct" if bracket else letter)
            for parameter, (letter, bracket) in zip(kernel["parameters"], kinds, strict=True)
        ]
        name = kernel["demangled"].removeprefix("void ").replace("(anonymous namespace)::", "")
        for spelling in {symbol, name, name.partition("(")[0]}:
            symbols.setdefault(spelling, []).append(symbol)
    return slots, symbols


def pack(value: object, slot: Slot, name: str) -> bytes:
    if isinstance(value, numbers.Integral) and slot.kind in ("u", "s", "b"):
        if not -(1 << 8 * slot.size - 1) <= int(value) < 1 << 8 * slot.size:
            raise OverflowError(f"{name} does not fit in {slot.size} bytes")
        return int(value).to_bytes(slot.size, "little", signed=int(value) < 0)
    if isinstance(value, numbers.Real):
        if slot.kind in ("f", "b") and slot.size in FLOAT_FORMATS:
            return struct.pack(FLOAT_FORMATS[slot.size], float(value))
    elif value is None and slot.size == 8:
        return bytes(8)
    else:
        with contextlib.suppress(TypeError):
            return bytes(memoryview(value))  # type: ignore[arg-type]
    wanted = {"f": "a float", "struct": f"{slot.size} bytes"}.get(slot.kind, "an integer")
    raise TypeError(f"{name} must be {wanted}, not {type(value).__name__}")


@contextlib.contextmanager
def registered(views: Sequence[View]) -> Iterator[dict[int, int]]:
    """Gives the address at which a kernel finds each. Views of one array may overlap."""
    groups: list[tuple[int, list[View]]] = []
    for view in sorted((view for view in views if view.size), key=lambda view: view.address):
        end, group = groups.pop() if groups and view.address < groups[-1][0] else (0, [])
        groups.append((max(end, view.address + view.size), [*group, view]))
    addresses: dict[int, int] = {}
    with launch_lock, contextlib.ExitStack() as stack:
        for end, group in groups:
            start = group[0].address
            memory, found = ctypes.c_void_p(start), ctypes.c_size_t()
            size = ctypes.c_size_t(end - start)
            check(library().crosswarp_register(memory, size, ctypes.byref(found)))
            stack.callback(library().crosswarp_unregister, memory)
            addresses |= {view.address: found.value + view.address - start for view in group}
        yield addresses


def extents(value: int | Sequence[int], name: str) -> tuple[int, ...]:
    given = tuple(value) if isinstance(value, Sequence) else (value,)
    if not 1 <= len(given) <= 3 or not all(0 < extent < 1 << 31 for extent in given):
        raise ValueError(f"{name} must be one to three positive numbers, not {value}")
    return (*given, 1, 1)[:3]


class Module:
    """CUDA source, compiled by nvcc with `options` and loaded on the device."""

    def __init__(self, source: str, options: Sequence[str] = ()) -> None:
        with tempfile.TemporaryDirectory() as folder:
            # nvcc runs in the caller's folder, where the options' relative paths lead.
            path = os.path.join(folder, "module.cu")
            ptx = run("translate", "--to", "ptx", *options, path, files={path: source}, folder=".")
            report = run(
                "inspect", "--json", "module.ptx", files={"module.ptx": ptx}, folder=folder
            )
        self._slots, self._symbols = read_slots(ptx, report)
        self._handle = ctypes.c_void_p()
        data = ptx.encode()
        file = File(b"module.ptx", data, len(data))
        check(library().crosswarp_module_load(ctypes.byref(file), None, ctypes.byref(self._handle)))
        weakref.finalize(self, library().crosswarp_module_unload, self._handle)

    def launch(
        self,
        kernel: str,
        grid: int | Sequence[int],
        block: int | Sequence[int],
        *arguments: object,
        shared_memory: int = 0,
    ) -> None:
        """Runs a kernel and waits. An array is passed as a pointer to its own memory."""
        symbols = self._symbols.get(kernel, [])
        if len(symbols) != 1:
            known = ", ".join(symbols or self._slots)
            raise LookupError(f"'{kernel}' must name one kernel; there are {known}")
        slots = self._slots[symbols[0]]
        if len(arguments) != len(slots):
            raise TypeError(f"{kernel} takes {len(slots)} arguments, not {len(arguments)}")
        values: list[View | bytes] = []
        for position, (value, slot) in enumerate(zip(arguments, slots, strict=True)):
            name = f"argument {position} of {kernel}"
            if _dlpack.is_array(value) and slot.kind != "struct":
                value = _dlpack.view(value, name)
            if isinstance(value, View) and (slot.size != 8 or slot.kind == "f"):
                raise TypeError(f"{name} is not a pointer, and takes no array")
            values.append(value if isinstance(value, View) else pack(value, slot, name))
        shape = Shape(extents(grid, "grid"), extents(block, "block"), shared_memory)
        with registered([value for value in values if isinstance(value, View)]) as addresses:
            packed = [
                struct.pack("P", addresses.get(value.address, 0))
                if isinstance(value, View)
                else value
                for value in values
            ]
            array = (Argument * len(packed))(*(Argument(data, len(data)) for data in packed))
            count = ctypes.c_size_t(len(packed))
            symbol = symbols[0].encode()
            check(
                library().crosswarp_launch(self._handle, symbol, ctypes.byref(shape), array, count)
            )
