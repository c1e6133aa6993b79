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
        return self.both / np.maximum(self.either, 1)
