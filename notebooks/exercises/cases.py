"""What a student's function is tried on: the library's own objects, with telling values in them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import basketlib as bl
from exercises.marking import Case


def _lettered(text: str) -> bl.Baskets:
    return bl.Baskets.from_lists(map(list, text.split()))


def closed_sets() -> Iterator[Case]:
    counts = {"abc": 3, "ab": 5, "c": 9, "bcd": 2, "b": 8, "bc": 6}
    closed = {frozenset(letters): count for letters, count in counts.items()}
    listed = ", ".join(f"{letters}: {count}" for letters, count in counts.items())
    for letters, right in {"a": 5, "ac": 3, "bc": 6, "d": 2, "b": 8, "c": 9}.items():
        yield Case(f"{letters}, with closed sets {listed}", (closed, frozenset(letters)), right)


def neighbours() -> Iterator[Case]:
    distances = bl.item_distances(_lettered("ab ab abc cd cd d de e"), metric="jaccard")
    for item, right in {"c": "d", "e": "d", "d": "c", "a": "b", "b": "a"}.items():
        row = ", ".join(f"{far:.2f} from {other}" for other, far in distances[item].items())
        yield Case(f"{item}, which is {row}", (distances, item), right)


def cuts() -> Iterator[Case]:
    heights = bl.build_tree(_lettered("ab ab ab a cd c ef e"), metric="jaccard").heights
    for level, right in {0.3: 5, 0.7: 3, 0.1: 6, 0.5: 3, 1.0: 1}.items():
        yield Case(f"heights {heights.tolist()} and level {level}", (heights, level), right)


def clusterings() -> Iterator[Case]:
    items = pd.Index(list("abcdefgh"), name="item")
    for numbers, right in [
        ([2, 1, 2, 2, 3, 2, 2, 3], 5 / 8),
        ([3, 1, 1, 2, 1], 3 / 5),
        ([1, 2, 3, 4, 4], 2 / 5),
        ([1, 1, 1], 1),
    ]:
        clusters = pd.Series(numbers, items[: len(numbers)], name="cluster")
        yield Case(f"clusters {numbers}", (clusters,), right)


def _sweep(purities: dict[int, list[float]]) -> pd.DataFrame:
    """A sweep over noise, four trials at each level, with these purities in place of its own."""
    results = bl.sweep(noise=list(purities), n_baskets=50, trials=4, progress=False)
    return results.assign(purity=np.concatenate(list(purities.values())))


def breaking_points() -> Iterator[Case]:
    tables: list[tuple[dict[int, list[float]], int]] = [
        ({2: [1, 1, 1, 0.7], 4: [1, 1, 0.95, 0.45], 6: [0.5, 0.5, 0.4, 0.6]}, 4),
        ({0: [1, 1, 1, 1], 3: [0.9, 0.9, 0.9, 0.9], 5: [0.9, 0.9, 0.9, 0.85]}, 5),
        ({8: [0.8, 0.8, 0.8, 0.8], 1: [0.7, 0.7, 0.7, 0.7], 2: [1, 1, 1, 1]}, 1),
    ]
    for purities, right in tables:
        yield Case(f"these purities at each noise, {purities}", (_sweep(purities),), right)


def perfect_trials() -> Iterator[Case]:
    for purities, right in [
        ({1: [1, 0.998, 0.5, 0.9]}, 1 / 4),
        ({1: [1, 1, 1, 0.95], 2: [1, 1, 0.5, 0.5]}, 5 / 8),
        ({1: [0.9, 0.9, 0.8, 0.7]}, 0),
    ]:
        results = _sweep(purities)
        yield Case(f"purities {results['purity'].tolist()}", (results,), right)


def _settled_tree(scores: list[float]) -> bl.Tree:
    """A tree whose clusters have these stabilities, whatever the seed and the number of trials."""
    tree = bl.build_tree(bl.simulate(300)[0], metric="jaccard")

    def stability(k: int | None = None, trials: int = 20, seed: Any = 0) -> pd.Series:
        clusters = tree.names(k).index
        return pd.Series(np.resize(scores, len(clusters)), clusters, name="stability")

    tree.stability = stability  # type: ignore[method-assign]
    return tree


def stabilities() -> Iterator[Case]:
    for scores in [[0.6, 0.98, 0.3], [0.74, 0.75, 0.5, 0.8], [0.4, 0.7]]:
        tree, k = _settled_tree(scores), len(scores)
        right = {name for name, score in zip(tree.names(k), scores, strict=True) if score >= 0.75}
        yield Case(f"{k} clusters with stabilities {scores}", (tree, k), right)


def suggestions() -> Iterator[Case]:
    for hidden, suggested, right in [
        (["tea", "jam"], [["tea", "oats"], ["tea", "oats"]], 1 / 2),
        (["jam"], [["tea", "oats", "jam"]], 1),
        (["tea", "jam", "tea", "oats"], [["tea"], ["oats"], ["jam", "tea"], ["oats"]], 3 / 4),
        (["tea", "jam"], [["jam"], ["tea"]], 0),
    ]:
        yield Case(f"hidden {hidden} and suggested {suggested}", (hidden, suggested), right)


def _history(labels: list, p_values: list[float]) -> pd.DataFrame:
    """A tracker's history with these p-values. Jam moves whenever one of them is an alarm."""
    shops = bl.simulate(300)[0], bl.simulate(300, moves={"jam": "Household"})[0]
    alarms, tracker = np.array(p_values) <= 0.01, bl.Tracker(alpha=0.01)
    tracker.add(shops[0])
    for label, n_moves in zip(labels, alarms.cumsum(), strict=True):
        tracker.add(shops[n_moves % 2], label)
    return tracker.history().assign(p_value=p_values, alarm=alarms)


def histories() -> Iterator[Case]:
    history = _history([2, 3, 4, 5], [0.03, 0.01, 0.6, 0.005])
    yield Case("weeks 2 to 5, with alarms in 3 and 5", (history,), 3)
    mondays = list(pd.date_range("2017-01-02", periods=3, freq="7D"))
    history = _history(mondays, [0.005, 0.4, 0.005])
    yield Case("three dated weeks, with alarms in the first and last", (history,), mondays[0])


def common_words() -> Iterator[Case]:
    texts = ["the cat sat", "the dog sat", "the cat sat", "the end"]
    for share, right in {0.6: ["sat", "the"], 0.5: ["sat", "the"], 0.8: ["the"], 1: []}.items():
        baskets = bl.Baskets.from_lists(text.split() for text in texts)
        yield Case(f"the baskets {texts} and a share of {share}", (baskets, share), right)


def part_counts() -> Iterator[Case]:
    for boths, lefts, right in [
        ([1, 9], [2, 48], 0.2),
        ([4, 1, 5], [5, 10, 10], 0.4),
        ([0, 3, 0], [0, 4, 2], 0.5),
    ]:
        counts = np.array(boths), np.array(lefts)
        yield Case(f"both sides in {boths} baskets, of {lefts}", counts, right)


def households() -> Iterator[Case]:
    for a, b, right in [
        ([5, 6, 0], [4, 0, 6], 0.5),
        ([1, 2, 3, 4, 0], [0, 1, 1, 5, 0], 0.25),
        ([2, 0, 0], [0, 3, 1], 1),
    ]:
        homes = pd.DataFrame({"trips": 10, "a": a, "b": b})
        yield Case(f"households with a = {a} and b = {b}", (homes,), right)
