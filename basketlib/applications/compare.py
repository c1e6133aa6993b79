"""What sells more in one set of baskets than in another."""

import numpy as np
import pandas as pd

from basketlib._base.checks import check_number
from basketlib._base.errors import BasketError
from basketlib._base.labels import adder, encode
from basketlib._base.tables import buyer_numbers
from basketlib.baskets import Baskets, check_baskets


def compare(first: Baskets, second: Baskets, alpha: float = 0.05) -> pd.DataFrame:
    """The items whose share of baskets really differs, largest difference first.

    An item must differ overall, and also between baskets of the same size. So if one set's baskets
    are merely larger, no item is listed, and `attrs["sizes"]` of the result says so instead.
    The chance that even one false item is listed is about `alpha` at most, and `p_value` is the
    smallest alpha that an item would pass. Where customers are known, they are the unit.
    """
    from scipy.sparse import csr_array
    from scipy.special import ndtr

    check_number("alpha", alpha, 1e-300, 0.999)
    for baskets in (first, second):
        check_baskets(baskets, "compare")
        if not len(baskets):
            raise BasketError("One of the two sets has no baskets, so there is nothing to compare.")
    places, items = encode(pd.Series([*first.items.tolist(), *second.items.tolist()], dtype=object))
    rows = np.append(first.rows, second.rows + len(first))
    codes = places[np.append(first.codes, second.codes + len(first.items))]
    is_first = np.repeat([1.0, 0.0], [len(first), len(second)])
    holds = csr_array((np.ones(len(rows)), (rows, codes)), (len(is_first), len(items)))
    sizes, alike = np.append(first.sizes, second.sizes), np.zeros(len(is_first), int)
    buyers = customer_numbers([first, second])

    overall = _z_scores(holds, is_first, alike, buyers)
    by_size = _z_scores(holds, is_first, np.unique(sizes, return_inverse=True)[1], buyers)
    z = np.where(overall * by_size > 0, np.minimum(abs(overall), abs(by_size)), 0)
    shares = is_first @ holds / len(first), (1 - is_first) @ holds / len(second)
    table = pd.DataFrame({"item": items, "first_support": shares[0], "second_support": shares[1]})
    table["ratio"] = table["first_support"] / table["second_support"]
    table["p_value"] = np.minimum(1, 2 * ndtr(-z) * len(np.unique(codes)))
    table = table.iloc[np.argsort(-abs(shares[0] - shares[1]), kind="stable")]
    table = table[table["p_value"] <= alpha].reset_index(drop=True)

    size_z = _z_scores(csr_array(sizes[:, None].astype(float)), is_first, alike, buyers)[0]
    table.attrs["sizes"] = {
        "first": float(first.sizes.mean()),
        "second": float(second.sizes.mean()),
        "differs": bool(2 * ndtr(-abs(size_z)) <= alpha),
    }
    return table


def customer_numbers(logs: list[Baskets]) -> np.ndarray:
    """As `Baskets.customer_numbers`, for several logs laid end to end."""
    who = [np.full(len(log), np.nan) if log.customers is None else log.customers for log in logs]
    return buyer_numbers(np.concatenate(who, dtype=object))


def _z_scores(
    holds: np.ndarray, is_first: np.ndarray, strata: np.ndarray, buyers: np.ndarray
) -> np.ndarray:
    """Each column's excess in the first set, in standard errors, comparing within strata.

    This is the Mantel-Haenszel test. Its variance takes baskets as independent, so the variance
    between customers is used where that is larger.
    """
    n, in_stratum = np.bincount(strata), adder(strata)
    side = is_first - (np.bincount(strata, is_first) / n)[strata]
    mean = (in_stratum @ holds).toarray() / n[:, None]
    spread = (in_stratum @ holds**2).toarray() - n[:, None] * mean**2
    by_basket = (np.bincount(strata, side**2) / np.maximum(n - 1, 1)) @ spread

    # A customer's excess is seen - usual @ mean. Its square is multiplied out, to stay sparse.
    sides = adder(buyers, side)
    seen, usual = sides @ holds, sides @ in_stratum.T
    cross = (usual.T @ usual) @ mean - 2 * (usual.T @ seen).toarray()
    by_customer = (seen**2).sum(axis=0) + (mean * cross).sum(axis=0)
    return side @ holds / np.sqrt(np.maximum(by_basket, by_customer).clip(1e-9))
