"""The programs of programs.R in CuPy's array operations, which wait only where they must."""
import math
from typing import Any

import cupy as cp
import cupyx.scipy.sparse
import numpy as np
import scipy.optimize

Array = Any


def upload(x: Array) -> Array:
    return cp.asarray(x) if isinstance(x, np.ndarray) else cupyx.scipy.sparse.csc_matrix(x)


def download(x: Array) -> Array:
    return cp.asnumpy(x)


def joined(*parts: Array) -> Array:
    return cp.concatenate([cp.asarray(part, dtype=cp.float64).ravel("F") for part in parts])


def irls(x: Array, y: Array) -> Array:
    beta = cp.zeros(x.shape[1])
    for _ in range(25):
        eta = x @ beta
        mu = 1 / (1 + cp.exp(-eta))
        w = cp.maximum(mu * (1 - mu), 1e-10)
        information = x.T @ (w[:, None] * x)
        step = cp.linalg.solve(information, x.T @ (y - mu))
        beta += step
        if float(cp.abs(step).max()) < 1e-8:
            break
    errors = cp.sqrt(cp.diag(cp.linalg.inv(information)))
    return joined(beta, errors, -2 * cp.log(cp.where(y == 1, mu, 1 - mu)).sum())


def likelihood(time: Array, event: Array, dose: Array) -> Array:
    logs = cp.log(time)

    def deviance(theta: Array) -> float:
        z = math.exp(theta[0]) * (logs - theta[1] - theta[2] * dose)
        return float((cp.exp(z) - event * (theta[0] + z - logs)).sum()) / len(time)

    fit = scipy.optimize.minimize(deviance, np.zeros(3), method="BFGS")
    return joined(fit.x, fit.fun)


def k_means(x: Array, k: int) -> Array:
    centres = x[:k]
    squares = (x * x).sum(axis=1, keepdims=True)
    for _ in range(10):
        distances = squares - 2 * x @ centres.T + (centres * centres).sum(axis=1)
        members = (distances.argmin(axis=1) == cp.arange(k)[:, None]).astype(cp.float64)
        sizes = members.sum(axis=1)
        centres = members @ x / sizes[:, None]
    return joined(centres, sizes, distances.min(axis=1).sum())


def em(x: Array, k: int) -> Array:
    mu = cp.quantile(x, cp.arange(1, k + 1) / (k + 1))[:, None]
    sigma = cp.ones((k, 1)) * x.std(ddof=1)
    share = cp.full((k, 1), 1 / k)
    for _ in range(20):
        density = share / (sigma * math.sqrt(2 * math.pi)) * cp.exp(-0.5 * ((x - mu) / sigma) ** 2)
        weight = density / density.sum(axis=0)
        total = weight.sum(axis=1, keepdims=True)
        share = total / x.size
        mu = (weight @ x)[:, None] / total
        sigma = cp.sqrt((weight * (x - mu) ** 2).sum(axis=1, keepdims=True) / total)
    return joined(share, mu, sigma, cp.log(density.sum(axis=0)).sum())


def pca(x: Array) -> Array:
    n, p = x.shape
    ones = cp.ones(n)
    z = x - ones @ x / n
    z /= cp.sqrt(ones @ (z * z) / (n - 1))
    values, vectors = cp.linalg.eigh(z.T @ z / (n - 1))
    scores = vectors[:, :-4:-1].T @ z.T
    _, singular, right = cp.linalg.svd(cp.linalg.qr(z, mode="r"))
    return joined(cp.cumsum(values[::-1]) / p, (scores * scores).sum(axis=1) / (n - 1),
                  singular / math.sqrt(n - 1), cp.abs(right[:3] @ z.T).mean(axis=1))


def permutation(a: Array, b: Array, rounds: int) -> Array:
    pooled = cp.concatenate([a, b])
    total = pooled.sum()
    sums = cp.stack([pooled[cp.random.permutation(pooled.size)[:a.size]].sum()
                     for _ in range(rounds)])
    differences = sums / a.size - (total - sums) / b.size
    return joined((cp.abs(differences) >= cp.abs(a.mean() - b.mean())).mean(),
                  differences.std(ddof=1) * math.sqrt(a.size))


def bootstrap(x: Array, rounds: int) -> Array:
    resamples = x[cp.random.randint(0, x.size, (rounds, x.size), dtype=cp.int32)]
    medians = cp.median(resamples, axis=1)
    ratios = resamples.std(axis=1, ddof=1) / resamples.mean(axis=1)
    return joined(cp.quantile(medians, cp.array([0.025, 0.975])), medians.std(ddof=1),
                  ratios.mean())


def network(x: Array, label: Array, w1: Array, w2: Array) -> Array:
    n = len(x)
    target = (label[:, None] == cp.arange(1, w2.shape[1] + 1)).astype(cp.float64)
    b1 = cp.zeros(w1.shape[1])
    ones = cp.ones(n)
    for _ in range(15):
        hidden = cp.maximum(x @ w1 + b1, 0)
        scores = hidden @ w2
        p = cp.exp(scores - scores.max(axis=1, keepdims=True))
        p /= p.sum(axis=1, keepdims=True)
        error = (p - target) / n
        back = (error @ w2.T) * (hidden > 0)
        w2 = w2 - 0.1 * (hidden.T @ error)
        w1 = w1 - 0.1 * (x.T @ back)
        b1 -= 0.1 * (ones @ back)
    return joined(-cp.log((p * target).sum(axis=1)).mean(), (p.argmax(axis=1) + 1 == label).mean())


def groups(income: Array, region: Array, age: Array) -> Array:
    code = region.astype(cp.int32) - 1
    band = cp.searchsorted(cp.array([18.0, 30, 45, 65]), age, side="right")
    adult = (band >= 1) & (band <= 3)
    sizes = cp.bincount(code)
    relative = income / (cp.bincount(code, income) / sizes)[code]
    rising = cp.argsort(income)
    sorted_income = income[rising[cp.argsort(code[rising])]]
    starts = cp.cumsum(sizes) - sizes
    medians = (sorted_income[starts + (sizes - 1) // 2] + sorted_income[starts + sizes // 2]) / 2
    cell = band + 5 * ((code + 1) % 4)
    counts = cp.bincount(cell)
    deviations = relative - (cp.bincount(cell, relative) / counts)[cell]
    ranks = cp.empty(income.size)
    ranks[rising] = cp.arange(income.size)
    falling = rising[::-1]
    return joined(medians, cp.sqrt(cp.bincount(cell, deviations ** 2) / (counts - 1)),
                  cp.bincount(band, income), cp.bincount(band, adult), cp.bincount(code, adult),
                  cp.corrcoef(ranks, age)[0, 1], age[falling[cp.argsort(code[falling])[:10]]])


def stencil(u: Array, steps: int) -> Array:
    u = u.copy()
    inner = u[1:-1, 1:-1]
    for _ in range(steps):
        inner += 0.2 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * inner)
    return joined(u.mean(axis=1), inner.max(), cp.triu(u, 1).sum())


def option(paths: int, days: int) -> Array:
    dt = 1 / days
    shocks = cp.random.normal(0.01 * dt, 0.2 * math.sqrt(dt), (paths, days))
    prices = 100 * cp.exp(cp.cumsum(shocks, axis=1))
    payoff = math.exp(-0.03) * cp.maximum(prices.mean(axis=1) - 100, 0)
    return joined(payoff.mean(), payoff.std(ddof=1), 10 * (prices.min(axis=1) < 80).mean())


def smoother(x: Array, y: Array, points: int) -> Array:
    grid = cp.linspace(float(x.min()), float(x.max()), points)
    low, high = cp.quantile(x, cp.array([0.25, 0.75]))
    bandwidth = 0.9 * cp.minimum(x.std(ddof=1), (high - low) / 1.34) * x.size ** -0.2
    weights = cp.exp(-0.5 * ((grid / bandwidth)[:, None] - x / bandwidth) ** 2)
    totals = weights.sum(axis=1)
    return joined(weights @ y / totals, grid[totals.argmax()])


def batches(x: Array, y: Array, w1: Array, w2: Array, size: int) -> Array:
    loss = cp.zeros(())
    for step in range(32):
        start = step % (len(x) // size) * size
        batch = x[start:start + size]
        hidden = cp.tanh(batch @ w1)
        error = hidden @ w2 - y[start:start + size, None]
        loss = 0.9 * loss + 0.1 * (error * error).mean()
        back = error * w2.T * (1 - hidden * hidden)
        w2 = w2 - 0.05 / size * (hidden.T @ error)
        w1 = w1 - 0.05 / size * (batch.T @ back)
    return joined(loss, w2)


def fractal(re: Array, im: Array, steps: int) -> Array:
    x, y, count = (cp.zeros_like(re) for _ in range(3))
    for _ in range(steps):
        xx, yy = x * x, y * y
        inside = xx + yy <= 4
        x, y = cp.where(inside, xx - yy + re, x), cp.where(inside, 2 * x * y + im, y)
        count += inside
    return joined(count.mean(), (count == steps).mean())


def page_rank(links: Array) -> Array:
    n = links.shape[0]
    out = links @ cp.ones(n)
    arrivals, share, is_stranded = links.T, 1 / cp.maximum(out, 1), (out == 0).astype(cp.float64)
    rank = cp.full(n, 1 / n)
    for _ in range(100):
        updated = 0.85 * (arrivals @ (rank * share)) + (0.85 * (rank @ is_stranded) + 0.15) / n
        change = float(cp.abs(updated - rank).sum())
        rank = updated
        if change < 1e-10:
            break
    return n * joined(rank.max(), rank[:10])


def neighbours(known: Array, y: Array, new: Array, k: int) -> Array:
    distances = (known * known).sum(axis=1) - (2 * new) @ known.T
    fitted = y[cp.argpartition(distances, k, axis=1)[:, :k]].mean(axis=1)
    return joined(fitted.mean(), fitted.std(ddof=1), fitted[:5])


def factors(v: Array, w: Array, h: Array) -> Array:
    for _ in range(30):
        h = h * (w.T @ v) / (w.T @ w @ h + 1e-9)
        w = w * (v @ h.T) / (w @ (h @ h.T) + 1e-9)
    return joined(cp.sqrt(((v - w @ h) ** 2).mean()), w.mean(axis=0))
