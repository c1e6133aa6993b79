"""Slow and plainly right: what the miners are tested against."""

from collections import Counter
from itertools import combinations


def subsets(items, sizes=None):
    sizes = range(len(items) + 1) if sizes is None else sizes
    return [subset for size in sizes for subset in combinations(items, size)]


def all_counts(lists):
    return Counter(subset for basket in lists for subset in subsets(sorted(basket)))


def itemsets(lists, min_count, kind="all"):
    counts = {s: n for s, n in all_counts(lists).items() if s and n >= min_count}
    if kind == "all":
        return counts
    return {
        s: n
        for s, n in counts.items()
        if not any(set(s) < set(t) and (kind == "maximal" or m == n) for t, m in counts.items())
    }


def as_dict(result):
    if "itemsets" in result.columns:
        found = dict(zip(result["itemsets"], result["count"].tolist(), strict=True))
    else:
        sides = zip(result["antecedents"], result["consequents"], strict=True)
        found = dict(zip(sides, result["count"].tolist(), strict=True))
    assert len(found) == len(result)
    return found
