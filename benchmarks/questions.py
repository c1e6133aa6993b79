"""Money, substitutes and differences: `python questions.py online_retail.csv.gz bakery.csv`."""

import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import chi2
from timing import header, race, row

import basketlib as bl


def takings(path: str) -> None:
    lines = pd.read_csv(path, encoding="cp1252", dtype={"InvoiceNo": str, "StockCode": str})
    pairs = lines.groupby(["InvoiceNo", lines["StockCode"].str.strip().str.upper()])
    lines = lines[pairs["Quantity"].transform("sum") > 0]
    header("Online Retail's takings", "pandas", "`takings()`")
    sums = lines["Quantity"] @ lines["UnitPrice"], bl.read_baskets(path, item="StockCode").takings()
    row("lines that were bought", *(f"{each:,.2f}" for each in sums))


def rivals(baskets: bl.Baskets, filed: pd.Series) -> None:
    """The method was tuned on January to June. It never sees the categories."""
    assert baskets.times is not None
    is_late = baskets.times.month > 6
    early, late = baskets[~is_late], baskets[is_late]
    columns = ["Pairs", "Of the best 200, in one category", "Together, of expected"]
    header("Substitutes", *columns, "The same in the other half-year")
    for name, log, other in [
        ("July to December", late, early),
        ("January to June (tuned on)", early, late),
        ("July to December, no households", replace(late, basket_facts={}), early),
        ("July to December, shuffled", bl.shuffle(late.commonest(2000)), early),
    ]:
        best = (found := bl.substitutes(log))[:200]
        alike = (
            np.mean(filed[best["item"]].array == filed[best["substitute"]].array)
            if len(best)
            else 0
        )
        shares = [alike, apart(log, best), apart(other, best)]
        row(name, len(found), *(f"{each:.1%}" if len(best) else "" for each in shares))


def apart(baskets: bl.Baskets, pairs: pd.DataFrame) -> float:
    """Baskets with both items, over as many as each household's own rates would give."""
    together, expected, who = 0, 1e-9, baskets.customer_numbers
    who = who if baskets.customers is not None else 0 * who
    for item, substitute in zip(pairs["item"], pairs["substitute"], strict=True):
        a, b = baskets.holding(item), baskets.holding(substitute)
        together += int((a & b).sum())
        expected += (np.bincount(who, a) * np.bincount(who, b) / np.bincount(who)).sum()
    return together / expected


def plain_test(first: bl.Baskets, second: bl.Baskets) -> np.ndarray:
    """A chi-squared test of each item, with Bonferroni's correction."""
    pooled = (first.counts + second.counts) / (len(first) + len(second))
    gap = first.counts / len(first) - second.counts / len(second)
    variance = pooled * (1 - pooled) * (1 / len(first) + 1 / len(second))
    return first.items[chi2.sf(gap**2 / variance, 1) * len(gap) <= 0.05]


def differences(bakery: bl.Baskets, shop: bl.Baskets) -> None:
    assert bakery.times is not None
    found = bl.compare(bakery[bakery.times.hour < 12], bakery[bakery.times.hour >= 12])
    print(f"\nThe bakery's mornings and afternoons differ in: {', '.join(found['item'])}.")
    header("Random splits with nothing found", "`compare`", "A plain test")
    rng = np.random.default_rng(0)
    for name, log, n in [
        ("the bakery, 1,000 by basket", bakery, 1000),
        ("the grocer, 100 by household", shop, 100),
    ]:
        empty = []
        for _ in range(n):
            half = (rng.random(len(log)) < 0.5)[log.customer_numbers]
            empty.append(
                [not len(test(log[half], log[~half])) for test in (bl.compare, plain_test)]
            )
        row(name, *(f"{share:.1%}" for share in np.mean(empty, axis=0)))


def speed(baskets: bl.Baskets) -> None:
    header("ms", "`substitutes`", "`compare`", "`worth` of 5,000 rules")
    for name, log in [("a tenth of the year", baskets[::10]), ("the year", baskets)]:
        rules = bl.association_rules(log, min_count=3, min_confidence=0, max_len=2)
        runners: dict = {
            "substitutes": partial(bl.substitutes, log),
            "compare": partial(bl.compare, log[::2], log[1::2]),
            "worth": rules.top(5000, "count").worth,
        }
        row(name, *race(runners, 3).values())


if __name__ == "__main__":
    products, taxonomy = bl.datasets.complete_journey("product")
    takings(sys.argv[1])
    rivals(products, taxonomy["category"])
    differences(bl.read_baskets(sys.argv[2]), products.commonest(2000))
    speed(products)
