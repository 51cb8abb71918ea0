"""Launches one kernel of a PTX file through libptxrt, as a program built by nvcc would.

It runs as a process of its own, because a process has one device and a fault there is sticky.
Standard input holds the pickled arguments of launch(), and standard output gets its result.
"""

import ctypes
import os
import pickle
import sys
from ctypes import byref, c_char_p, c_size_t, c_uint32, c_void_p
from pathlib import Path

WRAPPER_MAGIC = 0x466243B1
HOST_TO_DEVICE, DEVICE_TO_HOST = 1, 2


class Wrapper(ctypes.Structure):
    _fields_ = [("magic", c_uint32), ("version", c_uint32), ("data", c_char_p), ("more", c_void_p)]


class Dim3(ctypes.Structure):
    _fields_ = [("x", c_uint32), ("y", c_uint32), ("z", c_uint32)]


def call(runtime, name, *arguments):
    if error := runtime[name](*arguments):
        runtime.cudaGetErrorName.restype = c_char_p
        sys.exit(f"{name}: {runtime.cudaGetErrorName(error).decode()}")


def register(runtime, wrapper, name):
    """The name's address stands in for that of the kernel's host stub."""
    runtime.__cudaRegisterFatBinary.restype = c_void_p
    module = c_void_p(runtime.__cudaRegisterFatBinary(byref(wrapper)))
    runtime.__cudaRegisterFunction(module, name, name, name, -1, *[None] * 5)
    runtime.__cudaRegisterFatBinaryEnd(module)


def upload(runtime, data):
    address = c_void_p()
    call(runtime, "cudaMalloc", byref(address), c_size_t(len(data)))
    call(runtime, "cudaMemcpy", address, bytes(data), c_size_t(len(data)), HOST_TO_DEVICE)
    return address


def download(runtime, address, size):
    data = ctypes.create_string_buffer(size)
    call(runtime, "cudaMemcpy", data, address, c_size_t(size), DEVICE_TO_HOST)
    return data.raw


def launch(library, ptx, kernel, grid, block, shared_size, arguments):
    """A bytearray is a buffer, and bytes are a value. Returns the buffers' contents by position."""
    runtime = ctypes.CDLL(library)
    wrapper = Wrapper(WRAPPER_MAGIC, 1, Path(ptx).read_bytes())
    name = ctypes.create_string_buffer(kernel.encode())
    register(runtime, wrapper, name)

    values = [
        upload(runtime, data) if isinstance(data, bytearray) else ctypes.create_string_buffer(data)
        for data in arguments
    ]
    pointers = (c_void_p * len(values))(*map(ctypes.addressof, values))
    shape = Dim3(*grid), Dim3(*block)
    call(runtime, "cudaLaunchKernel", name, *shape, pointers, c_size_t(shared_size), None)
    call(runtime, "cudaDeviceSynchronize")
    return {
        position: download(runtime, values[position], len(data))
        for position, data in enumerate(arguments)
        if isinstance(data, bytearray)
    }


if __name__ == "__main__":
    buffers = launch(*pickle.load(sys.stdin.buffer))
    os.set_blocking(sys.stdout.fileno(), True)  # the wasm device shares it with Node
    pickle.dump(buffers, sys.stdout.buffer)
