"""An item's profile: which items it meets more often than chance would have it.

Take each pair's bond W, and E, the bond that chance would give. The pair's surprise is
ln((W + a) / (E + a)), where the cushion `a` pulls thin evidence towards zero. An item's vector has
two parts: its place in the strongest patterns of that square, which are its leading eigenvectors,
and its own positive surprises, which tell apart the groups that are too many or too small for that.
"""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from basketlib._base.labels import adder
from basketlib._base.values import LETTER
from basketlib.catalogue import lanczos
from basketlib.catalogue.lanczos import Times
from basketlib.catalogue.pairs import PairCounts, Pairs

CUSHION = 4  # In meetings, each of this shop's usual weight.
MOST_PATTERNS = 96
OWN_SHARE = 0.5  # What the second part counts for, beside the first.
MOST_DENSE = 2500  # Up to this many items, it is quickest to write out the whole square.
MOST_EXACT = 1000  # Beyond this many, eigenvectors are iterated and long rows are shortened.


def profiles(pairs: PairCounts, use_names: bool = False) -> np.ndarray:
    """A row of length 1 for each item. Items with nothing to go on all get one row of their own."""
    n = len(pairs.items)
    vectors = np.zeros((n, 0))
    if pairs.totals.any():
        times, own = _surprises(pairs)
        wanted = min(MOST_PATTERNS, max(n // 4, min(32, (n + 1) // 2)), n - 1)
        vectors = _unit(np.hstack([_patterns(times, n, wanted), OWN_SHARE**0.5 * _unit(own)]))
        vectors[pairs.totals == 0] = 0
    if use_names:
        vectors = _unit(np.hstack([vectors, _spellings(pairs.items)]))
    return np.column_stack([vectors, ~vectors.any(axis=1)])


def _unit(rows: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    rows *= np.where(lengths > 1e-9, 1 / np.maximum(lengths, 1e-9), 0)[:, None]
    return rows


def _surprises(pairs: PairCounts) -> tuple[Times, np.ndarray]:
    """What multiplies by the square of surprises, and each row's positive part."""
    n, kind = len(pairs.items), pairs.chance.kind
    cushion = CUSHION * pairs.chance.usual_weight
    table = np.log1p(pairs.chance.table.mean / cushion)
    seen = ((i, j, np.log1p(bonds / cushion)) for i, j, bonds in pairs.bonded() if len(i))
    if n > MOST_DENSE:
        return _unwritten(seen, table.astype(np.float32), kind)
    square = (-table)[kind][:, kind]
    for i, j, values in seen:
        square[i, j] = square[j, i] = square[i, j] + values
    np.fill_diagonal(square, 0)
    np.fill_diagonal(square, square.max(axis=1))  # An item's own cell is its largest.
    if n <= MOST_EXACT:
        return square.dot, np.maximum(square, 0)
    rough = square.astype(np.float32)  # Twice as quick, and finer than what follows.
    return rough.dot, (np.maximum(rough, 0) @ _directions(n, 64)).astype(float)


def _unwritten(seen: Iterable[Pairs], table: np.ndarray, kind: np.ndarray) -> tuple[Times, Any]:
    """The same for a large square: ln(1 + W/a) is sparse, and a small table has ln(1 + E/a)."""
    from basketlib.catalogue import _products  # Numba is slow to import.

    n, directions = len(kind), _directions(len(kind), 64)
    bands, largest, positive = [], np.zeros(n, np.float32), np.zeros_like(directions)
    for i, j, values in seen:
        bands.append(band := _products.band_of(i, j, values.astype(np.float32)))
        above = np.maximum(band.values - table[kind[i], kind[j]], 0)
        np.maximum.at(largest, i, above)
        np.maximum.at(largest, j, above)
        _products.add_product(band._replace(values=above), directions, positive)
    own = (largest + table[kind, kind])[:, None]
    kinds = adder(kind, np.float32(1))

    def times(columns: np.ndarray) -> np.ndarray:
        return _products.times(bands, columns) + own * columns - (table @ (kinds @ columns))[kind]

    return times, (positive + largest[:, None] * directions).astype(float)


def _directions(n: int, length: int) -> np.ndarray:
    """Multiplying rows by these keeps their cosines, to about one over the root of `length`."""
    return np.random.default_rng(0).standard_normal((n, length), np.float32)


def _patterns(times: Times, n: int, k: int) -> np.ndarray:
    """Each item's place in the k leading eigenvectors, as a row of length 1 or of zeros."""
    from scipy.linalg import eigh

    if n <= MOST_EXACT:
        strengths, patterns = eigh(times(np.eye(n)), subset_by_index=(n - k - 1, n - 1))
    else:
        strengths, patterns = lanczos.leading(times, _directions(n, lanczos.BLOCK), k + 1)
    # Weights fade to nothing at the last pattern, so that the cut-off is no cliff. The fourth
    # root stops the few broadest patterns from drowning the many narrow ones.
    above = strengths - max(strengths.min(), 0)
    patterns = patterns * np.where(above > 1e-3 * abs(strengths).max(), above, 0) ** 0.25
    return _unit(patterns.astype(float))


def _spellings(items: pd.Index) -> np.ndarray:
    """Each name's runs of four letters, weighted by how rare they are (TF-IDF)."""
    from scipy.sparse import csr_array

    runs: dict[str, int] = {}
    rows, columns = [], []
    for row, name in enumerate(items.tolist()):
        for word in re.findall(f"{LETTER}+", str(name).casefold()):
            for start in range(max(1, len(word) - 1)):
                rows.append(row)
                columns.append(runs.setdefault(f" {word} "[start : start + 4], len(runs)))
    counts = csr_array((np.ones(len(rows)), (rows, columns)), (len(items), len(runs)))
    names = np.bincount(counts.indices, minlength=len(runs))
    counts.data *= 1 + np.log((1 + len(items)) / (1 + names[counts.indices]))
    is_small = len(items) <= MOST_EXACT
    return _unit(counts.toarray() if is_small else counts @ _directions(len(runs), 128))
