"""Every measure is one formula over four counts of baskets.

For a rule or a pair with a left and a right side: `both` baskets hold both sides, `left` hold
the left, `right` hold the right, and there are `total` in all. Counts may be numbers or arrays.
A measure with nothing to go on, such as the confidence of a rule that never applies, is NaN.
"""

from typing import Any, NamedTuple

import numpy as np


def ratio(top: Any, bottom: Any) -> Any:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.true_divide(top, bottom)


# Similarities, from 0 for a pair never seen together up to 1. Numba compiles these as they stand.


def jaccard(both: Any, left: Any, right: Any, total: Any) -> Any:
    return both / np.maximum(left + right - both, 1)


def cosine(both: Any, left: Any, right: Any, total: Any) -> Any:
    return both / np.sqrt(np.maximum(left * right, 1))


def bounded_lift(both: Any, left: Any, right: Any, total: Any) -> Any:
    """lift / (1 + lift)."""
    return 1.0 * both * total / np.maximum(1.0 * both * total + left * right, 1)


def bounded_npmi(both: Any, left: Any, right: Any, total: Any) -> Any:
    """(1 + npmi) / 2, where npmi is log(lift) / -log(support), or 1 if the support is 1."""
    total = np.maximum(total, 1)
    apart = np.log(1.0 * total * total / np.maximum(left * right, 1))
    together = np.log(total / np.maximum(both, 1))
    return (both > 0) * (apart + 2 * (together == 0)) / (2 * together + 2 * (together == 0))


SIMILARITIES = {"jaccard": jaccard, "cosine": cosine, "lift": bounded_lift, "npmi": bounded_npmi}


class Counts(NamedTuple):
    both: Any
    left: Any
    right: Any
    total: Any

    @property
    def either(self) -> Any:
        """How many baskets hold one side or both."""
        return self.left + self.right - self.both

    def support(self) -> Any:
        """The share of all baskets that hold both sides."""
        return ratio(self.both, self.total)

    def confidence(self) -> Any:
        """Of the baskets that hold the left side, the share that also hold the right."""
        return ratio(self.both, self.left)

    def interest(self) -> Any:
        """Confidence minus the right side's share of all baskets: 0 under independence."""
        # Subtracting whole numbers first leaves one rounding, so 7/10 - 1/2 is exactly 0.2.
        return ratio(self.both * self.total - self.left * self.right, self.left * self.total)

    def lift(self) -> Any:
        """Confidence divided by the right side's share of all baskets: 1 under independence."""
        return ratio(self.both * self.total, self.left * self.right)

    def jaccard(self) -> Any:
        """Of the baskets that hold either side, the share that hold both; 0 if there are none."""
        return jaccard(*self)

    def leverage(self) -> Any:
        """Support minus the support that independence would give."""
        return ratio(self.both * self.total - self.left * self.right, self.total * self.total)

    def conviction(self) -> Any:
        """How many times as often the rule would fail under independence: inf if it never does."""
        return ratio(self.left * (self.total - self.right), self.total * (self.left - self.both))

    def kulczynski(self) -> Any:
        """The mean of the confidences in the two directions."""
        return (ratio(self.both, self.left) + ratio(self.both, self.right)) / 2

    def zhangs_metric(self) -> Any:
        """From -1, for sides that never meet, through 0 to 1, if the right needs the left."""
        with_left, without = (
            self.both * (self.total - self.left),
            self.left * (self.right - self.both),
        )
        return (with_left - without) / np.maximum(np.maximum(with_left, without), 1)

    def confidence_low(self) -> Any:
        """The lower end of Wilson's 95% interval for the confidence."""
        z, hits = 1.959963984540054, self.both
        spread = z * np.sqrt(hits * (1 - self.confidence()) + z * z / 4)
        return np.maximum(0, (hits + z * z / 2 - spread) / (self.left + z * z))

    def confidence_high(self) -> Any:
        """The upper end of that interval."""
        return 1 - self.negated().confidence_low()

    def negated(self) -> "Counts":
        """The counts for "left, and so not right"."""
        return Counts(self.left - self.both, self.left, self.total - self.right, self.total)

    def p_value(self) -> Any:
        """Fisher's exact test: the chance of an overlap this large or larger under independence."""
        return np.exp(self.log_p_value())

    def log_p_value(self) -> Any:
        """The logarithm of that chance, which does not round to zero however small it is."""
        both, left, right, total = np.broadcast_arrays(*(np.asarray(n, float) for n in self))
        # Sum whichever tail falls away from the mean. The low one is the negated rule's high one.
        low = both * total <= left * right
        tail = _log_tail(
            np.where(low, left - both + 1, both), left, np.where(low, total - right, right), total
        )
        with np.errstate(divide="ignore"):
            return np.where(low, np.log1p(-np.exp(tail)), tail)[()]


def _log_tail(both: Any, left: Any, right: Any, total: Any) -> Any:
    """The hypergeometric tail from `both` up. SciPy's is too slow for many rules."""
    from scipy.special import gammaln

    cells = np.array([both, left - both, right - both, total - left - right + both])
    margins = np.array([left, total - left, right, total - right])
    first = gammaln(margins + 1).sum(axis=0) - gammaln(cells + 1).sum(axis=0) - gammaln(total + 1)
    # Each term is the one before times a ratio of the four cells. Stop when they no longer matter.
    sums = np.ones(first.size)
    going: Any = np.flatnonzero(first > -np.inf)
    a, b, c, d = cells.reshape(4, -1)[:, going]
    term: Any = np.ones(len(going))
    while len(going):
        added = 0
        for _ in range(8):
            a, d = a + 1, d + 1
            term = term * (b * c) / (a * d)
            added, b, c = added + term, b - 1, c - 1
        sums[going] += added
        matters = np.flatnonzero(term > 1e-14)
        going, term, a, b, c, d = (each[matters] for each in (going, term, a, b, c, d))
    return np.minimum(0, first + np.log(sums).reshape(first.shape))
