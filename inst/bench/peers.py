"""Times CuPy and PyTorch on the rows of rows.R. run.R starts it and reads its output.

Usage: peers.py DATA_FOLDER WARM_UPS ROW=RUNS...
"""

import math
import statistics
import sys
import time
import warnings
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Callable

import numpy

Array = Any
Work = Callable[[], Array]
Rows = dict[str, list[Work]]


@dataclass
class Peer:
    wait: Callable[[], None]
    # Each row lists the ways that a user would write it. The fastest counts.
    rows: Rows


def small_loop(x: Array, y: Array) -> Array:
    for _ in range(1000):
        y = y + 1.5 * x
    return y


def language_rows(library: Any, x: Array, y: Array) -> Rows:
    """The rows that both libraries spell alike."""

    def which_max(size: int) -> list[Work]:
        runs = x.reshape(-1, min(size, len(x)))
        return [lambda: runs.argmax(1)]

    short_x, short_y = x[:10_000], y[:10_000]
    return {
        "add": [lambda: x + y],
        "loop": [lambda: small_loop(short_x, short_y)],
        "sum": [x.sum],
        "cumsum": [lambda: x.cumsum(0)],
        "median": [lambda: library.median(x)],
        **{f"which_max_{size}": which_max(int(float(size))) for size in ("4", "100", "1e4", "1e7")},
    }


def black_scholes(library: Any, cdf: Callable[[Array], Array], *option: Array) -> Array:
    spot, strike, years = option
    rate, volatility = 0.02, 0.3
    spread = volatility * library.sqrt(years)
    d1 = (library.log(spot / strike) + (rate + volatility**2 / 2) * years) / spread
    return spot * cdf(d1) - strike * library.exp(-rate * years) * cdf(d1 - spread)


def option_work(
    price: Callable[..., Array], a: Array, b: Array, upload: Callable[[Array], Array]
) -> list[Work]:
    option = [upload(values) for values in (5 + 25 * a, 1 + 99 * b, 0.25 + 9.75 * a[::-1])]
    return [lambda: price(*option)]


def square(values: Array, order: int) -> Array:
    """The transpose of R's matrix, which has the same elements in memory."""
    order = round(order * math.sqrt(len(values) / 1e8))
    return values[: order**2].reshape(order, order)


def dense_rows(library: Any, x: Array, y: Array, upload: Callable[[Array], Array]) -> Rows:
    length = 2 ** math.floor(math.log2(len(x) / 4))
    z = x[:length] + 1j * y[:length]
    a, b, small = square(x, 8192), square(y, 8192), square(x, 4096)
    sides = y[: len(small)]
    definite = small + small.T + len(small) * upload(numpy.eye(len(small)))
    return {
        "lib_fft": [lambda: library.fft.fft(z)],
        "lib_product": [lambda: b @ a],
        "lib_solve": [lambda: library.linalg.solve(small.T, sides)],
        "lib_chol": [lambda: library.linalg.cholesky(definite)],
        "lib_eigen": [lambda: library.linalg.eigh(definite)[0]],
    }


def scattered_entries(a: Array, b: Array) -> tuple[int, Array, Array]:
    """The order of a sparse matrix, its entries' rows and columns, and their values."""
    order = a.size // 100
    places = [numpy.repeat(numpy.arange(order), 10), numpy.floor(order * a[: 10 * order])]
    return order, numpy.array(places, dtype=numpy.int32), b[: 10 * order]


def conjugate_gradients(a: Array, b: Array) -> Array:
    x, r, p = 0 * b, b.copy(), b.copy()
    size = r @ r
    for _ in range(100):
        q = a @ p
        alpha = size / (p @ q)
        x += alpha * p
        r -= alpha * q
        previous, size = size, r @ r
        if size < 1e-20:
            break
        p = r + size / previous * p
    return x


def cupy_sparse_rows(a: Array, b: Array) -> Rows:
    import cupy
    from cupyx.scipy import sparse

    order, places, values = scattered_entries(a, b)
    shape, side = (order, order), math.isqrt(order)
    entries = (cupy.asarray(values), tuple(cupy.asarray(places)))
    scattered = sparse.coo_matrix(entries, shape=shape).tocsr()
    bands = cupy.asarray(numpy.outer([4, -1, -1, -1, -1], numpy.ones(order)))
    offsets = cupy.asarray([0, 1, -1, side, -side])
    banded = sparse.dia_matrix((bands, offsets), shape=shape).tocsr()
    vector, sides = cupy.asarray(a[:order]), cupy.asarray(b[:order])
    return {
        "lib_sparse": [lambda: scattered @ vector],
        "lib_gradients": [lambda: conjugate_gradients(banded, sides)],
    }


def torch_sparse_rows(a: Array, b: Array) -> Rows:
    import torch

    warnings.filterwarnings("ignore", "Sparse (invariant checks|CSR tensor support)")
    order, places, values = scattered_entries(a, b)
    wide = torch.sparse_coo_tensor(places, values, (order, order)).cuda().coalesce().to_sparse_csr()
    narrow = torch.sparse_csr_tensor(
        wide.crow_indices().int(), wide.col_indices().int(), wide.values(), wide.shape
    )
    vector = torch.from_numpy(a[:order]).cuda()
    return {"lib_sparse": [lambda: wide @ vector, lambda: narrow @ vector]}


def cupy_draws(n: int) -> Rows:
    """CuPy has two sets of samplers. Only the older can write 32-bit counts, as R's are."""
    import cupy

    old, new = cupy.random, cupy.random.default_rng(1)

    def both(name: str, *parameters: float, **older: Any) -> list[Work]:
        return [
            lambda: getattr(old, name)(*parameters, size=n, **older),
            lambda: getattr(new, name)(*parameters, size=n),
        ]

    return {
        "runif": both("random"),
        "rnorm": both("standard_normal"),
        "pi": [lambda: (old.random(n) ** 2 + old.random(n) ** 2 < 1).mean()],
        **{f"rgamma_{shape}": both("standard_gamma", shape) for shape in (0.5, 2.5)},
        **{f"rpois_{mean}": both("poisson", mean, dtype=cupy.int32) for mean in (4, 100)},
        **{f"rbinom_{size}": both("binomial", size, 0.3, dtype=cupy.int32) for size in (20, 1000)},
    }


def cupy_kernel_calls(x: Array, start: Array) -> list[Work]:
    """CuPy's kernel writes in place, where gpuvec's writes to a copy."""
    import cupy

    axpy = cupy.RawKernel(
        """extern "C" __global__ void axpy(double* y, const double* x, double scale, int n) {
          const int i = blockIdx.x * blockDim.x + threadIdx.x;
          if (i < n) y[i] += x[i] * scale;
        }""",
        "axpy",
    )
    scale, n = numpy.float64(1.5), numpy.int32(len(x))

    def calls() -> Array:
        y = start.copy()
        for _ in range(1000):
            axpy((4,), (256,), (y, x, scale, n))
        return y

    return [calls]


def torch_pi(n: int) -> list[Work]:
    import torch

    def inside() -> Array:
        x = torch.rand(n, dtype=torch.float64, device="cuda")
        y = torch.rand(n, dtype=torch.float64, device="cuda")
        return x**2 + y**2 < 1

    return [lambda: inside().double().mean(), lambda: inside().sum() / n]


def torch_price(*option: Array) -> Array:
    import torch

    return black_scholes(torch, torch.special.ndtr, *option)


def make_cupy(a: Array, b: Array) -> Peer:
    import cupy
    from cupyx.scipy.special import ndtr

    x, y = cupy.asarray(a), cupy.asarray(b)
    return Peer(
        wait=cupy.cuda.get_current_stream().synchronize,
        rows={
            "vecadd": [lambda: (cupy.asarray(a) + cupy.asarray(b)).get()],
            "upload": [lambda: cupy.asarray(a)],
            "download": [x.get],
            "copy": [x.copy],
            "sort": [lambda: cupy.sort(x)],
            "kernel": cupy_kernel_calls(x[:1000], y[:1000]),
            **language_rows(cupy, x, y),
            "options": option_work(partial(black_scholes, cupy, ndtr), a, b, cupy.asarray),
            **cupy_draws(a.size),
            **dense_rows(cupy, x, y, cupy.asarray),
            **cupy_sparse_rows(a, b),
        },
    )


def make_torch(a: Array, b: Array) -> Peer:
    import torch

    def upload(values: Array) -> Array:
        return torch.from_numpy(values).cuda()

    x, y = upload(a), upload(b)
    return Peer(
        wait=torch.cuda.synchronize,
        rows={
            "vecadd": [lambda: (upload(a) + upload(b)).cpu().numpy()],
            "upload": [lambda: upload(a)],
            "download": [lambda: x.cpu().numpy()],
            "copy": [x.clone],
            "sort": [lambda: torch.sort(x).values],
            **language_rows(torch, x, y),
            "runif": [lambda: torch.rand(a.size, dtype=torch.float64, device="cuda")],
            "rnorm": [lambda: torch.randn(a.size, dtype=torch.float64, device="cuda")],
            "pi": torch_pi(a.size),
            "options": option_work(torch_price, a, b, upload),
            **dense_rows(torch, x, y, upload),
            **torch_sparse_rows(a, b),
        },
    )


def make_compiled(a: Array, b: Array) -> Peer:
    import torch

    return Peer(
        wait=torch.cuda.synchronize,
        rows={
            "pi": [torch.compile(work) for work in torch_pi(a.size)],
            "options_compiled": option_work(
                torch.compile(torch_price), a, b, lambda values: torch.from_numpy(values).cuda()
            ),
        },
    )


def median_ms(work: Work, wait: Callable[[], None], warm_ups: int, runs: int) -> float:
    seconds = []
    for _ in range(warm_ups + runs):
        started = time.perf_counter()
        result = work()
        wait()
        seconds.append(time.perf_counter() - started)
        del result
    return 1000 * statistics.median(seconds[warm_ups:])


def fingerprint(row: str, result: Array) -> list[float]:
    """What run.R finds of its own result, computed where the result lies."""
    values = result.reshape(-1)
    if "complex" in str(values.dtype):
        values = abs(values)
    values = values.double() if hasattr(values, "double") else values.astype(numpy.float64)
    if row.startswith("which"):
        values = values + 1
    places = [int(at) for at in numpy.round(numpy.linspace(1, len(values), 5))]
    picked = [values[-at if row == "lib_eigen" else at - 1] for at in places]
    return [float(x) for x in (len(values), values.mean(), (values**2).mean(), *picked)]


def main(folder: str, warm_ups: str, *requests: str) -> None:
    a, b = (numpy.fromfile(Path(folder) / name) for name in ("a", "b"))
    for name, make in (("cupy", make_cupy), ("torch", make_torch), ("compiled", make_compiled)):
        try:
            peer = make(a, b)
        except ImportError:
            print(f"{name} is not installed, so its column is empty", file=sys.stderr)
            continue
        for request in requests:
            row, runs = request.split("=")
            if row not in peer.rows:
                continue
            ways = peer.rows[row]
            ms = min(median_ms(work, peer.wait, int(warm_ups), int(runs)) for work in ways)
            print(row, name, ms, *(x.hex() for x in fingerprint(row, ways[0]())))
            print(f"{row}: {name} {ms:.4g}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
