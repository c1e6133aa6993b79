"""What in a till's export looks like no purchase: placeholders, charges and outsize baskets."""

import re

import numpy as np
import pandas as pd

from basketlib._base.errors import BasketError
from basketlib._base.values import first_cell, tidy_all

PLACEHOLDER = re.compile(r"none|null|nan|n/?a|#n/a|unknown|undefined|misc|test|custom amount|\W+")
CHARGE = re.compile(
    r"post|manual|discounts?|tips?|gratuity|tax|vat|deposit|delivery|shipping|samples|adjustment"
    r"|(.* )?(postage|carriage|fees?|surcharge|bad debt|(bank|service|delivery) charges?)"
    r"|(postage|coupon)\b(?! stamp).*|shipping (costs?|charges?|protection)"
    r"|(standard|express|free) (shipping|delivery)"
)


def suspect_items(items: pd.Index, skus: pd.Index) -> dict[str, np.ndarray]:
    """Which items are no goods, going by their names or by their SKUs."""
    folded = list(zip(tidy_all(items.tolist())[1], tidy_all(skus.tolist())[1], strict=True))
    return {
        kind: np.array([any(map(pattern.fullmatch, set(names))) for names in folded], bool)
        for kind, pattern in [("placeholders", PLACEHOLDER), ("postage or other charges", CHARGE)]
    }


def outsize(sizes: np.ndarray) -> int:
    """A basket larger than this is hardly one shopper's trip."""
    return int(np.clip(20 * np.median(sizes), 100, 1000))


def check_not_rounded(labels: pd.Series) -> None:
    if labels.cat.categories.dtype.kind == "i":
        return
    rounded = labels.cat.categories.astype(str).str.fullmatch(r"\d([.,]\d+)?[Ee]\+\d+")
    if (bad := np.append(rounded, False)[labels.cat.codes]).any():
        raise BasketError(
            f"A spreadsheet has rounded the ids in {labels.name!r}: "
            f"{first_cell(labels, bad)}. Export the file again, without opening it."
        )
