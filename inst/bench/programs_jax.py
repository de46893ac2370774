"""The programs of programs.R in JAX, each compiled whole, with its loops."""
import functools
import math
import os
from typing import Any, Callable

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402
import numpy as np  # noqa: E402
import scipy.optimize  # noqa: E402
from jax import lax  # noqa: E402
from jax.experimental import sparse  # noqa: E402

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_bcoo_cusparse_lowering", True)
Array = Any
Program = Callable[..., Array]


def upload(x: Array) -> Array:
    if isinstance(x, np.ndarray):
        return jax.device_put(x)
    # The columns of a sparse matrix are the rows of its transpose.
    return sparse.BCSR(jax.device_put((x.data, x.indices, x.indptr)), shape=x.shape[::-1])


def download(x: Array) -> Array:
    return np.asarray(x)


def compiled(*static: int) -> Callable[[Program], Program]:
    return functools.partial(jax.jit, static_argnums=static)


def joined(*parts: Array) -> Array:
    return jnp.concatenate([jnp.asarray(part, dtype=jnp.float64).ravel("F") for part in parts])


def repeated(times: int, step: Program, *state: Array) -> Array:
    return lax.fori_loop(0, times, lambda _, now: step(*now), state)


@compiled()
def irls(x: Array, y: Array) -> Array:
    def step(state: Array) -> Array:
        mu = jax.nn.sigmoid(x @ state[0])
        information = x.T @ (jnp.maximum(mu * (1 - mu), 1e-10)[:, None] * x)
        change = jnp.linalg.solve(information, x.T @ (y - mu))
        return state[0] + change, mu, information, jnp.abs(change).max(), state[4] + 1

    p = x.shape[1]
    beta, mu, information, _, _ = lax.while_loop(
        lambda state: (state[3] >= 1e-8) & (state[4] < 25), step,
        (jnp.zeros(p), y, jnp.eye(p), 1.0, 0))
    errors = jnp.sqrt(jnp.diag(jnp.linalg.inv(information)))
    return joined(beta, errors, -2 * jnp.log(jnp.where(y == 1, mu, 1 - mu)).sum())


@compiled()
def deviance(theta: Array, time: Array, event: Array, dose: Array) -> Array:
    z = jnp.exp(theta[0]) * (jnp.log(time) - theta[1] - theta[2] * dose)
    return (jnp.exp(z) - event * (theta[0] + z - jnp.log(time))).mean()


def likelihood(*data: Array) -> Array:
    fit = scipy.optimize.minimize(lambda at: float(deviance(at, *data)), np.zeros(3), method="BFGS")
    return np.append(fit.x, fit.fun)


@compiled(1)
def k_means(x: Array, k: int) -> Array:
    def step(centres: Array, *_: Array) -> Array:
        distances = ((x[:, None] - centres) ** 2).sum(axis=2)
        members = jax.nn.one_hot(distances.argmin(axis=1), k, dtype=jnp.float64)
        sizes = members.sum(axis=0)
        return members.T @ x / sizes[:, None], sizes, distances.min(axis=1).sum()

    return joined(*repeated(10, step, x[:k], jnp.zeros(k), 0.0))


@compiled(1)
def em(x: Array, k: int) -> Array:
    def step(share: Array, mu: Array, sigma: Array, _: Array) -> Array:
        density = share / (sigma * math.sqrt(2 * math.pi)) * jnp.exp(-0.5 * ((x - mu) / sigma) ** 2)
        weight = density / density.sum(axis=0)
        total = weight.sum(axis=1, keepdims=True)
        mu = (weight * x).sum(axis=1, keepdims=True) / total
        sigma = jnp.sqrt((weight * (x - mu) ** 2).sum(axis=1, keepdims=True) / total)
        return total / x.size, mu, sigma, jnp.log(density.sum(axis=0)).sum()

    ones = jnp.ones((k, 1))
    mu = jnp.quantile(x, jnp.arange(1, k + 1) / (k + 1))[:, None]
    return joined(*repeated(20, step, ones / k, mu, ones * x.std(ddof=1), 0.0))


@compiled()
def pca(x: Array) -> Array:
    n, p = x.shape
    z = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    values, vectors = jnp.linalg.eigh(z.T @ z / (n - 1))
    _, singular, right = jnp.linalg.svd(jnp.linalg.qr(z, mode="r"))
    return joined(jnp.cumsum(values[::-1]) / p, (z @ vectors[:, :-4:-1]).var(axis=0, ddof=1),
                  singular / math.sqrt(n - 1), jnp.abs(z @ right[:3].T).mean(axis=0))


@compiled(2)
def permutation(a: Array, b: Array, rounds: int) -> Array:
    pooled = jnp.concatenate([a, b])
    keys = jax.random.split(jax.random.key(1), rounds)
    sums = jax.vmap(lambda key: jax.random.permutation(key, pooled)[:a.size].sum())(keys)
    differences = sums / a.size - (pooled.sum() - sums) / b.size
    return joined((jnp.abs(differences) >= jnp.abs(a.mean() - b.mean())).mean(),
                  differences.std(ddof=1) * math.sqrt(a.size))


@compiled(1)
def bootstrap(x: Array, rounds: int) -> Array:
    resamples = x[jax.random.randint(jax.random.key(1), (rounds, x.size), 0, x.size, jnp.int32)]
    medians = jnp.median(resamples, axis=1)
    ratios = resamples.std(axis=1, ddof=1) / resamples.mean(axis=1)
    return joined(jnp.quantile(medians, jnp.array([0.025, 0.975])), medians.std(ddof=1),
                  ratios.mean())


@compiled()
def network(x: Array, label: Array, w1: Array, w2: Array) -> Array:
    target = jax.nn.one_hot(label - 1, w2.shape[1], dtype=jnp.float64)

    def step(w1: Array, w2: Array, b1: Array, _: Array) -> Array:
        hidden = jnp.maximum(x @ w1 + b1, 0)
        p = jax.nn.softmax(hidden @ w2)
        error = (p - target) / len(x)
        back = (error @ w2.T) * (hidden > 0)
        return w1 - 0.1 * (x.T @ back), w2 - 0.1 * (hidden.T @ error), b1 - 0.1 * back.sum(0), p

    p = repeated(15, step, w1, w2, jnp.zeros(w1.shape[1]), target)[3]
    return joined(-jnp.log((p * target).sum(axis=1)).mean(), (p.argmax(axis=1) + 1 == label).mean(
        dtype=jnp.float64))


@compiled()
def groups(income: Array, region: Array, age: Array) -> Array:
    def sums(values: Array, code: Array, count: int) -> Array:
        return jax.ops.segment_sum(values * jnp.ones(code.size), code, count)

    code = region.astype(jnp.int32) - 1
    band = (age[:, None] >= jnp.array([18.0, 30, 45, 65])).sum(axis=1)
    adult = (band >= 1) & (band <= 3)
    sizes = jnp.bincount(code, length=200)
    relative = income / (sums(income, code, 200) / sizes)[code]
    rising = jnp.argsort(income)
    sorted_income = income[rising[jnp.argsort(code[rising])]]
    starts = jnp.cumsum(sizes) - sizes
    medians = (sorted_income[starts + (sizes - 1) // 2] + sorted_income[starts + sizes // 2]) / 2
    cell = band + 5 * ((code + 1) % 4)
    counts = sums(1, cell, 20)
    deviations = relative - (sums(relative, cell, 20) / counts)[cell]
    ranks = jnp.zeros(income.size).at[rising].set(jnp.arange(income.size), unique_indices=True)
    falling = rising[::-1]
    return joined(medians, jnp.sqrt(sums(deviations ** 2, cell, 20) / (counts - 1)),
                  sums(income, band, 5), sums(adult, band, 5), sums(adult, code, 200),
                  jnp.corrcoef(ranks, age)[0, 1], age[falling[jnp.argsort(code[falling])[:10]]])


@compiled(1)
def stencil(u: Array, steps: int) -> Array:
    def step(u: Array) -> Array:
        change = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1]
        return (u + jnp.pad(0.2 * change, 1),)

    u, = repeated(steps, step, u)
    return joined(u.mean(axis=1), u[1:-1, 1:-1].max(), jnp.triu(u, 1).sum())


@compiled(0, 1)
def option(paths: int, days: int) -> Array:
    dt = 1 / days
    shocks = 0.01 * dt + 0.2 * math.sqrt(dt) * jax.random.normal(jax.random.key(1), (paths, days))
    prices = 100 * jnp.exp(jnp.cumsum(shocks, axis=1))
    payoff = math.exp(-0.03) * jnp.maximum(prices.mean(axis=1) - 100, 0)
    return joined(payoff.mean(), payoff.std(ddof=1), 10 * (prices.min(axis=1) < 80).mean())


@compiled(2)
def smoother(x: Array, y: Array, points: int) -> Array:
    grid = jnp.linspace(x.min(), x.max(), points)
    low, high = jnp.quantile(x, jnp.array([0.25, 0.75]))
    bandwidth = 0.9 * jnp.minimum(x.std(ddof=1), (high - low) / 1.34) * x.size ** -0.2
    weights = jnp.exp(-0.5 * ((grid[:, None] - x) / bandwidth) ** 2)
    totals = weights.sum(axis=1)
    return joined((weights * y).sum(axis=1) / totals, grid[totals.argmax()])


@compiled(4)
def batches(x: Array, y: Array, w1: Array, w2: Array, size: int) -> Array:
    def step(count: Array, loss: Array, w1: Array, w2: Array) -> Array:
        start = count % (len(x) // size) * size
        batch = lax.dynamic_slice_in_dim(x, start, size)
        hidden = jnp.tanh(batch @ w1)
        error = hidden @ w2 - lax.dynamic_slice_in_dim(y, start, size)[:, None]
        back = error * w2.T * (1 - hidden * hidden)
        return (count + 1, 0.9 * loss + 0.1 * (error * error).mean(),
                w1 - 0.05 / size * (batch.T @ back), w2 - 0.05 / size * (hidden.T @ error))

    _, loss, _, w2 = repeated(32, step, 0, 0.0, w1, w2)
    return joined(loss, w2)


@compiled(2)
def fractal(re: Array, im: Array, steps: int) -> Array:
    def step(x: Array, y: Array, count: Array) -> Array:
        inside = x * x + y * y <= 4
        return (jnp.where(inside, x * x - y * y + re, x), jnp.where(inside, 2 * x * y + im, y),
                count + inside)

    count = repeated(steps, step, 0 * re, 0 * re, 0 * re)[2]
    return joined(count.mean(), (count == steps).mean(dtype=jnp.float64))


@compiled()
def page_rank(arrivals: Array) -> Array:
    n = arrivals.shape[0]
    out = jax.ops.segment_sum(arrivals.data, arrivals.indices, n)

    def step(state: Array) -> Array:
        rank, _, count = state
        stranded = (rank * (out == 0)).sum()
        updated = 0.85 * (arrivals @ (rank / jnp.maximum(out, 1))) + (0.85 * stranded + 0.15) / n
        return updated, jnp.abs(updated - rank).sum(), count + 1

    rank = lax.while_loop(lambda state: (state[1] >= 1e-10) & (state[2] < 100), step,
                          (jnp.full(n, 1 / n), 1.0, 0))[0]
    return n * joined(rank.max(), rank[:10])


@compiled(3)
def neighbours(known: Array, y: Array, new: Array, k: int) -> Array:
    closeness = (2 * new) @ known.T - (known * known).sum(axis=1)
    fitted = y[lax.top_k(closeness, k)[1]].mean(axis=1)
    return joined(fitted.mean(), fitted.std(ddof=1), fitted[:5])


@compiled()
def factors(v: Array, w: Array, h: Array) -> Array:
    def step(w: Array, h: Array) -> Array:
        h = h * (w.T @ v) / (w.T @ w @ h + 1e-9)
        return w * (v @ h.T) / (w @ (h @ h.T) + 1e-9), h

    w, h = repeated(30, step, w, h)
    return joined(jnp.sqrt(((v - w @ h) ** 2).mean()), w.mean(axis=0))
