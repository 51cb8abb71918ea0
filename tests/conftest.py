"""Fixtures for the suites that build and run programs. tests/support documents each function."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

import support
from support.processes import Result


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """Keeps the tests out of the user's cache, and makes each run compile its kernels afresh."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CROSSWARP_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def optimised_code() -> Iterator[None]:
    """Most tests' launches are small, and would otherwise never meet the optimiser."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CROSSWARP_TUNING", "off")
        yield


@pytest.fixture(scope="session", params=support.DEVICES)
def device(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture(scope="session")
def build_dir() -> Path:
    return support.BUILD_DIR


@pytest.fixture(scope="session")
def cuda_home() -> Path:
    return support.find_cuda_home()


@pytest.fixture(scope="session")
def cuda_12_home() -> Path:
    return support.ROOT / ".deps/cuda12"


@pytest.fixture(scope="session")
def build_cuda() -> Callable[..., Path]:
    return support.build_cuda


@pytest.fixture(scope="session")
def run_nvcc() -> Callable[..., Path]:
    return support.run_nvcc


@pytest.fixture(scope="session")
def run_program() -> Callable[..., Result]:
    return support.run_program


@pytest.fixture(scope="session")
def crosswarp() -> Callable[..., Result]:
    return support.crosswarp
