"""Support, confidence, interest and lift: each is one formula over four counts of baskets."""

from typing import Any, NamedTuple

import numpy as np

type Number = Any  # One number, or a NumPy array with a number for each of many rules.


class Counts(NamedTuple):
    """The counts behind a rule, *left → right*.

    Of four baskets, three hold chicken and pasta, two hold cheese, and two hold all that:

    >>> rule = Counts(both=2, left=3, right=2, total=4)
    >>> print(rule.support(), rule.confidence().round(3))
    0.5 0.667
    >>> print(rule.interest().round(3), rule.lift().round(3))
    0.167 1.333
    """

    both: Number  # The baskets that hold both sides,
    left: Number  # those that hold the left side,
    right: Number  # those that hold the right side,
    total: Number  # and all the baskets.

    def support(self) -> Number:
        """The share of all baskets that hold both sides."""
        return ratio(self.both, self.total)

    def confidence(self) -> Number:
        """Of the baskets that hold the left side, the share that also hold the right."""
        return ratio(self.both, self.left)

    def interest(self) -> Number:
        """both / left - right / total: confidence less the right side's support."""
        # Subtracting whole numbers first leaves one rounding, so 7/10 - 1/2 is exactly 0.2.
        return ratio(self.both * self.total - self.left * self.right, self.left * self.total)

    def lift(self) -> Number:
        """(both / left) / (right / total): confidence over the right side's support."""
        return ratio(self.both * self.total, self.left * self.right)

    def negated(self) -> "Counts":
        """The counts behind *left → not right*."""
        return Counts(self.left - self.both, self.left, self.total - self.right, self.total)


def ratio(top: Number, bottom: Number) -> Number:
    """top / bottom. With nothing to go on, as for a rule that never applies, it is NaN.

    >>> print(ratio(1, 4), ratio(0, 0))
    0.25 nan
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.true_divide(top, bottom)
