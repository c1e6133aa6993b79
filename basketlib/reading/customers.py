"""Who bought each basket."""

from typing import Any

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.account import Account
from basketlib._base.errors import BasketError, Option, listing
from basketlib._base.tables import buyers
from basketlib.reading.suspects import check_not_rounded

NOBODY = rf"{values.MISSING}|unknown|guest|anonymous|walk[ -]?in( customer)?|\W*"


def read_customers(
    columns: list[pd.Series], rows: np.ndarray, n_baskets: int, given: Any, account: Account
) -> pd.Index | None:
    """Each basket's customer, from columns that have a cell for each of `rows`."""
    column, names = columns[0], [column.name for column in columns]
    if len(names) > 1:
        raise BasketError("Several columns may name them. Give ", Option("customer", *names), ".")
    is_code = values.matches(column.iloc[:200], r".*\d.*").any()  # A name has any case.
    labels = values.labels(column, keep_case=bool(is_code))[0]
    labels = labels.mask(values.matches(labels, NOBODY)).cat.remove_unused_categories()
    check_not_rounded(labels)
    if given is None and values.are_ticks(map(values.fold, labels.cat.categories[:50])):
        account.read.append(f"No customers: {column.name!r} holds no ids.")
        return None
    customers, walk_ins = buyers(labels, rows, n_baskets)
    account.read.append(
        f"{customers.nunique():,} customer(s), from {column.name!r}. "
        f"{customers.isna().sum():,} basket(s) have none."
    )
    if walk_ins:
        account.read.append(
            f"Taken for walk-in sales, and so for no one customer: {listing(walk_ins)}."
        )
    return customers
