"""The jobs of run-gradients.R for PyTorch's autograd and for JAX, in double precision.

    python3 gradients.py data-file rows

It prints each peer's time for a value with its gradient, from a parameter on the host to both
results there, and those results.
"""

import math
import statistics
import sys
import time
from typing import Any, Callable

import jax
import numpy
import torch

Loss = Callable[[Any, Any, Any, Any, Any], Any]
Evaluation = Callable[[Any], Any]


def likelihood(lib: Any, beta: Any, x: Any, y: Any, z: Any) -> Any:
    eta = x @ beta
    return (lib.log1p(lib.exp(eta)) - y * eta).sum()


def mixture(lib: Any, p: Any, x: Any, y: Any, z: Any) -> Any:
    def density(weight: Any, mean: Any, log_sd: Any) -> Any:
        precision = lib.exp(-log_sd)
        scale = weight * precision / math.sqrt(2 * math.pi)
        return scale * lib.exp((z - mean) ** 2 * (-0.5 * precision**2))

    share = 1 / (1 + lib.exp(-p[0]))
    return -lib.log(density(share, p[1], p[3]) + density(1 - share, p[2], p[4])).sum()


def network(lib: Any, p: Any, x: Any, y: Any, z: Any) -> Any:
    hidden = lib.tanh(x @ p[:160].reshape(16, 10).T + p[160:176])
    return ((hidden @ p[176:] - z) ** 2).mean()


def by_torch(loss: Loss, data: list[Any]) -> Evaluation:
    resident = [torch.from_numpy(array).cuda() for array in data]

    def evaluate(start: Any) -> Any:
        p = torch.from_numpy(start).cuda().requires_grad_()
        value = loss(torch, p, resident[0], resident[1], resident[2])
        value.backward()
        return torch.cat([value.detach().reshape(1), p.grad]).cpu().numpy()

    return evaluate


def by_jax(loss: Loss, data: list[Any]) -> Evaluation:
    resident = [jax.device_put(array) for array in data]
    both = jax.jit(jax.value_and_grad(lambda p, x, y, z: loss(jax.numpy, p, x, y, z)))
    return lambda start: numpy.hstack(jax.device_get(both(start, *resident)))


def milliseconds(evaluate: Evaluation, start: Any) -> float:
    times = []
    for _ in range(27):
        started = time.perf_counter()
        evaluate(start)
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times[6:])


def main() -> None:
    jax.config.update("jax_enable_x64", True)
    n = int(sys.argv[2])
    ends = numpy.cumsum([10 * n, n, n, 10, 5])
    x, y, z, *starts = numpy.split(numpy.fromfile(sys.argv[1]), ends)
    data = [numpy.ascontiguousarray(x.reshape(10, n).T), y, z]
    print("job,peer,milliseconds,result")
    for loss, start in zip([likelihood, mixture, network], starts):
        for peer, prepare in [("pytorch", by_torch), ("jax", by_jax)]:
            evaluate = prepare(loss, data)
            result = " ".join(repr(float(number)) for number in evaluate(start))
            print(f"{loss.__name__},{peer},{milliseconds(evaluate, start)},{result}")


if __name__ == "__main__":
    main()
