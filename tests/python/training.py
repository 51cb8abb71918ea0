"""Trains a model through a Python kernel. test_package.py runs this under PyTorch's own Python."""

import torch

import crosswarp
import crosswarp.torch

SOURCE = """
import warp as wp

real = wp.float64

@wp.kernel
def activation(x: wp.array2d(dtype=real), gain: wp.array(dtype=real), steps: int,
               y: wp.array2d(dtype=real), energy: wp.array(dtype=real)):
    i, j = wp.tid()
    value = x[i, j]
    for step in range(steps):
        value = wp.tanh(value * gain[j]) + real(0.1) * value
    if value < real(0.0):
        value *= real(0.5)
    y[i, j] = value
    wp.atomic_add(energy, 0, value * value)
"""

activation = crosswarp.torch.function(SOURCE)


def through_kernel(x, gain):
    return activation(tuple(x.shape), x, gain, 2, torch.zeros_like(x), x.new_zeros(1))


def through_torch(x, gain):
    for _ in range(2):
        x = torch.tanh(x * gain) + 0.1 * x
    y = torch.where(x < 0, x * 0.5, x)
    return y, y.square().sum().reshape(1)


def train(layer):
    torch.manual_seed(0)
    first, last, gain = torch.nn.Linear(1, 16), torch.nn.Linear(16, 1), torch.ones(16)
    x = torch.linspace(-2, 2, 64)[:, None]
    optimiser = torch.optim.Adam(
        [*first.parameters(), *last.parameters(), gain.requires_grad_()], 0.05
    )
    losses = []
    for _ in range(60):
        hidden, energy = layer(first(x), gain)
        loss = (last(hidden) - torch.sin(2 * x)).square().mean() + 1e-5 * energy[0]
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return torch.tensor(losses)


torch.set_default_dtype(torch.float64)
torch.manual_seed(1)
transposed = torch.randn(4, 3).T.requires_grad_()
assert torch.autograd.gradcheck(
    through_kernel, (transposed, torch.randn(4, requires_grad=True)), nondet_tol=1e-12
)

losses = train(through_kernel)
torch.testing.assert_close(losses, train(through_torch))
assert losses[-1] < losses[0] / 10, losses

tensor = torch.zeros(3, dtype=torch.int64)
crosswarp.Module("__global__ void where(size_t *p) { p[1] = (size_t)p; }").launch(
    "where", 1, 1, tensor
)
assert tensor[1] == tensor.data_ptr()
