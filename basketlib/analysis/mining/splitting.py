"""Finding rules: each frequent itemset is split into a left and a right side."""

from collections.abc import Iterator

import numpy as np

from basketlib.analysis.mining.itemsets import LIMIT, all_but, check_sizes, threshold, too_many
from basketlib.analysis.mining.lattice import Lattice
from basketlib.analysis.mining.rules import Rules
from basketlib.analysis.mining.search import Log, TooManyError
from basketlib.analysis.mining.son import SplitLog, index
from basketlib.data.baskets import Baskets
from basketlib.data.errors import BasketError, check_number
from basketlib.data.labels import Items
from basketlib.data.measures import Counts
from basketlib.data.partitions import Partitions, check_log
from basketlib.data.progress import progress_bar

# Candidate rules: their left nodes, their right nodes, and how many baskets hold both.
Candidates = Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]


def association_rules(
    baskets: Baskets | Partitions,
    min_support: float | None = None,
    min_confidence: float = 0.5,
    max_len: int | None = None,
    *,
    min_count: int | None = None,
    min_lift: float = 0,
    min_interest: float = -1,
    max_consequents: int = 1,
    antecedents: Items | None = None,
    consequents: Items | None = None,
    exclude: Items = (),
    negative: bool = False,
    limit: int = LIMIT,
) -> Rules:
    """The rules that hold in enough baskets. Every threshold includes its boundary.

    min_support      The share of baskets that must hold both sides. The default is 0.01.
    min_count        Or that number of baskets.
    min_confidence, min_lift, min_interest   Lower bounds on those measures.
    max_len          The most items in a rule, on both sides together.
    max_consequents  The most items on the right.
    antecedents      The only items allowed on the left.
    consequents      The only items allowed on the right.
    exclude          Items allowed on neither side.
    negative         Find "left, and so not right" instead: a frequent item that is rarer than
                     usual with the left side. Thresholds and measures then refer to its absence.
    limit            Refuse to go on past this many itemsets or rules.
    """
    check_log(baskets)
    least = threshold(len(baskets), min_support, min_count)
    longest = check_sizes(max_len, 2, limit)
    check_number("min_confidence", min_confidence, 0, 1)
    check_number("min_lift", min_lift, 0)
    check_number("min_interest", min_interest, -1, 1)
    check_number("max_consequents", max_consequents, 1, whole=True)
    if negative and max_consequents > 1:
        raise BasketError("A negative rule has one consequent. Leave out max_consequents.")

    allowed = all_but(exclude, baskets)
    left_ok, right_ok = (
        allowed if side is None else allowed & ~all_but(side, baskets)
        for side in (antecedents, consequents)
    )
    allowed = left_ok | right_ok
    for side, ok in [(antecedents, left_ok), (consequents, right_ok)]:
        if side is not None and not negative:  # Only what is often bought with this side matters.
            allowed = allowed & (baskets.changed(_holding_any, ok).code_counts >= least)
    log = index(baskets, least, allowed)
    try:
        lattice = log.mine(least, longest - negative, "all", limit)
    except TooManyError:
        raise too_many(limit, least, max_len) from None

    left_ok = lattice.how_many(np.flatnonzero(~left_ok)) == 0
    right_ok = right_ok[lattice.codes]
    if negative:
        candidates = _absences(lattice, log, left_ok, right_ok)
    else:
        candidates = _splits(lattice, right_ok, min_confidence, max_consequents)
    tables, n_rules = [np.empty((3, 0), np.int32)], 0
    for left, right, both in candidates:
        sides = lattice.count[[left, right]].astype(np.int64)
        counts = Counts(both.astype(np.int64), sides[0], sides[1], len(baskets))
        counts = counts.negated() if negative else counts
        kept = left_ok[left] & (counts.both >= least) & (counts.confidence() >= min_confidence)
        if min_lift > 0 or min_interest > -1:
            kept &= (counts.lift() >= min_lift) & (counts.interest() >= min_interest)
        tables.append(np.array([left, right, counts.both], np.int32).compress(kept, axis=1))
        if (n_rules := n_rules + tables[-1].shape[1]) > limit:
            raise TooManyError(
                f"More than {limit:,} rules pass these thresholds. Raise min_count, min_support, "
                "min_confidence or min_lift, or lower max_len. If you have the memory, raise limit."
            )
    return Rules(lattice, log, np.hstack(tables), max_consequents, bool(negative))


def _holding_any(baskets: Baskets, is_wanted: np.ndarray) -> Baskets:
    return baskets[np.unique(baskets.rows[is_wanted[baskets.codes]])]


def _splits(lattice: Lattice, right_ok: np.ndarray, min_confidence: float, most: int) -> Candidates:
    """Move items from left to right, one at a time. Each move can only lower the confidence."""
    nodes = np.arange(lattice.levels[:3][-1], len(lattice.count), dtype=np.int32)
    with progress_bar("rules", len(nodes)) as bar:
        for block in lattice.by_length(nodes, 50_000):
            whole = nodes[block]
            members, both = lattice.members(whole).T, lattice.count[whole]
            length = len(members)
            ancestors = [lattice.parent[whole]]  # ancestors[j] lacks the members up to column j.
            for _ in range(length - 1):
                ancestors.append(lattice.parent[ancestors[-1]])

            stack: list[tuple[list[int], np.ndarray]] = [([], np.arange(len(whole)))]
            while stack:
                moved, alive = stack.pop()
                for j in range(moved[-1] + 1 if moved else 0, length):
                    rows = alive.compress(right_ok.take(members[j].take(alive)))
                    staying = members[[column for column in range(j) if column not in moved]]
                    left = lattice.find(staying.take(rows, axis=1).T, ancestors[j].take(rows))
                    confident = both.take(rows) / lattice.count.take(left) >= min_confidence
                    rows, left = rows.compress(confident), left.compress(confident)
                    right = lattice.find(members[[*moved, j]].take(rows, axis=1).T)
                    yield left, right, both.take(rows)
                    if len(rows) and len(moved) + 1 < min(most, length - 1):
                        stack.append(([*moved, j], rows))
            bar.update(len(whole))


def _absences(
    lattice: Lattice, log: Log | SplitLog, left_ok: np.ndarray, right_ok: np.ndarray
) -> Candidates:
    """Count each frequent item in each itemset's baskets, and keep those that are rarer there."""
    nodes, ranks = np.flatnonzero(left_ok)[1:], np.flatnonzero(right_ok)
    usual = log.counts[ranks]
    with progress_bar("rules", len(nodes)) as bar:
        for block in lattice.by_length(nodes, 1 + 1_000_000 // max(len(ranks), 20)):
            left = nodes[block]
            both = log.count_with(lattice.members(left), ranks)
            rarer = both * np.int64(len(log.baskets)) < np.outer(lattice.count[left], usual)
            rows, columns = np.nonzero(rarer)
            # The single items are the first nodes after the empty set, in rank order.
            yield left[rows], ranks[columns] + 1, both[rarer]
            bar.update(len(left))
