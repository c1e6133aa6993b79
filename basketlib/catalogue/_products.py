"""A sparse, symmetric square times a few columns. The loop is compiled by Numba."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from basketlib._base.compiling import kernel
from basketlib._base.progress import THREADS, in_threads


class Band(NamedTuple):
    """Some rows' cells above the diagonal. Row `top + r` has those from `starts[r]` to the next."""

    top: int
    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray


def band_of(i: np.ndarray, j: np.ndarray, values: np.ndarray) -> Band:
    starts = i.searchsorted(np.arange(i[0], i[-1] + 2, dtype=i.dtype))
    return Band(int(i[0]), starts, j.astype(np.uint32), values)


def times(bands: list[Band], x: np.ndarray) -> np.ndarray:
    def share(first: int) -> np.ndarray:
        product = np.zeros_like(x)
        for band in bands[first::THREADS]:
            add_product(band, x, product)
        return product

    return reduce(np.add, in_threads(share, range(THREADS)))


@kernel
def add_product(band: Band, x: np.ndarray, product: np.ndarray) -> None:
    """Each cell counts twice: where it stands, and in its mirror image."""
    top, starts, columns, values = band
    for r in range(len(starts) - 1):
        i, cells = np.uint32(top + r), slice(starts[r], starts[r + 1])
        for j, value in zip(columns[cells], values[cells]):  # noqa: B905
            for k in range(x.shape[1]):  # As two loops, each can work on many numbers at once.
                product[i, k] += value * x[j, k]
            for k in range(x.shape[1]):
                product[j, k] += value * x[i, k]
