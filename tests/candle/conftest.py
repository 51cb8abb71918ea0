from functools import partial

import numpy as np
import pytest

from candle import kernels


@pytest.fixture
def launch(device):
    return partial(kernels.launch, device)


@pytest.fixture
def rng():
    return np.random.default_rng(1)
