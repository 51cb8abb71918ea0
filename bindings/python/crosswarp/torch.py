"""A Python kernel as a differentiable function of tensors."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from crosswarp._kernels import Kernel, has_adjoint

__all__ = ["function"]


def fresh_copy(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.clone(memory_format=torch.contiguous_format)


class KernelFunction(torch.autograd.Function):  # type: ignore[misc,unused-ignore]
    @staticmethod
    def forward(
        ctx: Any, kernel: Kernel, dim: int | Sequence[int], *given: Any
    ) -> tuple[torch.Tensor, ...]:
        both = list(zip(kernel.pair.parameters, given, strict=True))
        arguments = [
            fresh_copy(value)
            if parameter.written
            else value.contiguous()
            if parameter.dimensions
            else value
            for parameter, value in both
        ]
        kernel.forward(dim, *arguments)
        needed = [
            before if parameter.restored else after
            for (parameter, before), after in zip(both, arguments, strict=True)
        ]
        ctx.save_for_backward(*(value if torch.is_tensor(value) else None for value in needed))
        ctx.others = [None if torch.is_tensor(value) else value for value in needed]
        ctx.kernel, ctx.dim = kernel, dim
        return tuple(
            after
            for (parameter, _), after in zip(both, arguments, strict=True)
            if parameter.written
        )

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator,unused-ignore]
    def backward(ctx: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        arguments = [
            other if tensor is None else tensor.contiguous()
            for tensor, other in zip(ctx.saved_tensors, ctx.others, strict=True)
        ]
        seeds = iter(gradients)
        adjoints: list[torch.Tensor | None] = []
        for parameter, value in zip(ctx.kernel.pair.parameters, arguments, strict=True):
            seed = next(seeds) if parameter.written else None
            if not has_adjoint(parameter):
                adjoints.append(None)
            else:
                adjoints.append(torch.zeros_like(value) if seed is None else fresh_copy(seed))
        ctx.kernel.backward(
            ctx.dim, *arguments, adjoints=[each for each in adjoints if each is not None]
        )
        return None, None, *adjoints


def function(kernel: object, *, name: str | None = None) -> Callable[..., Any]:
    """Gives `f(dim, *arguments)`, which changes no tensor. It returns a new one for each array
    that the kernel writes, in a tuple if there are several."""
    compiled = kernel if isinstance(kernel, Kernel) else Kernel(kernel, name=name)
    parameters = compiled.pair.parameters

    def call(dim: int | Sequence[int], *arguments: object) -> Any:
        if len(arguments) != len(parameters):
            names = ", ".join(parameter.name for parameter in parameters)
            raise TypeError(f"{compiled.pair.kernel_name} takes (dim, {names})")
        for parameter, value in zip(parameters, arguments, strict=True):
            if parameter.dimensions and not torch.is_tensor(value):
                raise TypeError(f"'{parameter.name}' must be a tensor, not {type(value).__name__}")
            if not parameter.dimensions and getattr(value, "requires_grad", False):
                raise TypeError(f"only an array gets a gradient, and '{parameter.name}' is none")
        results = KernelFunction.apply(compiled, dim, *arguments)
        return results[0] if len(results) == 1 else results

    return call
