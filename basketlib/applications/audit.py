"""Where a shop's filing and its shoppers disagree."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from basketlib._base.checks import check_result
from basketlib._base.errors import BasketError, Option
from basketlib._base.labels import adder, by_item
from basketlib._base.progress import progress_bar, spans
from basketlib.catalogue.chance import Expected, bonds_to
from basketlib.catalogue.clusters import THIN
from basketlib.catalogue.groups import LEAST_CUSTOMERS, groups_in
from basketlib.catalogue.pairs import BasketPairs, Countable, PairCounts
from basketlib.catalogue.profiles import profiles
from basketlib.catalogue.similarities import checked_pairs
from basketlib.tree import Tree

FLOOR = 0.001  # Shares smaller than this all mean "next to nothing".
CLEARLY = 1.5  # A move needs this many times the lift that the item has with its own category.


def audit_taxonomy(baskets: Countable, categories: pd.Series | Mapping) -> pd.DataFrame:
    """A row for each item, with those that behave least like their category first.

    Items with similar profiles pull an item towards their categories. `fit` is the share of that
    pull that comes from its own category, and `usual_fit` the geometric mean of the fits of the
    rest of its own. `nearest` is the category that pulls hardest, `nearest_fit` its share, and
    `like` its most similar item. The score compares `fit` with both, so a mixed category raises no
    alarm by itself. Above 0 is suspect. An item that has seldom been bought with others scores 0.

    Some item always fits worst, so a score is only a lead. `suggested` is the item's own category,
    unless it is bought with the nearest one beyond chance, clearly more than with its own, and by
    many customers. `suggested_fit` is the share of whichever it is.
    """
    if column := getattr(baskets, "customer_column", None):
        raise BasketError(
            f"Partitions cannot follow the customers of {column!r}, so one customer's habit could "
            "pass for evidence. Use read_baskets, or open the partitions with ",
            Option("customer", False),
            ".",
        )
    pairs = checked_pairs(baskets, "profile", "audit_taxonomy")
    filed, names = by_item("categories", categories, pairs.items).factorize()
    if len(names) < 2:
        raise BasketError("An audit needs at least two categories.")
    n, sizes, is_known = len(filed), np.bincount(filed), pairs.company >= THIN
    vectors = profiles(pairs).astype(np.float32)
    vectors[~is_known] = 0
    member = adder(filed, np.float32(1))
    fit, best_fit, best, like = np.zeros(n), np.zeros(n), np.zeros(n, int), np.zeros(n, int)
    bands = spans(np.full(n, n), 2_000_000)
    for first, last in progress_bar("auditing", len(bands), bands):
        rows, columns, own = slice(first, last), np.arange(last - first), filed[first:last]
        near = np.maximum(vectors @ vectors[rows].T, 0)
        near[first + columns, columns] = 0
        # The cube lets close neighbours outvote a crowd of vague ones; the root curbs sheer size.
        pulls = member @ (near * near * near) / np.sqrt(sizes)[:, None]
        pulls /= pulls.sum(axis=0) + 1e-9
        fit[rows], pulls[own, columns] = pulls[own, columns], -1
        best[rows], best_fit[rows] = pulls.argmax(axis=0), pulls.max(axis=0)
        like[rows] = (near * (filed[:, None] == best[rows])).argmax(axis=0)
    others = np.bincount(filed, is_known)[filed] - is_known
    own_log = np.log10(fit + FLOOR) * is_known
    usual_log = (np.bincount(filed, own_log)[filed] - own_log) / np.maximum(others, 1)
    usual = np.where(others > 0, np.maximum(10**usual_log - FLOOR, 0), 0)
    score = np.log10((best_fit + FLOOR) * (usual + FLOOR) / (fit + FLOOR) ** 2)
    score *= (pairs.company / 100) ** 0.1  # A best seller's profile is a little surer.
    has_home = is_known & (best_fit > fit)
    score = np.where(has_home & (others > 0), score, np.minimum(score, 0)) * is_known
    moves = _is_shown(pairs, filed, np.where(score > 0, best, -1))
    table = {
        "item": pairs.items,
        "category": names[filed],
        "suggested": names[np.where(moves, best, filed)],
        "score": score,
        "fit": fit,
        "usual_fit": usual,
        "suggested_fit": np.where(moves, best_fit, fit),
        "like": pairs.items[like].where(has_home),
        "count": pairs.counts,
        "nearest": names[np.where(has_home, best, filed)],
        "nearest_fit": np.where(has_home, best_fit, fit),
    }
    return pd.DataFrame(table).sort_values(
        "score", ascending=False, kind="stable", ignore_index=True
    )


def _is_shown(pairs: PairCounts, filed: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Whether the baskets bear out each item's move to its target category, if that is not -1."""
    if targets.max() < 0:
        return targets >= 0
    own, own_expected = bonds_to(pairs, filed, filed)
    seen, expected = bonds_to(pairs, filed, targets)
    meeting = pairs.chance.usual_weight
    bar = np.maximum(CLEARLY * (own + meeting) / (own_expected.mean + meeting), 1)
    evidence = pairs.chance.evidence(seen, Expected._make(bar * each for each in expected))
    # Any item might have seemed to belong in any other category. Allow one false move in 20 audits.
    enough = np.log(20 * len(filed) * filed.max())
    is_shown = (targets >= 0) & (evidence > enough)
    if isinstance(pairs, BasketPairs) and pairs.baskets.customers is not None:
        for item in np.flatnonzero(is_shown):
            row = pairs.bonds.left[[item]]
            bonds = row.data * (pairs.bonds.right[row.indices] @ (filed == targets[item]))
            each = np.bincount(pairs.baskets.customer_numbers[row.indices], bonds)
            repeats = (each @ each) / (bonds @ bonds)  # A customer's trips count as about one.
            is_wide = each.sum() ** 2 >= LEAST_CUSTOMERS * (each @ each)
            is_shown[item] = is_wide and evidence[item] / repeats > enough
    return is_shown


def occasions(tree: Tree, departments: pd.Series | Mapping, k: int | None = None) -> pd.DataFrame:
    """The groups that cut across departments, those with the most strays first. There may be none.

    `strays` counts the items from outside a group's main department. The groups are found as in
    `find_groups`. With `k`, they are the tree's k clusters instead, real or not.
    """
    check_result("build_tree", tree, Tree)
    filed, rows = by_item("departments", departments, tree.items), []
    if k is None:
        groups, least = groups_in(tree), 2
    else:
        names = tree.names(k).to_numpy()[tree.cluster_numbers(k) - 1]
        groups, least = pd.Series(names, tree.items)[~tree.thin], 3
    for name, group in filed.groupby(groups.reindex(tree.items).to_numpy(), sort=False):
        counts, size = group.value_counts(), len(group)
        if len(counts) > 1 and size >= least:
            rows.append((name, size, size - counts.max(), tuple(counts.index), tuple(group.index)))
    table = pd.DataFrame(rows, columns=["name", "size", "strays", "departments", "items"])
    return table.sort_values("strays", ascending=False, kind="stable", ignore_index=True)
