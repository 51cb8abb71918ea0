"""Where an array's numbers lie, as DLPack tells it."""

import ctypes
import math
from dataclasses import dataclass
from typing import Any

CPU_DEVICES = {1, 3}  # plain and pinned
TYPE_NAMES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}
BOOL = 6
READ_ONLY = 1


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class VersionedTensor(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", Tensor),
    )


capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@dataclass(frozen=True)
class View:
    address: int
    size: int  # in bytes
    shape: tuple[int, ...]
    dtype: str
    is_read_only: bool
    capsule: object  # never consumed, so it keeps the memory and then releases it


def is_array(value: object) -> bool:
    return hasattr(value, "__dlpack__")


def is_contiguous(tensor: Tensor) -> bool:
    expected = 1
    for axis in reversed(range(tensor.ndim if tensor.strides else 0)):
        if tensor.shape[axis] > 1 and tensor.strides[axis] != expected:
            return False
        expected *= tensor.shape[axis]
    return True


def view(array: Any, name: str) -> View:
    if not is_array(array):
        raise TypeError(f"{name} must be an array, not {type(array).__name__}")
    if getattr(array, "requires_grad", False) and hasattr(array, "detach"):
        array = array.detach()
    try:
        capsule = array.__dlpack__(max_version=(1, 0))
    except TypeError:
        capsule = array.__dlpack__()
    kind = capsule_name(capsule)
    address = capsule_pointer(capsule, kind)
    versioned = VersionedTensor.from_address(address) if kind != b"dltensor" else None
    tensor = versioned.tensor if versioned else Tensor.from_address(address)
    shape = tuple(tensor.shape[: tensor.ndim])
    size = math.prod(shape) * tensor.bits * tensor.lanes // 8
    if tensor.device_type not in CPU_DEVICES:
        raise ValueError(f"{name} is not in the CPU's memory")
    if size and not is_contiguous(tensor):
        raise ValueError(f"{name} is not contiguous")
    dtype = (
        "bool" if tensor.code == BOOL else f"{TYPE_NAMES.get(tensor.code, 'other')}{tensor.bits}"
    )
    is_read_only = bool(versioned and versioned.flags & READ_ONLY)
    return View((tensor.data or 0) + tensor.byte_offset, size, shape, dtype, is_read_only, capsule)
