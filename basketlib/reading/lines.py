"""The layout with a line for each item: which lines are purchases, and in which baskets."""

import re
from collections.abc import Collection, Hashable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.account import Account
from basketlib._base.errors import BasketError, Message, Option, listing
from basketlib._base.tables import basket_numbers, check_keys, net_purchases
from basketlib.reading import questions, refunds
from basketlib.reading.cells import list_mark, split
from basketlib.reading.columns import choose_columns, read_columns
from basketlib.reading.headers import Header, bare
from basketlib.reading.money import read_money
from basketlib.reading.options import Options
from basketlib.reading.refunds import Columns
from basketlib.reading.sheets import HEAD, Sheet
from basketlib.reading.suspects import check_not_rounded

MOST_SPANNING = 0.2  # Of the baskets with several lines. A few may well run past midnight.


@dataclass
class Lines:
    """What every layout comes down to. Entry i puts `items[i]` in basket `ids[rows[i]]`."""

    rows: np.ndarray
    ids: pd.Index
    items: pd.Series
    bought: np.ndarray
    facts: Columns  # Times, customers and so on, for each entry.
    spans: np.ndarray | None = None  # Unless each entry is a line: the lines in each basket.
    not_items: Collection[str] = ()  # The folded names of the columns that were passed over.


def read_lines(sheet: Sheet, header: Header, options: Options, account: Account) -> Lines:
    chosen = choose_columns(sheet, header, options)
    columns = read_columns(sheet, header, chosen, account)
    used = [
        f"{role} from {listing(column.name for column in columns[role])}"
        for role in ["basket", "item", "quantity", "status", "time", "names", "categories"]
        if columns[role]
    ]
    items = item_labels(columns["item"][0], account)
    account.read.append(f"A line for each item, with {', '.join(used)}.")
    has_item, codes = items.notna().to_numpy(), items.cat.codes.to_numpy()
    times = read_times(columns["time"], has_item, options, account)
    keys = basket_keys(columns, times, account) or [pd.Series(np.arange(len(items)))]
    rows, ids = basket_numbers(keys)
    check_keys(keys, items, has_item & (rows < 0))
    account.drop(~has_item & (rows < 0), "with no basket and no item")
    account.drop(~has_item & (rows >= 0), "with no item")

    cancelled = has_item & refunds.cancellations(refunds.marks(columns), rows)
    units = refunds.units(columns, has_item & ~cancelled, options)
    cancelled &= units[0] >= 0  # A line that takes a purchase back must stay, to do so.
    account.drop(cancelled, "marked cancelled, failed or refunded")
    bought = net_purchases(columns["quantity"], units, rows, codes, has_item & ~cancelled)
    account.drop(has_item & ~cancelled & ~bought, "refunded, or with no quantity above zero")
    for column in columns["status"]:
        kept = values.labels(column[bought])[0].dropna().unique()
        account.read.append(f"Counted as sales: {listing(kept) or 'no status'} in {column.name!r}.")
    if times is not None and columns["clock"] and (times.dt.normalize() == times)[has_item].all():
        times = times + values.clock(columns["clock"][0])
    _check_one_trip_each(columns, rows, bought & (units[0] > 0), times, options, account)
    facts = {role: columns[role] for role in ["names", "categories", "customer", "keep"]}
    facts["time"] = [] if times is None else [times]
    lines = split_lists(Lines(rows, ids, items, bought, facts), account)
    if lines.spans is None:  # A list's amount is no one item's.
        facts["money"] = read_money(columns, rows, codes, bought, units[0] < 0, options, account)

    if (
        lines.spans is None
        and len(options.named) < 2
        and is_one_each(replace(lines, bought=has_item))
    ):
        role = "item" if options.basket or has_item.sum() > len(ids) else "basket"
        fit = questions.offers(sheet, header, chosen | {role: questions.unnamed(header)})[role]
        if fit or has_item.sum() > 9:
            insist = Message(Option("basket", keys[0].name), " and ", Option("item", items.name))
            more = Message(" If each basket is really one item, give ", insist, ".")
            raise questions.ask(header, {role: fit}, "No basket holds two items.", more)
    return lines


def is_one_each(lines: Lines) -> bool:
    """Whether there are several purchases, and yet no basket holds two different items."""
    rows, codes = lines.rows[lines.bought], lines.items.cat.codes.to_numpy()[lines.bought]
    one_of_each = np.zeros(len(lines.ids), codes.dtype)
    one_of_each[rows] = codes
    return len(rows) > 1 and np.array_equal(one_of_each[rows], codes)


def split_lists(lines: Lines, account: Account) -> Lines:
    """Each cell may be a whole list: in brackets, or as "tea, jam" if a basket has but one."""
    first = lines.items[lines.bought].iloc[:HEAD].astype(str).tolist()
    is_plural = bare(lines.items.name) in ("items", "products")
    if not first or not (mark := list_mark(first, is_plural)):
        return lines
    if not (mark == "[" or len(first) == 1 or is_one_each(lines)):
        return lines
    account.read.append("Each cell of items held a list.")
    lists = pd.Series([split(str(cell), mark) for cell in lines.items.cat.categories], dtype=object)
    at = np.flatnonzero(lines.bought)
    parts = lists.iloc[lines.items.cat.codes.to_numpy()[at]].set_axis(at).explode()
    items, at = item_labels(parts.rename(lines.items.name), account), parts.index.to_numpy()
    facts = {role: [each.iloc[at] for each in found] for role, found in lines.facts.items()}
    spans = lines.spans
    if spans is None:
        spans = np.bincount(lines.rows[lines.bought], minlength=len(lines.ids))
    facts |= {"names": [], "categories": []}
    bought = items.notna().to_numpy()
    return replace(lines, rows=lines.rows[at], items=items, bought=bought, facts=facts, spans=spans)


def item_labels(column: pd.Series, account: Account) -> pd.Series:
    items, merged = values.labels(column)
    if merged:
        account.merged.append(f"{merged:,} spelling(s) that differed only in case or spacing.")
    check_not_rounded(items)
    return items


def basket_labels(column: pd.Series) -> pd.Series:
    """Ids are told apart by their case, and a word such as NULL is no id."""
    labels = values.ids(column)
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
    if not found:
        return None
    try:
        times = values.times(found[0].where(needed), options.dayfirst)
        return times.dt.tz_localize(None).dt.as_unit("us")
    except BasketError as error:
        if options.time is not None:
            raise
        account.suspect.append(Message("The dates were not used. ", error.message))
        return None


def _check_one_trip_each(
    columns: Columns,
    rows: np.ndarray,
    sold: np.ndarray,
    times: pd.Series | None,
    options: Options,
    account: Account,
) -> None:
    """A basket that spans days or shops is really a customer, or a number that is used again."""
    keys, rows = [key.name for key in columns["basket"]], rows[sold]
    several = np.count_nonzero(np.bincount(rows) > 1)
    spans = [(place, values.labels(place)[0].cat.codes.to_numpy()) for place in columns["place"]]
    # An order's lines stand together, even if a date of unknown use, such as a delivery's, varies.
    is_scattered = np.count_nonzero(np.diff(rows)) >= np.count_nonzero(np.bincount(rows))
    for date in columns["days"] if columns["time"] or is_scattered else []:
        days = days_of(date).cat.codes if times is None else times.to_numpy("M8[D]").view(np.int64)
        spans.append((date, np.asarray(days)))
    for column, codes in spans:
        if spanning := count_spanning(rows, codes[sold]):
            finding = spanning_found(spanning, keys, column.name)
            if options.basket is None and spanning > MOST_SPANNING * several:
                otherwise = Option("basket", keys[0])
                raise BasketError(finding, " If it really is the basket, give ", otherwise, ".")
            account.suspect.append(finding)


def count_spanning(rows: np.ndarray, codes: np.ndarray) -> int:
    """How many baskets have lines that differ in their codes. One below zero is unknown."""
    rows, codes = rows[codes >= 0], codes[codes >= 0]
    one_of_each = np.zeros(rows.max(initial=0) + 1, codes.dtype)
    one_of_each[rows] = codes
    return len(np.unique(rows[codes != one_of_each[rows]]))


def spanning_found(n_baskets: int, keys: list, name: Hashable) -> Message:
    return Message(
        f"In {n_baskets:,} basket(s), {name!r} changes from line to line. If "
        f"{listing(keys)} is a customer, or starts again each day or in each shop, give ",
        Option("basket", [*keys, name]),
        ".",
    )
