"""Average linkage of vectors with no square of distances. The loops are compiled by Numba.

The mean cosine between two clusters is the product of their mean vectors. Each cluster keeps a
shortlist of its nearest, and a *bound* on its cosine with any cluster that is not listed. Merging
only takes averages, so the bound stays true. While a cluster's best listed cosine is above its
bound, it knows its nearest. Only when that fails must it search all the others again.
"""

import heapq
from typing import NamedTuple

import numpy as np

from basketlib._base.compiling import helper, kernel
from basketlib._base.progress import progress_bar

LISTED = 16
BATCH = 256  # Searches cost little more in a batch of this size than one at a time.
TILE, RUN = 1024, 64
BLUR = 1e-6  # Searches are in single precision, so a bound may be too high by this much.


class Clusters(NamedTuple):
    """A cluster goes by the number of one of its items, and has that row in each array."""

    means: np.ndarray
    rough: np.ndarray  # The same in single precision.
    sizes: np.ndarray  # 0 once it has been absorbed,
    owner: np.ndarray  # and then this leads to the cluster that has it now.
    listed: np.ndarray
    cosines: np.ndarray  # Of those listed, when it last looked. The best is first.
    bounds: np.ndarray


def merges_of(vectors: np.ndarray) -> np.ndarray:
    """Rows of (cluster, the cluster that it absorbs, their mean cosine). This spoils `vectors`."""
    n, rough = len(vectors), vectors.astype(np.float32)
    lists = np.zeros((n, LISTED), np.int64), np.zeros((n, LISTED))
    clusters = Clusters(vectors, rough, np.ones(n), np.arange(n), *lists, np.zeros(n))
    merges, alive, asking = np.empty((n - 1, 3)), np.arange(n), n
    with progress_bar("merging", n - 1) as bar:
        while len(alive) > 1:
            _search(clusters, alive, asking)
            _merge(clusters, alive, merges)
            bar.update(len(alive) - np.count_nonzero(clusters.sizes))
            alive = np.flatnonzero(clusters.sizes)
            asking = min(BATCH, len(alive))  # The highest bounds will be the next to fail.
            alive = alive[np.argpartition(-clusters.bounds[alive], asking - 1)]
    return merges


def _search(clusters: Clusters, alive: np.ndarray, asking: int) -> None:
    """Make new lists for the first so many of those alive, from their cosines with all."""
    means, who = clusters.rough.take(alive, axis=0), alive[:asking]
    clusters.listed[who], clusters.cosines[who] = who[:, None], -2
    floors = np.full(len(alive), 2, np.float32)  # What it takes to get on each one's list.
    floors[:asking] = -2
    for top in progress_bar("searching", asking // TILE + 1, range(0, asking, TILE)):
        rows = means[top : min(top + TILE, asking)]
        for left in range(top, len(alive), TILE):
            _scan(clusters, alive, floors, rows @ means[left : left + TILE].T, top, left)
    clusters.bounds[who] = floors[:asking]


@kernel
def _scan(
    clusters: Clusters, alive: np.ndarray, floors: np.ndarray, tile: np.ndarray, top: int, left: int
) -> None:
    """Offer each pair above the diagonal, in one tile of the square of cosines, to both lists."""
    right = left + tile.shape[1]
    for i in range(top, top + len(tile)):
        for first in range(max(i + 1, left), right, RUN):
            cosines = tile[i - top, first - left : first - left + RUN]
            if _any_above(cosines, floors[i], floors[first:]):
                for j, cosine in enumerate(cosines, first):
                    if cosine > floors[i]:
                        floors[i] = _offer(clusters, alive[i], alive[j], cosine)
                    if cosine > floors[j]:
                        floors[j] = _offer(clusters, alive[j], alive[i], cosine)


@helper
def _any_above(cosines: np.ndarray, floor: float, theirs: np.ndarray) -> bool:
    """Few runs have anything to offer. With no branch, this loop takes many numbers at once."""
    found = False
    for at in range(len(cosines)):
        found |= cosines[at] > min(floor, theirs[at])
    return found


@helper
def _offer(clusters: Clusters, a: int, other: int, cosine: float) -> float:
    """Put the other in its place on a's list, if it has one. Returns the last cosine listed."""
    listed, cosines, at = clusters.listed[a], clusters.cosines[a], LISTED - 1
    if cosine > cosines[at]:
        while at and cosine > cosines[at - 1]:
            listed[at], cosines[at] = listed[at - 1], cosines[at - 1]
            at -= 1
        listed[at], cosines[at] = other, cosine
    return cosines[-1]


@kernel
def _look(clusters: Clusters, a: int, b: int, others: np.ndarray) -> None:
    """Bring a's list up to date, from its own and b's. `others` is room to work in."""
    means, _, _, owner, listed, cosines, bounds = clusters
    for at in range(LISTED):
        others[at], others[LISTED + at] = listed[a, at], listed[b, at]
        listed[a, at], cosines[a, at] = a, -2
    for at in range(LISTED if a == b else 2 * LISTED):
        other = others[at]
        while owner[other] != other:
            owner[other] = owner[owner[other]]
            other = owner[other]
        others[at] = other
        if other != a and other not in others[:at]:
            bounds[a] = max(bounds[a], _offer(clusters, a, other, np.dot(means[a], means[other])))


@kernel
def _merge(clusters: Clusters, alive: np.ndarray, merges: np.ndarray) -> None:
    """Merge the closest pair of all, again and again, until a bound might hide a closer one."""
    means, rough, sizes, owner, listed, cosines, bounds = clusters
    made, others = len(sizes) - len(alive), np.empty(2 * LISTED, np.int64)
    # Clusters queue by the best cosine that they can hope for. The heap gives the lowest first.
    queue = [(-max(cosines[a, 0], bounds[a]) - BLUR, a) for a in alive]
    heapq.heapify(queue)
    while made < len(merges):
        _, a = heapq.heappop(queue)
        if not sizes[a]:
            continue
        _look(clusters, a, a, others)
        if max(cosines[a, 0], bounds[a] - BLUR) >= -queue[0][0]:
            if cosines[a, 0] < bounds[a] - BLUR:
                return
            b = listed[a, 0]
            merges[made, 0], merges[made, 1], merges[made, 2] = a, b, cosines[a, 0]
            made, share = made + 1, sizes[b] / (sizes[a] + sizes[b])
            for axis in range(means.shape[1]):
                means[a, axis] += share * (means[b, axis] - means[a, axis])
                rough[a, axis] = means[a, axis]
            bounds[a] += share * (bounds[b] - bounds[a])
            sizes[a], sizes[b], owner[b] = sizes[a] + sizes[b], 0, a
            _look(clusters, a, b, others)
        heapq.heappush(queue, (-max(cosines[a, 0], bounds[a] - BLUR), a))
