"""Times one peer's rewrites of programs.R. run-programs.R calls it:

    python3 programs.py cupy|jax FOLDER NAME...

FOLDER holds each argument as a file of doubles: its number of axes, its extents and its elements.
A sparse matrix has -2 axes, and then the slots of a dgCMatrix. The answers go to FOLDER too, and
a line for each program is printed: the seconds of the first call, with transfers, and resident.
"""
import importlib
import statistics
import sys
import time
from pathlib import Path
from typing import Any, Callable

import numpy as np
import scipy.sparse

WARM_CALLS = 7


def read_argument(path: Path) -> Any:
    numbers = np.fromfile(path)
    axes = int(numbers[0])
    shape, values = tuple(numbers[1:1 + abs(axes)].astype(int)), numbers[1 + abs(axes):]
    if axes < 0:
        rows, entries = np.split(values[shape[1] + 1:], 2)
        return scipy.sparse.csc_matrix(
            (entries, rows.astype(np.int32), values[:shape[1] + 1].astype(np.int32)), shape=shape)
    if shape == (1,):
        return int(values[0])
    return np.ascontiguousarray(values.reshape(shape, order="F"))


def seconds_of(work: Callable[[], Any], times: int) -> float:
    def once() -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(times))


def main(peer_name: str, folder: Path, names: list[str]) -> None:
    peer = importlib.import_module("programs_" + peer_name)
    peer.download(peer.upload(np.zeros(2)))  # Starting CUDA is no part of a program.
    for name in names:
        plain = [read_argument(path) for path in sorted(folder.glob(name + "-*.argument"))]

        def uploaded() -> list[Any]:
            return [x if isinstance(x, int) else peer.upload(x) for x in plain]

        def run(arguments: list[Any]) -> Any:
            return peer.download(getattr(peer, name)(*arguments))

        first = seconds_of(lambda: run(uploaded()), 1)
        with_transfers = seconds_of(lambda: run(uploaded()), WARM_CALLS)
        resident = uploaded()
        print(name, first, with_transfers, seconds_of(lambda: run(resident), WARM_CALLS))
        run(resident).tofile(folder / f"{name}.{peer_name}")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
