from functools import partial

import numpy as np
import pytest

import support
from candle import kernels
from rust import tools as rust
from web.tools import TARGETS, settings


def launch_translated(target, exact, usual, *arguments, **shape):
    """With the exact settings it must give the vm's bits. The test then judges the usual ones."""
    expected, found = (
        [np.copy(a) if isinstance(a, np.ndarray) else a for a in arguments] for _ in range(2)
    )
    kernels.launch("vm", *expected, **shape)
    kernels.launch(target, *found, **shape, env=exact)
    assert list(map(kernels.encode, found[2:])) == list(map(kernels.encode, expected[2:]))
    kernels.launch(target, *arguments, **shape, env=usual)


def launch_as_rust(file, *arguments, **shape):
    """The tests let signed integers overflow, which CUDA leaves undefined."""
    usual = rust.settings(kernels.SOURCES / f"{file}.cu") | {"RUST_WRAPS": 1}
    launch_translated("rust", rust.settings(), usual, file, *arguments, **shape)


@pytest.fixture(
    params=[
        *support.DEVICES,
        *(pytest.param(target, marks=pytest.mark.web_full) for target in TARGETS),
        pytest.param("check", marks=pytest.mark.check_full),
        pytest.param("rust", marks=pytest.mark.rust_full),
    ]
)
def launch(request):
    name = request.param
    if name in TARGETS:
        return partial(launch_translated, name, settings(name, True), settings(name, False))
    return launch_as_rust if name == "rust" else partial(kernels.launch, name)


@pytest.fixture
def rng():
    return np.random.default_rng(1)
