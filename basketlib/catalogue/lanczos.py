"""The leading eigenvectors of a large square, from its products with a few columns at a time."""

from collections.abc import Callable

import numpy as np

BLOCK, STEPS = 16, 40  # Enough to settle the leading hundred or so.


def leading(
    times: Callable[[np.ndarray], np.ndarray], start: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """The k largest eigenvalues and their vectors, by the block Lanczos method.

    `times(columns)` multiplies by the square, and `start` is BLOCK random columns. Multiplying
    again and again draws out the strongest patterns, so the products span them. Seen in that
    basis, the square is small enough to solve outright.
    """
    from scipy.linalg import eigh

    size, block = BLOCK * STEPS, start
    basis, small = np.empty((size, len(start)), start.dtype), np.zeros((size, size))
    for at in range(0, size, BLOCK):
        new, recent = slice(at, at + BLOCK), slice(max(at - BLOCK, 0), at + BLOCK)
        basis[new] = _apart_from(basis[:at], block).T
        block = times(np.ascontiguousarray(basis[new].T))
        # A product has a part in the last two blocks, a new part, and nothing else but rounding.
        known = basis[recent] @ block
        small[new, recent] = known.T
        block -= basis[recent].T @ known
    strengths, mixes = eigh(small, subset_by_index=(size - k, size - 1))
    return strengths, basis.T @ mixes.astype(start.dtype)


def _apart_from(basis: np.ndarray, block: np.ndarray) -> np.ndarray:
    """Columns of length 1, at right angles to each other and to the rows of the basis."""
    from scipy.linalg import qr

    block = qr(block, mode="economic", check_finite=False)[0]
    block -= basis.T @ (basis @ block)
    return qr(block, mode="economic", check_finite=False)[0]
