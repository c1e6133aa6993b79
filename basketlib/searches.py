"""Apriori and FP-Growth, written to be read and replayed. `frequent_itemsets` is the fast way."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

from basketlib._base.checks import check_number, check_result
from basketlib.baskets import Baskets, check_baskets

Itemset = tuple[Any, ...]


class Level(NamedTuple):
    """What Apriori did with the itemsets of one length."""

    counted: dict[Itemset, int]
    frequent: list[Itemset]
    pruned: dict[Itemset, Itemset]  # Each candidate never counted, and the subset to blame.


def apriori_steps(baskets: Baskets, min_count: int) -> Iterator[Level]:
    """Count single items, then pairs, and so on, but only those whose subsets are all frequent.

    >>> baskets = Baskets.from_lists([["a", "b"], ["a", "b", "c"], ["a"]])
    >>> [level.frequent for level in apriori_steps(baskets, min_count=2)]
    [[('a',), ('b',)], [('a', 'b')]]
    """
    check_baskets(baskets, "apriori_steps")
    check_number("min_count", min_count, 1, whole=True)
    log = [set(basket) for basket in baskets]
    candidates: list[Itemset] = [(item,) for item in baskets.items]
    known: set[Itemset] = {()}
    while candidates:
        counted, pruned = {}, {}
        for candidate in candidates:
            rare = [s for s in combinations(candidate, len(candidate) - 1) if s not in known]
            if rare:
                pruned[candidate] = rare[0]
            else:
                counted[candidate] = sum(basket.issuperset(candidate) for basket in log)
        frequent = [itemset for itemset, count in counted.items() if count >= min_count]
        yield Level(counted, frequent, pruned)
        known = set(frequent)
        candidates = [a + b[-1:] for a, b in combinations(frequent, 2) if a[:-1] == b[:-1]]


@dataclass
class Node:
    """A node of an FP-tree: how many baskets begin with the items on the path down to it."""

    count: int = 0
    children: dict[Any, "Node"] = field(default_factory=dict)

    def add(self, path: Itemset, count: int) -> None:
        self.count += count
        if path:
            self.children.setdefault(path[0], Node()).add(path[1:], count)

    def paths(self, above: Itemset = ()) -> Iterator[tuple[Itemset, int]]:
        """The path to each node below this one, with that node's count."""
        for item, child in self.children.items():
            yield (*above, item), child.count
            yield from child.paths((*above, item))


def fp_tree_steps(baskets: Baskets, min_count: int) -> Iterator[tuple[Itemset, Node]]:
    """Add each basket's frequent items, commonest first. Yield that path and the growing tree.

    >>> *_, (_, tree) = fp_tree_steps(Baskets.from_lists([["b", "a"], ["b"]]), min_count=1)
    >>> dict(tree.paths())
    {('b',): 2, ('b', 'a'): 1}
    """
    check_baskets(baskets, "fp_tree_steps")
    check_number("min_count", min_count, 1, whole=True)
    order = [item for item, count in baskets.item_counts().items() if count >= min_count]
    tree = Node()
    for basket in baskets:
        path = tuple(item for item in order if item in basket)
        tree.add(path, 1)
        yield path, tree


class Found(NamedTuple):
    itemset: Itemset  # The newest item comes first.
    baskets: int
    source: Node  # The tree in which it was found.
    conditional: Node  # The tree of what else its baskets hold, which is mined next.


def fp_growth_steps(tree: Node, min_count: int, suffix: Itemset = ()) -> Iterator[Found]:
    """For each frequent item, make a smaller tree of the paths above it, and mine that in turn.

    >>> *_, (_, tree) = fp_tree_steps(Baskets.from_lists([["b", "a"], ["b"]]), min_count=1)
    >>> {found.itemset: found.baskets for found in fp_growth_steps(tree, min_count=1)}
    {('a',): 1, ('b', 'a'): 1, ('b',): 2}
    """
    check_result("fp_tree_steps (the tree of its last step)", tree, Node)
    check_number("min_count", min_count, 1, whole=True)
    paths = list(tree.paths())
    for item, count in _frequent([(path[-1:], n) for path, n in paths], min_count).items():
        above = [(path[:-1], n) for path, n in paths if path[-1] == item]
        kept, conditional = _frequent(above, min_count), Node()
        for path, n in above:
            conditional.add(tuple(other for other in path if other in kept), n)
        yield Found((item, *suffix), count, tree, conditional)
        yield from fp_growth_steps(conditional, min_count, (item, *suffix))


def _frequent(paths: list[tuple[Itemset, int]], min_count: int) -> dict[Any, int]:
    """The items that are frequent on these paths, with their counts, rarest first."""
    counts: Counter = Counter()
    for path, n in paths:
        counts.update(dict.fromkeys(path, n))
    return {item: n for item, n in reversed(counts.most_common()) if n >= min_count}
