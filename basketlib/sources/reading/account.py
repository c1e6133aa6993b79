"""The account of a reading: what was read, merged and dropped, and what looks suspect."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from basketlib.data.baskets import Baskets
from basketlib.sources.reading.values import tidy_all

PLACEHOLDER = re.compile(r"none|null|nan|n/?a|#n/a|unknown|undefined|misc|test|custom amount|\W+")
CHARGE = re.compile(
    r"post|manual|discounts?|tips?|gratuity|tax|vat|deposit|delivery|shipping|samples|adjustment"
    r"|(.* )?(postage|carriage|fees?|surcharge|bad debt|(bank|service|delivery) charges?)"
    r"|(postage|coupon)\b(?! stamp).*|shipping (costs?|charges?|protection)"
    r"|(standard|express|free) (shipping|delivery)"
)


@dataclass(repr=False)
class Account:
    """Each list holds plain sentences."""

    read: list[str] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    suspect: list[str] = field(default_factory=list)

    def drop(self, mask: np.ndarray, what: str) -> None:
        if n := np.count_nonzero(mask):
            self.dropped.append(f"{n:,} line{'s' * (int(n) > 1)} {what}.")

    def sections(self) -> dict[str, list[str]]:
        return {name.capitalize(): lines for name, lines in vars(self).items() if lines}

    def __repr__(self) -> str:
        return "\n".join(
            f"{name + ':' if i == 0 else '':9}{line}"
            for name, lines in self.sections().items()
            for i, line in enumerate(lines)
        )


class ReadBaskets(Baskets):
    """Baskets from `read_baskets`, with the account of their reading."""

    account: Account
    categories: pd.Series | None  # Each item's category, if the file or a second table gave any.


def suspect_items(items: pd.Index, codes: pd.Index) -> dict[str, np.ndarray]:
    """Which items are no goods, going by their names or by the codes that they had."""
    folded = list(zip(tidy_all(items.tolist())[1], tidy_all(codes.tolist())[1], strict=True))
    return {
        kind: np.array([any(map(pattern.fullmatch, set(names))) for names in folded], bool)
        for kind, pattern in [("placeholders", PLACEHOLDER), ("postage or other charges", CHARGE)]
    }


def giant_size(sizes: np.ndarray) -> int:
    """A basket larger than this is hardly one shopper's trip."""
    return int(np.clip(20 * np.median(sizes), 100, 1000))
