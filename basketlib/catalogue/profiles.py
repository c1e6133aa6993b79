"""An item's profile: which items it meets more often than chance would have it.

Take each pair's bond W, and E, the bond that chance would give. The pair's surprise is
ln((W + a) / (E + a)), where the cushion `a` pulls thin evidence towards zero. An item's vector has
two parts: its place in the strongest patterns of that square, which are its leading eigenvectors,
and its own positive surprises, which tell apart the groups that are too many or too small for that.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

from basketlib._base.progress import THREADS
from basketlib.catalogue import lanczos
from basketlib.catalogue.pairs import PairCounts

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
        square, own = _surprises(pairs)
        wanted = min(MOST_PATTERNS, max(n // 4, min(32, (n + 1) // 2)), n - 1)
        vectors = _unit(np.hstack([_patterns(square, n, wanted), OWN_SHARE**0.5 * _unit(own)]))
        vectors[pairs.totals == 0] = 0
    if use_names:
        vectors = _unit(np.hstack([vectors, _spellings(pairs.items)]))
    return np.column_stack([vectors, ~vectors.any(axis=1)])


def _unit(rows: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    rows *= np.where(lengths > 1e-9, 1 / np.maximum(lengths, 1e-9), 0)[:, None]
    return rows


def _surprises(pairs: PairCounts) -> tuple[Any, np.ndarray]:
    """The square of surprises, and each row's positive part. An item's own cell is its largest.

    The square is ln(1 + W/a), which is sparse, less ln(1 + E/a), which a small table holds. So a
    large one is not written out, and a function that multiplies by it stands in.
    """
    from scipy.sparse import csr_array

    n, kind = len(pairs.items), pairs.chance.kind
    number: Any = np.float64 if n <= MOST_DENSE else np.float32
    cushion = CUSHION * pairs.chance.usual_weight
    table = np.log1p(pairs.chance.table.mean / cushion).astype(number)
    directions = np.eye(n) if n <= MOST_EXACT else _directions(n, 64).astype(number)
    bands, largest, positive = [], np.zeros(n), np.zeros(directions.shape)
    for i, j, bonds in pairs.bonded():
        if len(i):
            rows, seen = slice(i[0], i[-1] + 1), np.log1p(bonds / cushion).astype(number)
            above = np.maximum(seen - table[kind[i], kind[j]], 0)
            np.maximum.at(largest, i, above.astype(float))
            np.maximum.at(largest, j, above.astype(float))
            shape = rows.stop - rows.start, n
            band, gains = (csr_array((each, (i - i[0], j)), shape) for each in (seen, above))
            bands.append((rows, band, band.T))
            positive[rows] += gains @ directions
            positive += gains.T @ directions[rows]
    positive += largest[:, None] * directions
    own = (largest + table[kind, kind]).astype(number)

    if n <= MOST_DENSE:
        half = np.diag(own / 2)
        for rows, band, _ in bands:
            half[rows] += band.toarray()
        return half + half.T - table[kind][:, kind], positive

    kinds = csr_array((np.ones(n, number), (kind, np.arange(n))))

    def times(columns: np.ndarray) -> np.ndarray:
        def share(first: int) -> np.ndarray:
            product = np.zeros_like(columns)
            for rows, band, mirror in bands[first::THREADS]:
                product[rows] += band @ columns
                product += mirror @ columns[rows]
            return product

        with ThreadPoolExecutor(THREADS) as pool:
            sparse = sum(pool.map(share, range(THREADS)))
        return sparse + own[:, None] * columns - (table @ (kinds @ columns))[kind]

    return times, positive


def _directions(n: int, length: int) -> np.ndarray:
    """Multiplying rows by these keeps their cosines, to about one over the root of `length`."""
    return np.random.default_rng(0).standard_normal((n, length), np.float32)


def _patterns(square: Any, n: int, k: int) -> np.ndarray:
    """Each item's place in the k leading eigenvectors, as a row of length 1 or of zeros."""
    from scipy.linalg import eigh

    start = _directions(n, lanczos.BLOCK)
    if n <= MOST_EXACT:
        strengths, patterns = eigh(square, subset_by_index=(n - k - 1, n - 1), overwrite_a=True)
    elif n <= MOST_DENSE:
        strengths, patterns = lanczos.leading(square.dot, start.astype(float), k + 1)
    else:
        strengths, patterns = lanczos.leading(square, start, k + 1)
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
        for word in re.findall(r"[^\W\d_]+", str(name).casefold()):
            for start in range(max(1, len(word) - 1)):
                rows.append(row)
                columns.append(runs.setdefault(f" {word} "[start : start + 4], len(runs)))
    counts = csr_array((np.ones(len(rows)), (rows, columns)), (len(items), len(runs)))
    names = np.bincount(counts.indices, minlength=len(runs))
    counts.data *= 1 + np.log((1 + len(items)) / (1 + names[counts.indices]))
    is_small = len(items) <= MOST_EXACT
    return _unit(counts.toarray() if is_small else counts @ _directions(len(runs), 128))
