"""A tree and its cophenetic correlation, beside a sparse product, fastcluster and SciPy."""

from functools import partial

import fastcluster
import numpy as np
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import squareform
from timing import extra_memory, header, race, row

import basketlib as bl


def peer(baskets: bl.Baskets) -> float:
    ticks = baskets.matrix.astype(np.int32)
    both = (ticks.T.tocsr() @ ticks).tocsr()
    counts, rows = both.diagonal(), np.repeat(np.arange(both.shape[0]), np.diff(both.indptr))
    both.data = both.data / (counts[rows] + counts[both.indices] - both.data)
    distances = 1 - squareform(both.toarray(), checks=False)
    return cophenet(fastcluster.linkage(distances, "average"), distances)[0]


def ours(baskets: bl.Baskets, metric: str = "jaccard") -> float:
    return bl.build_tree(baskets[:], metric).cophenetic_correlation  # The copy has no caches.


def whole_catalogue(metric: str) -> float:
    return bl.build_tree(bl.datasets.complete_journey("product")[0], metric).cophenetic_correlation


if __name__ == "__main__":
    products = bl.datasets.complete_journey("product")[0]
    types = bl.datasets.complete_journey("product_type")[0]
    cases = {f"{n:,} products": products.commonest(n) for n in (500, 2000, 5000, 10_000)}
    cases["2,231 product types"] = types
    cases["6,000 simulated"] = bl.simulate(200_000, n_items=6000, n_categories=400, long_tail=1)[0]
    warm_up = (bl.simulate(50, n_items=2000, n_categories=400)[0],)
    jaccard = ["Jaccard, ms", "Times as fast", "Peer, MB", "Jaccard, MB"]
    header("Items", "Peer, ms", *jaccard, "Default, ms", "Times as long as the peer")
    peers = {}
    for name, baskets in cases.items():
        tools: dict = {"peer": peer, "ours": ours, "default": partial(ours, metric="profile")}
        ms = race({tool: partial(run, baskets) for tool, run in tools.items()}, 3)
        peaks = [extra_memory(run, warm_up, (baskets,))[0] for run in (peer, ours)]
        default = ms["default"], f"{ms['default'] / ms['peer']:.2f}"
        peers[name] = ms["peer"]
        row(name, ms["peer"], ms["ours"], ms["peer"] / ms["ours"], *peaks, *default)

    header(f"All {len(products.items):,} products", "Seconds", "Peer's 10,000", "Process, MB")
    for metric in ("jaccard", "profile"):
        taken = race({"ours": partial(ours, products, metric)}, 3)["ours"]
        peak = extra_memory(whole_catalogue, None, (metric,))[1]
        row(metric, taken / 1000, f"{taken / peers['10,000 products']:.1f} times", peak)
