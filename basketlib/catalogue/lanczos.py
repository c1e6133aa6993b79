"""The leading eigenvectors of a large square, from its products with a few columns at a time."""

from collections.abc import Callable

import numpy as np

BLOCK, STEPS = 32, 22  # Enough to settle the leading hundred or so.
TRACE = 1e-6
Times = Callable[[np.ndarray], np.ndarray]


def leading(times: Times, start: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The k largest eigenvalues and their vectors, by the block Lanczos method.

    `times(columns)` multiplies by the square, and `start` is BLOCK random columns. Multiplying
    again and again draws out the strongest patterns, so the products span them. Seen in that
    basis, the square is small enough to solve outright.
    """
    size, block = BLOCK * STEPS, start
    basis, small = np.empty((size, len(start)), start.dtype), np.zeros((size, size))
    for at in range(0, size, BLOCK):
        new, recent = slice(at, at + BLOCK), slice(max(at - BLOCK, 0), at + BLOCK)
        basis[new] = _apart_from(basis[:at], block).T
        block = times(np.ascontiguousarray(basis[new].T))
        # A product has a part in the last two blocks, a new part, and nothing else but rounding.
        known = basis[recent] @ block
        # In a plain shop the new parts run out. A trace of noise keeps the search going.
        block += TRACE * np.linalg.norm(block[:, 0]) / len(block) ** 0.5 * np.roll(start, 1 + at, 0)
        small[new, recent] = known.T
        block -= basis[recent].T @ known
    strengths, mixes = np.linalg.eigh(small)
    return strengths[-k:], basis.T @ mixes[:, -k:].astype(start.dtype)


def _apart_from(basis: np.ndarray, block: np.ndarray) -> np.ndarray:
    """Columns of length 1, at right angles to each other and to the rows of the basis."""
    block = _squared_up(block)
    return _squared_up(block - basis.T @ (basis @ block))


def _squared_up(block: np.ndarray) -> np.ndarray:
    """Mixes of these columns that have length 1, and are at right angles to each other."""
    exact = block.astype(float)
    squares, mixes = np.linalg.eigh(exact.T @ exact)
    return (exact @ (mixes / np.sqrt(squares.clip(1e-30)))).astype(block.dtype)
