"""Long jobs: in pieces, with a progress bar, and open to an interrupt."""

import io
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm


def usable_cores(quota: Path = Path("/sys/fs/cgroup/cpu.max")) -> int:
    """A container sees all of its host's cores, however few it may use."""
    limits: list[float] = [os.process_cpu_count() or 1]
    with suppress(KeyError, ValueError):
        limits.append(float(os.environ["CPU_LIMIT"]))  # Set by a JupyterHub, such as Binder.
    with suppress(OSError, ValueError):
        allowed, period = quota.read_text().split()
        limits.append(int(allowed) / int(period))
    return max(1, round(min(limits)))


THREADS = min(4, usable_cores())
SPENT = """<i class="basketlib-spent"></i><style>.jp-OutputArea-child:has(.basketlib-spent),
.jp-Cell-outputWrapper:has(.basketlib-spent):not(:has(* + .jp-OutputArea-child)) {
  display: none }</style>"""


def progress_bar(what: str, total: int, steps: Iterable | None = None) -> tqdm:
    """It appears only after two seconds, and clears itself. TQDM_DISABLE=1 turns it off."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    file = _NotebookLine() if hasattr(shell, "kernel") else None
    return tqdm(steps, what, total, leave=False, file=file, delay=2, miniters=0)


class _NotebookLine(io.StringIO):
    """One output that is rewritten in place, and ends hidden. Printed text would stay for good."""

    _output: Any = None

    def write(self, text: str) -> int:
        from IPython.display import display

        if text.strip("\r"):
            self._output = self._output or display({}, raw=True, display_id=True)
            shown = {"text/plain": text.strip()} if text.strip() else {"text/html": SPENT}
            self._output.update(shown, raw=True)
        return len(text)


def spans(costs: np.ndarray, each: int) -> list[tuple[int, int]]:
    """Split a range into runs that cost about `each`."""
    edges = np.flatnonzero(np.diff((np.cumsum(costs) - costs) // max(each, 1), prepend=-1))
    return list(pairwise([*edges.tolist(), len(costs)]))


def in_threads(run: Callable, tasks: Sequence, stop: Callable = lambda: None) -> list:
    """Compiled code ignores an interrupt, so it runs in other threads while this one listens."""
    with ThreadPoolExecutor(THREADS) as pool:
        try:
            futures = [pool.submit(run, task) for task in tasks]
            with progress_bar("counting", len(tasks)) as bar:
                while (waiting := wait(futures, timeout=0.1)).not_done:
                    bar.update(len(waiting.done) - bar.n)
            return [future.result() for future in futures]
        except BaseException:
            stop()
            pool.shutdown(cancel_futures=True)
            raise
