"""The layout with a line for each item: which lines are purchases, and in which baskets."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.account import Account
from basketlib._base.errors import Message, Option, listing
from basketlib._base.tables import basket_numbers, check_keys, count_varied, net_purchases
from basketlib.reading import questions, refunds
from basketlib.reading.cells import list_mark, split
from basketlib.reading.columns import choose_columns, read_columns
from basketlib.reading.headers import Header, bare
from basketlib.reading.money import read_money
from basketlib.reading.options import Options
from basketlib.reading.refunds import Columns
from basketlib.reading.sheets import HEAD, Sheet
from basketlib.reading.suspects import check_not_rounded
from basketlib.reading.trips import basket_keys, check_one_trip_each, read_times


@dataclass
class Lines:
    """What every layout comes down to. Entry i puts `items[i]` in basket `ids[rows[i]]`."""

    rows: np.ndarray
    ids: pd.Index
    items: pd.Series
    bought: np.ndarray
    facts: Columns  # Times, customers and so on, for each entry.
    lines_in: np.ndarray | None = None  # Each basket's lines, unless each entry is a line.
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
        account.read.append(
            f"Counted as sales: {listing(kept, 20) or 'no status'} in {column.name!r}."
        )
    if times is not None and columns["clock"] and (times.dt.normalize() == times)[has_item].all():
        times = times + values.clock(columns["clock"][0])
    check_one_trip_each(columns, rows, bought & (units[0] > 0), times, options, account)
    facts = {role: columns[role] for role in ["names", "categories", "customer", "keep"]}
    facts["time"] = [] if times is None else [times]
    lines = split_lists(Lines(rows, ids, items, bought, facts), account)
    if lines.lines_in is None:  # A list's amount is no one item's.
        with account.optional("takings", options.names_money):
            is_refund = units[0] < 0
            facts["money"] = read_money(columns, rows, codes, bought, is_refund, options, account)
        if len(options.named) < 2 and not count_varied(rows[has_item], codes[has_item]):
            _ask_about_singles(sheet, header, chosen, options, rows[has_item])
    return lines


def _ask_about_singles(
    sheet: Sheet, header: Header, chosen: dict, options: Options, rows: np.ndarray
) -> None:
    """No basket holds two items. That passes only in a tiny file where no other column would do."""
    if len(rows) < 2:
        return
    role = "item" if options.basket or np.bincount(rows).max() > 1 else "basket"
    fit = questions.offers(sheet, header, chosen | {role: questions.unnamed(header)})[role]
    if chosen["basket"] and (fit or len(rows) > 9):
        basket, item = (Option(each, header.name(chosen[each][0])) for each in ("basket", "item"))
        insist = Message(" If each basket is really one item, give ", basket, " and ", item, ".")
        raise questions.ask(header, {role: fit}, "No basket holds two items.", insist)


def mark_of_lists(items: pd.Series, rows: np.ndarray, bought: np.ndarray) -> str | None:
    """Each cell may be a whole list: in brackets, or as "tea, jam" if a basket has but one."""
    first = items.iloc[np.flatnonzero(bought)[:HEAD]].astype(str).tolist()
    mark = list_mark(first, bare(items.name) in ("items", "products"))
    if mark not in ("[", None) and count_varied(rows[bought], items.cat.codes.to_numpy()[bought]):
        return None
    return mark


def split_lists(lines: Lines, account: Account) -> Lines:
    """An entry for each item, if the cells are lists."""
    if not (mark := mark_of_lists(lines.items, lines.rows, lines.bought)):
        return lines
    at, codes = np.flatnonzero(lines.bought), lines.items.cat.codes.to_numpy()
    account.read.append("Each cell of items held a list.")
    lists = pd.Series([split(str(cell), mark) for cell in lines.items.cat.categories], dtype=object)
    parts = lists.iloc[codes[at]].set_axis(at).explode()
    items, at = item_labels(parts.rename(lines.items.name), account), parts.index.to_numpy()
    facts = {role: [each.iloc[at] for each in found] for role, found in lines.facts.items()}
    lines_in = lines.lines_in
    if lines_in is None:
        lines_in = np.bincount(lines.rows[lines.bought], minlength=len(lines.ids))
    facts |= {"names": [], "categories": []}
    bought = items.notna().to_numpy()
    return Lines(lines.rows[at], lines.ids, items, bought, facts, lines_in, lines.not_items)


def item_labels(column: pd.Series, account: Account) -> pd.Series:
    items, merged = values.labels(column)
    if merged:
        account.merged.append(f"{merged:,} spelling(s) that differed only in case or spacing.")
    check_not_rounded(items)
    return items
