"""The jobs of simulations.R for Numba, and the first three in CUDA C too.

Prints a line for each: its name, the peer, its median seconds and its value.
"""
import math
import statistics
import sys
import time
from typing import Any, Callable

import cupy as cp
import numpy as np

setattr(np, "row_stack", np.vstack)  # numba-cuda needs it, and NumPy 2.5 lacks it.

from numba import cuda  # noqa: E402
from numba.cuda.random import create_xoroshiro128p_states as make_states  # noqa: E402
from numba.cuda.random import xoroshiro128p_normal_float64 as normal  # noqa: E402
from numba.cuda.random import xoroshiro128p_uniform_float64 as uniform  # noqa: E402

BLOCKS, THREADS = 2048, 128
STATE = cuda.random.xoroshiro128p_type
Array = Any


def kernel_of(turn: Callable[..., float]) -> Any:
    one = cuda.jit(device=True, inline=True)(turn)

    def kernel(out: Array, states: Array, a: Array, b: Array) -> None:
        thread = cuda.grid(1)
        # A thread's generator stays in its own memory between draws.
        own = cuda.local.array(1, STATE)
        own[0] = states[thread]
        for i in range(thread, out.size, cuda.gridsize(1)):
            out[i] = one(i, own, a, b)
        states[thread] = own[0]

    return cuda.jit(kernel)


def walks(i: int, s: Array, a: Array, b: Array) -> float:
    position = steps = 0
    while abs(position) < 30:
        position += -1 if uniform(s, 0) < 0.5 else 1
        steps += 1
    return steps


def metropolis(i: int, s: Array, a: Array, b: Array) -> float:
    x = density = 0.0
    for _ in range(2000):
        proposal = x + normal(s, 0)
        square = proposal * proposal
        proposed = square / 2 - square * square / 4
        if math.log(uniform(s, 0)) < proposed - density:
            x, density = proposal, proposed
    return x * x


def intervals(i: int, s: Array, a: Array, b: Array) -> float:
    total = squares = 0.0
    for _ in range(30):
        x = normal(s, 0)
        total += x
        squares += x * x
    return abs(total / 30) < 2.045229642132703 * math.sqrt((squares - total * total / 30) / 870)


def power(i: int, s: Array, a: Array, b: Array) -> float:
    first = second = squares = 0.0
    for _ in range(20):
        x, y = normal(s, 0), normal(s, 0) + 0.8
        first += x
        second += y
        squares += x * x + y * y
    variance = (squares - (first * first + second * second) / 20) / 38
    t = (first - second) / 20 / math.sqrt(variance / 10)
    # The p-value, by the finite series for an even number of degrees of freedom.
    shrink = 38 / (38 + t * t)
    term = total = 1.0
    for k in range(1, 19):
        term *= shrink * (2 * k - 1) / (2 * k)
        total += term
    return (1.0 if 1 - abs(t) / math.sqrt(38 + t * t) * total < 0.05 else 0.0)


def permutation(i: int, s: Array, y: Array, observed: Array) -> float:
    left, difference = 25, 0.0
    for k in range(50):
        is_first = uniform(s, 0) * (50 - k) < left
        left -= is_first
        difference += y[k] if is_first else -y[k]
    return bool(abs(difference / 25) >= observed[0])


def bootstrap(i: int, s: Array, x: Array, b: Array) -> float:
    drawn = cuda.local.array(101, np.float64)
    for k in range(101):
        drawn[k] = x[int(uniform(s, 0) * 101)]
    low, high = 0, 100
    while low < high:
        pivot, left, right = drawn[50], low, high
        while left <= right:
            while drawn[left] < pivot:
                left += 1
            while pivot < drawn[right]:
                right -= 1
            if left <= right:
                drawn[left], drawn[right] = drawn[right], drawn[left]
                left += 1
                right -= 1
        low = left if right < 50 else low
        high = right if left > 50 else high
    return float(drawn[50])


def markov(i: int, s: Array, shares: Array, b: Array) -> float:
    state = wet = 0
    for _ in range(199):
        u = uniform(s, 0)
        state = int(u > shares[3 * state]) + int(u > shares[3 * state + 1])
        wet += state == 2
    return wet / 200


def queue(i: int, s: Array, a: Array, b: Array) -> float:
    wait = total = 0.0
    for _ in range(499):
        wait = max(0.0, wait - math.log(1 - uniform(s, 0)) + math.log(1 - uniform(s, 0)) / 0.9)
        total += wait
    return total / 500


def epidemic(i: int, s: Array, a: Array, times: Array) -> float:
    well, ill, clock = 199.0, 1.0, 0.0
    while ill > 0:
        catching = 1.5 * well * ill / 200
        clock -= math.log(1 - uniform(s, 0)) / (catching + ill)
        if uniform(s, 0) * (catching + ill) < catching:
            well -= 1
            ill += 1
        else:
            ill -= 1
    times[0] = clock
    return 200 - well


def rolling(i: int, s: Array, x: Array, b: Array) -> float:
    centre = squares = 0.0
    for k in range(50):
        centre += x[i + k]
    centre /= 50
    for k in range(50):
        squares += (x[i + k] - centre) ** 2
    return math.sqrt(squares / 49)


def neighbours(i: int, s: Array, points: Array, sites: Array) -> float:
    x, y, best, place = points[2 * i], points[2 * i + 1], math.inf, 0
    for k in range(5000):
        distance = (sites[k] - x) ** 2 + (sites[5000 + k] - y) ** 2
        if distance < best:
            best, place = distance, k + 1
    return place


def collatz(i: int, s: Array, a: Array, b: Array) -> float:
    n, steps = np.int64(i + 1), 0
    while n != 1:
        n = n >> 1 if n & 1 == 0 else 3 * n + 1
        steps += 1
    return steps


CUDA_BODIES = {
    "walks": """int position = 0, steps = 0;
        for (; abs(position) < 30; ++steps) position += curand_uniform(&s) < 0.5f ? -1 : 1;
        out[i] = steps;""",
    "metropolis": """double x = 0, density = 0;
        for (int k = 0; k < 2000; ++k) {
          double y = x + curand_normal_double(&s), proposed = y * y / 2 - y * y * y * y / 4;
          if (log(curand_uniform_double(&s)) < proposed - density) x = y, density = proposed;
        }
        out[i] = x * x;""",
    "intervals": """double total = 0, squares = 0;
        for (int k = 0; k < 15; ++k) {
          double2 x = curand_normal2_double(&s);
          total += x.x + x.y, squares += x.x * x.x + x.y * x.y;
        }
        double error = sqrt((squares - total * total / 30) / 870);
        out[i] = fabs(total / 30) < 2.045229642132703 * error;""",
}


def in_cuda_c(name: str, n: int) -> Callable[[], float]:
    kernel = cp.RawKernel(
        """#include <curand_kernel.h>
        extern "C" __global__ void run(double* out, long long n) {
          long long i = blockIdx.x * 128LL + threadIdx.x;
          if (i >= n) return;
          curandStatePhilox4_32_10_t s;
          curand_init(1, i, 0, &s);
          %s
        }""" % CUDA_BODIES[name], "run", backend="nvcc")

    def run() -> float:
        out = cp.empty(n)
        kernel(((n + 127) // 128,), (128,), (out, np.int64(n)))
        return float(out.mean())
    return run


def data_for(name: str, n: int) -> tuple[Array, Array]:
    """On the host, as R's data are."""
    y = np.sin(np.arange(1, 51)) + (np.arange(50) < 25) / 3
    counted = np.arange(1, n + 50 if name in ("rolling", "neighbours") else 2)
    sites = np.arange(1, 5001) ** 2
    return {
        "permutation": (y, np.array([abs(y[:25].mean() - y[25:].mean())])),
        "bootstrap": (np.exp(np.sin(np.arange(1, 102))), y),
        "markov": (np.array([0.7, 0.9, 1, 0.3, 0.7, 1, 0.2, 0.5, 1]), y),
        "rolling": (np.sin(counted), y),
        "neighbours": (np.column_stack([np.sin(counted), np.cos(2 * counted)]).ravel(),
                       np.concatenate([np.sin(3 * sites), np.cos(5 * sites)])),
    }.get(name, (y, y))


def in_numba(name: str, n: int, states: Array) -> Callable[[], float]:
    kernel = kernel_of(globals()[name])
    a, b = data_for(name, n)

    def run() -> float:
        out = cp.empty(n)
        kernel[BLOCKS, THREADS](out, states, cp.asarray(a), cp.asarray(b))
        return float(out.std() if name == "bootstrap" else out.mean())
    return run


def report(name: str, peer: str, run: Callable[[], float]) -> None:
    seconds = []
    for _ in range(8):
        started = time.perf_counter()
        value = run()
        seconds.append(time.perf_counter() - started)
    print(name, peer, statistics.median(seconds[1:]), value, flush=True)


def main() -> None:
    states = make_states(BLOCKS * THREADS, seed=1)
    for job in sys.argv[1:]:
        name, size = job.split("=")
        report(name, "numba", in_numba(name, int(float(size)), states))
        if name in CUDA_BODIES:
            report(name, "cuda_c", in_cuda_c(name, int(float(size))))


if __name__ == "__main__":
    main()
