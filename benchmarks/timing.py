"""Side-by-side timing, shared by the benchmarks."""

import ctypes
import statistics
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path


def race(runners: Mapping[str, Callable[[], object]], rounds: int = 7) -> dict[str, float]:
    """Each runner's median time in ms. They take turns, after one run each to warm up."""
    times: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(rounds + 1):
        for name, run in runners.items():
            start = time.perf_counter()
            result = run()
            times[name].append(1000 * (time.perf_counter() - start))
            del result
    return {name: statistics.median(taken[1:]) for name, taken in times.items()}


def extra_memory(run: Callable, warm_up: tuple | None, arguments: tuple) -> tuple[int, int]:
    """In a new process: the MB that a call adds at its peak, and the total. Linux only."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_peak, run, warm_up, arguments).result()


def megabytes(field: str) -> int:
    return int(Path("/proc/self/status").read_text().split(field)[1].split()[0]) >> 10


def _peak(run: Callable, warm_up: tuple | None, arguments: tuple) -> tuple[int, int]:
    if warm_up:
        run(*warm_up)
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Forget the peak so far.
    before = megabytes("VmRSS:")
    run(*arguments)
    return megabytes("VmHWM:") - before, megabytes("VmHWM:")


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells: object) -> None:
    """One line of a Markdown table."""
    texts = [f"{cell:,.1f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("| " + " | ".join(texts) + " |", flush=True)
