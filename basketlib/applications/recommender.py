"""What else might this basket want?"""

import warnings
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from basketlib._base.checks import check_choice, check_number, seeded
from basketlib._base.errors import BasketError, unknown
from basketlib._base.labels import Items, flat_list
from basketlib._base.progress import progress_bar, spans
from basketlib.baskets import Baskets, check_baskets
from basketlib.catalogue.branches import joins
from basketlib.catalogue.pairs import GIANT, Countable, pair_counts
from basketlib.mining.results import smallest
from basketlib.tree import Tree, build_tree

METHODS = ["ridge", "rule", "tree", "popularity"]
CORE = 2500  # The best sellers, among which the ridge model is exact.
MIN_COUNT = 5  # The baskets that a rule needs.


class Recommender:
    """Each item in a basket gives every other item a weight, and the highest are suggested.

    "ridge"       The weights are added. They come from a regression of each item on all the
                  others, so two items that tell the same story are not counted twice.
    "rule"        The highest confidence of any rule from one of the basket's items.
    "tree"        Closeness in the tree to any of the basket's items.
    "popularity"  The best sellers, whatever the basket holds.
    """

    def __init__(self, baskets: Countable, method: str = "ridge") -> None:
        check_choice("method", method, METHODS)
        self._pairs, self.method = pair_counts(baskets, "Recommender"), method
        self.items, self.counts = self._pairs.items, self._pairs.counts
        if not self.counts.any():
            raise BasketError("These baskets hold no purchases to learn from.")
        self._both = self._pairs.both
        self._support = self.counts / len(self._pairs)

    def __repr__(self) -> str:
        return f"Recommender for {len(self.items):,} items, by {self.method}"

    def suggest(self, basket: Items, n: int = 10) -> pd.Series:
        """The scores of the n best items to add. An unknown item is ignored, with a warning."""
        _, _, scores, best = self._ranked(basket, n)
        return pd.Series(scores[best], self.items[best], name="score")

    def explain(self, basket: Items, n: int = 10) -> pd.DataFrame:
        """Those suggestions, each with the item that did most for it and the rule between them."""
        codes, weights, scores, best = self._ranked(basket, n)
        because: list[Any] = []
        reasons = []
        for code in best:
            usual = self._support[code]
            source = codes[weights[:, code].argmax()] if len(codes) else None
            given = 0.0
            if source is not None and weights[:, code].max() > 0:
                given = self._both.rows([source])[0, code] / max(self.counts[source], 1)
            if given > usual:
                share, than = _percent(given), _percent(usual)
                reason = (
                    f"It is in {share} of baskets with {self.items[source]}, and {than} of all."
                )
            elif source is not None and self.method == "tree":
                reason = f"It keeps the same company as {self.items[source]}."
            else:
                source, reason = None, f"It is popular: it is in {_percent(usual)} of all baskets."
            because.append(None if source is None else self.items[source])
            reasons.append(reason)
        table = {"score": scores[best], "because": because, "reason": reasons}
        return pd.DataFrame(table, self.items[best])

    def hit_rate(self, baskets: Baskets, n: int = 10, seed: int | None = 0) -> float:
        """Hide one item from each basket of two or more. How often is it among n suggestions?

        Giant baskets are no shopping trips, and are not tested.
        """
        check_baskets(baskets, "hit_rate")
        check_number("n", n, 1, whole=True)
        tests = baskets[(baskets.sizes > 1) & (baskets.sizes <= GIANT)]
        if not len(tests):
            raise BasketError("None of these baskets has from 2 to 1,000 items.")
        codes = self.items.get_indexer(tests.items)[tests.codes]
        hidden = tests.starts[:-1] + seeded(seed).integers(tests.sizes)
        is_shown = codes >= 0
        is_shown[hidden] = False
        # A small catalogue's weights are worked out all at once, and a large one's in batches.
        is_small, hits = len(self.items) <= CORE, 0
        batches = spans(tests.sizes, len(codes) if is_small else 10_000_000 // len(self.items))
        for first, last in progress_bar("testing", len(batches), batches):
            lines = slice(tests.starts[first], tests.starts[last])
            needed = np.unique(codes[lines][is_shown[lines]])
            weights = self._weights(needed)
            for b in range(first, last):
                lines = slice(tests.starts[b], tests.starts[b + 1])
                shown = codes[lines][is_shown[lines]]
                scores = self._scores(shown, weights[np.searchsorted(needed, shown)])
                hits += codes[hidden[b]] in self._best(scores, n)
        return hits / len(tests)

    def _ranked(self, basket: Items, n: int) -> tuple[np.ndarray, ...]:
        check_number("n", n, 1, whole=True)
        given = flat_list(basket)
        codes = self.items.get_indexer(pd.Index(given, dtype=object, tupleize_cols=False))
        if (codes < 0).any():
            error = unknown("item", given[codes.argmin()], self.items)
            warnings.warn(f"Ignoring {(codes < 0).sum()} unknown item(s). {error}", stacklevel=3)
        codes = np.unique(codes[codes >= 0])
        weights = self._weights(codes)
        scores = self._scores(codes, weights)
        return codes, weights, scores, self._best(scores, n)

    def _scores(self, codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        if self.method == "ridge":
            scores = weights.sum(axis=0) + 0.3 * self._support
        else:  # Popularity only breaks ties.
            scores = weights.max(axis=0, initial=0) + 1e-6 * self._support
            scores = scores if weights.any() else self._support.copy()
        scores[codes] = -np.inf
        return scores

    def _best(self, scores: np.ndarray, n: int) -> np.ndarray:
        best = smallest(-scores, n)
        return best[scores[best] > -np.inf]

    def _weights(self, codes: np.ndarray) -> np.ndarray:
        """A row for each of these items, and a column for every item."""
        weights = np.zeros((len(codes), len(self.items)))
        if self.method == "ridge" and len(codes):
            return self._ridge(codes)
        if self.method == "rule":
            both = self._both.rows(codes).toarray()
            weights = both * (both >= MIN_COUNT) / np.maximum(self.counts[codes, None], 1)
        if self.method == "tree":
            join, everything = joins(self._tree), np.arange(len(self.items))
            for row, code in zip(weights, codes, strict=True):
                others = everything != code
                row[others] = 1 - self._tree.heights[join(code, everything[others])]
        return weights

    @cached_property
    def _tree(self) -> Tree:
        return build_tree(self._pairs)

    @cached_property
    def _model(self) -> tuple[np.ndarray, np.ndarray, float]:
        from scipy.linalg import inv

        core = np.sort(smallest(-self.counts, CORE))
        square = self._pairs.over(self.items[core]).square().astype(float)
        ridge = self.counts[core].mean() / 2
        square[np.diag_indices(len(core))] += ridge
        return core, inv(square, overwrite_a=True), ridge

    def _ridge(self, codes: np.ndarray) -> np.ndarray:
        """One inverse of the pair counts gives all the regressions at once (Steck, 2019).

        An item outside the core is regressed on the core in the same way. As a predictor, it
        stands alone, less what the core already says of it.
        """
        core, inverse, ridge = self._model
        if len(core) == len(self.items):
            return -inverse[codes] / inverse.diagonal()
        is_core = np.isin(codes, core)
        alone, rare = np.zeros((len(codes), len(self.items))), codes[~is_core]
        alone[~is_core] = self._both.rows(rare).toarray() / (self.counts[rare, None] + ridge)
        given = -alone[:, core]
        given[is_core, np.searchsorted(core, codes[is_core])] = 1
        solved = given @ inverse
        weights = alone + (self._core_rows.T @ solved.T).T
        weights[:, core] = -solved / inverse.diagonal()
        return weights

    @cached_property
    def _core_rows(self) -> Any:
        """The core's counts with every item: written out, unless that takes over 100 MB."""
        from scipy.sparse.linalg import aslinearoperator

        left, right = self._both.left[self._model[0]].astype(float), self._both.right.astype(float)
        if left.shape[0] * right.shape[1] <= 12_000_000:
            return (left @ right).toarray()
        return aslinearoperator(left) @ aslinearoperator(right)


def _percent(share: float) -> str:
    return f"{100 * share:.2g}%" if share < 0.995 else "100%"
