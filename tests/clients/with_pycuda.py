"""An ordinary PyCUDA script."""

import numpy as np
import pycuda.autoinit  # noqa: F401
from pycuda import curandom, driver, gpuarray
from pycuda.compiler import SourceModule

x = np.arange(400, dtype=np.float32)
y = np.empty_like(x)
source = "__global__ void square(float *y, float *x) { int i = threadIdx.x; y[i] = x[i] * x[i]; }"
SourceModule(source).get_function("square")(driver.Out(y), driver.In(x), block=(400, 1, 1))
np.testing.assert_array_equal(y, x * x)

on_device = gpuarray.to_gpu(x)
np.testing.assert_allclose(
    gpuarray.dot(2 * on_device + 1, on_device).get(), (2 * x + 1) @ x, rtol=1e-6
)
assert abs(curandom.rand((100000,)).get().mean() - 0.5) < 0.01
print(driver.Context.get_device().name())
