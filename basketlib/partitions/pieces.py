"""A piece of the lines, read and checked as `read_baskets` reads a whole file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pandas as pd

from basketlib._base import tables, values
from basketlib._base.account import Account
from basketlib._base.errors import BasketError
from basketlib.reading import refunds, trips
from basketlib.reading.columns import read_columns
from basketlib.reading.headers import Header, bare
from basketlib.reading.options import Options
from basketlib.reading.refunds import STATUSES, Columns
from basketlib.reading.sheets import Sheet


class Origin(NamedTuple):
    name: str
    folders: dict[str, str]  # The columns in its folders' names.
    day: str  # The part of its name that looks like a day.


class Piece(NamedTuple):
    origin: Origin
    columns: Columns
    keys: list[pd.Series]
    items: pd.Series
    has_item: np.ndarray
    has_key: np.ndarray
    day: pd.Series | None  # Times, or text where only the whole log can tell how to read it.
    customer: str | None  # The name of a column of customers, which is not read.
    by_item: list[str]  # The folders' columns that sort items, and so cut through baskets.


@contextmanager
def naming(name: str) -> Iterator[None]:
    try:
        yield
    except BasketError as error:
        raise BasketError(f"In {name}: ", error.message) from None


def read_piece(
    origin: Origin,
    sheet: Sheet,
    header: Header,
    chosen: dict[str, list[int]],
    options: Options,
    with_spans: bool,
) -> Piece | None:
    """None if no line is in a basket. Without spans, shops and days are read only for the key."""
    basket = chosen["basket"]
    # Where the customer is the basket's whole key, baskets are the right unit already.
    who = [header.names[i] for i in chosen["customer"] if [i] != basket]
    sorting = {header.bare[i] for i in chosen["item"] + chosen["categories"]}
    by_item = [name for name in origin.folders if bare(name) in sorting]
    needed: dict = chosen | {role: [] for role in ["time", "clock", "customer", "categories"]}
    for role in ["place", "days"]:
        needed[role] = [i for i in chosen[role] if with_spans or i in basket]
    # A repeated header or a total shows in the file's own columns, which come before the folders'.
    needed |= {"basket": sorted(basket), "key": basket}
    columns = read_columns(sheet, header, needed, Account())
    columns["basket"] = columns.pop("key")

    for role in ["item", *STATUSES]:
        columns[role] = [coded(column) for column in columns[role]]
    items = columns["item"][0]
    has_item = ~values.matches(items, "")
    if chosen["time"] and columns["days"] and not has_item.all():
        # As in `read_times`, only a line with an item has a date.
        date = columns["days"][0].where(has_item)
        columns["days"] = [date]
        columns["basket"] = [date if key.name == date.name else key for key in columns["basket"]]
    times, day = _dates(columns["days"], options)
    keys = columns["basket"] = trips.basket_keys(columns, times, Account())
    if day is not None:
        columns["days"] = [day]  # The raw cells are not needed again, and take room.
    has_key = np.all([key.notna() for key in keys], axis=0)
    tables.check_keys(keys, items, has_item & ~has_key)
    if not has_key.any():
        return None
    customer = who[0] if who else None
    return Piece(origin, columns, keys, items, has_item, has_key, day, customer, by_item)


def _dates(found: list[pd.Series], options: Options) -> tuple[pd.Series | None, pd.Series | None]:
    """The times, if this piece alone can tell them, and the days."""
    if not found:
        return None, None
    times = None
    if found[0].dtype.kind == "M" or not values.matches(found[0], values.DAY_MONTH + ".*").any():
        times = trips.read_times(found, np.ones(len(found[0]), bool), options, Account())
    return times, trips.days_of(found[0]) if times is None else times.dt.normalize()


def coded(column: pd.Series) -> pd.Series:
    """The same cells as categories, so that they are told apart only once."""
    codes, cells = values.distinct(column)
    if not cells.is_unique:
        numbers, cells = pd.factorize(cells)
        codes = numbers[codes]
    categories = pd.Categorical.from_codes(codes, cells, validate=False)
    return pd.Series(categories, column.index, name=column.name)


def basket_rows(piece: Piece) -> np.ndarray:
    """A number for each line's basket, or -1."""
    if len(piece.keys) == 1 and piece.keys[0].dtype == "category":
        return piece.keys[0].cat.codes.to_numpy().astype(np.int32)
    return tables.basket_numbers(piece.keys)[0]


def marks_and_units(
    piece: Piece, options: Options, elsewhere: dict[str, list]
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """What each status column says of each line, and the ways to read how much each line buys.

    What a cell means can depend on the rest of its column. So the piece is read with some cells
    from `elsewhere` in the log below it, on lines that do not count.
    """
    n_lines, n_more = len(piece.items), max(map(len, elsewhere.values()), default=0)
    columns = piece.columns
    if n_more:
        columns = {
            role: [_longer(each, n_more, elsewhere.get(bare(each.name), [])) for each in found]
            for role, found in columns.items()
        }
    marks, standing = [mark[:n_lines] for mark in refunds.marks(columns)], piece.has_item
    if marks:
        standing = standing & ~refunds.cancellations(marks, basket_rows(piece))
    units = refunds.units(columns, np.pad(standing, (0, n_more)), options)
    return marks, [each[:n_lines] for each in units]


def _longer(column: pd.Series, n_more: int, cells: list) -> pd.Series:
    """With more lines, which repeat these cells or else the column's first."""
    if not cells:
        return pd.concat([column, column.iloc[[0] * n_more]])
    more = pd.Series(np.resize(np.array(cells, object), n_more), name=column.name)
    return coded(pd.concat([column.astype(object), more]))
