"""Side-by-side timing, shared by the benchmarks."""

import statistics
import time
from collections.abc import Callable, Mapping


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


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells: object) -> None:
    """One line of a Markdown table."""
    texts = [f"{cell:,.1f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("| " + " | ".join(texts) + " |", flush=True)
