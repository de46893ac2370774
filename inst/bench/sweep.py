"""Times CuPy on the work of run-sweep.R, which starts it and reads its output.

Usage: sweep.py RUNS LENGTH...
"""

import sys

import cupy
from peers import median_ms


def sweep(runs: int, length: int) -> None:
    x, y = cupy.random.random(length), cupy.random.random(length)
    ways = {
        "add": lambda: x + y,
        "chain": lambda: cupy.exp(-x * x / 2) * y + 1,
        "sum": x.sum,
    }
    for name, work in ways.items():
        print(name, length, median_ms(work, cupy.cuda.get_current_stream().synchronize, 3, runs))


if __name__ == "__main__":
    for argument in sys.argv[2:]:
        sweep(int(sys.argv[1]), int(argument))
        cupy.get_default_memory_pool().free_all_blocks()
