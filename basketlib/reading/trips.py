"""What makes lines one basket: the same key, and so one day in one shop."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.account import Account
from basketlib._base.errors import BasketError, Message, Option, listing
from basketlib._base.tables import count_several, count_varied
from basketlib.reading.options import Options
from basketlib.reading.refunds import Columns
from basketlib.reading.suspects import check_not_rounded

MOST_SPANNING = 0.2  # Of the baskets with several lines. A few may well run past midnight.


def basket_labels(column: pd.Series) -> pd.Series:
    """Ids are told apart by their case, and a word such as NULL is no id."""
    labels = values.labels(column, keep_case=True)[0]
    if (found := labels.cat.categories).dtype.kind != "i":
        is_missing = found.astype(str).str.fullmatch(values.MISSING, case=False)
        labels = labels.cat.remove_categories(found[is_missing]) if is_missing.any() else labels
    check_not_rounded(labels)
    return labels


def basket_keys(columns: Columns, times: pd.Series | None, account: Account) -> list[pd.Series]:
    """The labels that together name a basket. Beside a customer or an order, a time is its day."""
    places = {column.name for column in columns["place"]}
    dates = {column.name for column in columns["days"]}
    by_day = any(key.name not in places | dates for key in columns["basket"])
    keys = []
    for key in columns["basket"]:
        is_parsed = times is not None and key.name == times.name
        if key.name in dates and by_day:
            account.read.append(f"A basket takes in one whole day of {key.name!r}.")
            keys.append(times.dt.normalize() if is_parsed and times is not None else days_of(key))
        elif is_parsed:
            keys.append(times)
        else:
            keys.append(values.labels(key)[0] if key.name in places else basket_labels(key))
    return keys


def days_of(column: pd.Series) -> pd.Series:
    """Dates without their times. Whichever way round they are read, different days differ."""
    codes, cells = values.distinct(column)
    days = np.array(
        [re.sub(r"(?<=\w)[ t]\d+:\d.*", "", values.fold(cell)) for cell in cells], object
    )
    return values.labels(pd.Series(days[codes], column.index, name=column.name))[0]


def read_times(
    found: list[pd.Series], needed: np.ndarray, options: Options, account: Account
) -> pd.Series | None:
    """Dates that nobody asked for may be left out, but never guessed."""
    if found:
        with account.optional("dates", options.time is not None):
            times = values.times(found[0].where(needed), options.dayfirst)
            return times.dt.tz_localize(None).dt.as_unit("us")
    return None


def check_one_trip_each(
    columns: Columns,
    rows: np.ndarray,
    sold: np.ndarray,
    times: pd.Series | None,
    options: Options,
    account: Account,
) -> None:
    """A basket that spans days or shops is really a customer, or a number that is used again."""
    keys, rows = [key.name for key in columns["basket"]], rows[sold]
    spans = [(place, values.labels(place)[0].cat.codes.to_numpy()) for place in columns["place"]]
    # An order's lines stand together, even if a date of unknown use, such as a delivery's, varies.
    is_scattered = np.count_nonzero(np.diff(rows)) >= np.count_nonzero(np.bincount(rows))
    for date in columns["days"] if columns["time"] or is_scattered else []:
        days = days_of(date).cat.codes if times is None else times.to_numpy("M8[D]").view(np.int64)
        spans.append((date, np.asarray(days)))
    for column, codes in spans:
        if spanning := count_varied(rows, codes[sold]):
            finding = spanning_found(spanning, keys, column.name)
            if options.basket is None and spanning > MOST_SPANNING * count_several(rows):
                otherwise = Option("basket", keys[0])
                raise BasketError(finding, " If it really is the basket, give ", otherwise, ".")
            account.suspect.append(finding)


def spanning_found(n_baskets: int, keys: list, name: Hashable) -> Message:
    return Message(
        f"In {n_baskets:,} basket(s), {name!r} changes from line to line. If "
        f"{listing(keys)} is a customer, or starts again each day or in each shop, give ",
        Option("basket", [*keys, name]),
        ".",
    )
