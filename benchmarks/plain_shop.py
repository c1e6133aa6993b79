"""The peer for the labs: the same experiment in vectorised NumPy and SciPy, without basketlib."""

import numpy as np
from scipy.cluster.hierarchy import cophenet, fcluster, linkage
from scipy.spatial.distance import squareform

SIZES = (4, 4, 4, 4, 3, 3)


def pick(rng: np.random.Generator, wanted: np.ndarray, n: int) -> np.ndarray:
    """A row for each basket, with `wanted` of its n cells set at random."""
    keys = rng.random((len(wanted), n))
    cutoffs = np.sort(keys, axis=1)[np.arange(len(wanted)), np.minimum(wanted, n) - 1]
    return keys <= np.where(wanted > 0, cutoffs, -1)[:, None]


def trial(
    seed: int, n_baskets: int = 4000, noise: float = 0.5, sizes: tuple[int, ...] = SIZES
) -> dict:
    rng = np.random.default_rng(seed)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    themes = pick(rng, rng.integers(1, 3, n_baskets), len(sizes))
    table = themes[:, truth] & (rng.random((n_baskets, len(truth))) < 0.55)
    table |= pick(rng, rng.poisson(noise, n_baskets), len(truth))
    ticks = table.astype(np.float32)
    both = (ticks.T @ ticks).astype(float)
    either = both.diagonal()[:, None] + both.diagonal() - both
    distances = squareform(1 - both / np.maximum(either, 1), checks=False)
    merges = linkage(distances, "average")
    clusters = fcluster(merges, len(sizes), "maxclust")
    cross = np.zeros((clusters.max() + 1, len(sizes)), int)
    np.add.at(cross, (clusters, truth), 1)
    return {
        "distances": distances,
        "merges": merges,
        "truth": truth,
        "purity": cross.max(axis=1).sum() / len(truth),
        "cophenetic_correlation": cophenet(merges, distances)[0],
    }
