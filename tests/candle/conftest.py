from functools import partial

import numpy as np
import pytest

import support
from candle import kernels
from web.tools import TARGETS, settings


def launch_on_the_web(target, *arguments, **shape):
    """With exact floats it must give the vm's bits. The test then judges the usual floats."""
    expected, found = (
        [np.copy(a) if isinstance(a, np.ndarray) else a for a in arguments] for _ in range(2)
    )
    kernels.launch("vm", *expected, **shape)
    kernels.launch(target, *found, **shape, env=settings(target, True))
    assert list(map(kernels.encode, found[2:])) == list(map(kernels.encode, expected[2:]))
    kernels.launch(target, *arguments, **shape, env=settings(target, False))


@pytest.fixture(
    params=[
        *support.DEVICES,
        *(pytest.param(target, marks=pytest.mark.web_full) for target in TARGETS),
    ]
)
def launch(request):
    return partial(launch_on_the_web if request.param in TARGETS else kernels.launch, request.param)


@pytest.fixture
def rng():
    return np.random.default_rng(1)
