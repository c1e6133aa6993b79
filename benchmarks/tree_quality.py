"""How well each method finds a real shop's filing, cut at the true number of groups."""

import random
import warnings
from collections.abc import Iterator

import igraph
import numpy as np
import pandas as pd
from gensim.models import Word2Vec
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from timing import header, row

import basketlib as bl

Task = tuple[str, bl.Baskets, pd.Series]


def tasks() -> Iterator[tuple[str, list[Task]]]:
    types, type_filing = bl.datasets.complete_journey("product_type")
    products, filing = bl.datasets.complete_journey("product")
    categories, departments = bl.datasets.complete_journey("category")

    def ranks(baskets: bl.Baskets, first: int, last: int) -> bl.Baskets:
        return baskets.only(baskets.item_counts().index[first:last])

    yield "Tuned on", [
        ("500 types by category", types.commonest(500), type_filing["category"]),
        ("2,000 products by category", products.commonest(2000), filing["category"]),
        ("500 types by department", types.commonest(500), type_filing["department"]),
    ]  # fmt: skip
    december, week = types[-len(types) // 12 :], types[-3000:]
    yield "Never tuned on", [
        ("types 801 to 1,300 by category", ranks(types, 800, 1300), type_filing["category"]),
        ("products 2,001 to 4,000 by category", ranks(products, 2000, 4000), filing["category"]),
        ("1,000 products by type", products.commonest(1000), filing["product_type"]),
        ("200 categories by department", categories.commonest(200), departments["department"]),
        ("300 types by category, last month", december.commonest(300), type_filing["category"]),
        ("100 types by category, 3,000 baskets", week.commonest(100), type_filing["category"]),
    ]  # fmt: skip


def network(baskets: bl.Baskets, votes: np.ndarray) -> igraph.Graph:
    ticks = baskets.matrix.astype(float)
    weights = (ticks.T @ (ticks * votes[:, None])).toarray()
    return igraph.Graph.Weighted_Adjacency(np.triu(weights, 1), "upper")


def communities(graph: igraph.Graph, resolution: float) -> np.ndarray:
    random.seed(0)
    found = graph.community_leiden("modularity", "weight", resolution, n_iterations=5)
    return np.array(found.membership)


def leiden_at_k(baskets: bl.Baskets, k: int) -> Iterator[np.ndarray]:
    """On ties, with the resolution bisected until there are about k communities."""
    graph, low, high = network(baskets, 1 / np.maximum(baskets.sizes - 1, 1)), 0.25, 64.0
    tries = []
    for _ in range(10):
        tries.append(communities(graph, middle := (low * high) ** 0.5))
        low, high = (middle, high) if tries[-1].max() + 1 < k else (low, middle)
    yield min(tries, key=lambda found: abs(found.max() + 1 - k))


def leiden_at_best(baskets: bl.Baskets, _k: int) -> Iterator[np.ndarray]:
    """On plain counts and on ties, at six resolutions, with any number of communities."""
    for votes in (np.ones(len(baskets)), 1 / np.maximum(baskets.sizes - 1, 1)):
        graph = network(baskets, votes)
        for resolution in (1, 1.5, 2, 3, 4, 8):
            yield communities(graph, resolution)


def item2vec(baskets: bl.Baskets, k: int) -> Iterator[np.ndarray]:
    """Skip-gram with the whole basket as the window, then three linkages."""
    sentences = [basket for basket in baskets.to_lists() if len(basket) > 1]
    model = Word2Vec(sentences, vector_size=64, window=200, min_count=1, sg=1, workers=1)
    known = np.array([item in model.wv for item in baskets.items])
    vectors = np.full((len(known), 64), 1 / 8)
    vectors[known] = [model.wv.get_vector(item, norm=True) for item in baskets.items[known]]
    for method, metric in [("average", "cosine"), ("complete", "cosine"), ("ward", "euclidean")]:
        yield fcluster(linkage(vectors, method, metric), k, "maxclust")


METHODS = {
    "The paper's": lambda baskets, k: [bl.build_tree(baskets, "jaccard").cluster_numbers(k)],
    "Leiden": leiden_at_k,
    "Leiden, best of 12": leiden_at_best,
    "item2vec, best of 3": item2vec,
    "basketlib": lambda baskets, k: [bl.build_tree(baskets).cluster_numbers(k)],
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for title, cases in tasks():
        header(title, "Largest true group", *METHODS)
        rands = []
        for name, baskets, filed in cases:
            truth, cells = filed[baskets.items].factorize()[0], []
            for method in METHODS.values():
                tries = method(baskets, truth.max() + 1)
                best = max(tries, key=lambda clusters: adjusted_rand_score(truth, clusters))
                rands.append(adjusted_rand_score(truth, best))
                mutual, largest = adjusted_mutual_info_score(truth, best), np.bincount(best).max()
                cells.append(f"{rands[-1]:.3f}, {mutual:.2f}, {largest / len(best):.0%}")
            row(name, f"{np.bincount(truth).max() / len(truth):.0%}", *cells)
        row(
            "mean Rand", "", *(f"{x:.3f}" for x in np.reshape(rands, (len(cases), -1)).mean(axis=0))
        )
