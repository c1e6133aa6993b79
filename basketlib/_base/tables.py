"""Lists, till lines and one-hot tables, each turned into the fields of `Baskets`."""

import re
from collections.abc import Hashable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.errors import BasketError, Message, Option, unknown
from basketlib._base.labels import encode, factorize, is_blank

ID_COLUMN = re.compile(
    r"(|t|.*[ _])id|index|unnamed: 0|(basket|order|invoice|receipt|transaction)[ _]?(|id|no|number)"
)
SAME_COLUMN = Message(Option("basket"), " and ", Option("item"), " must name different columns.")
ASK_DECIMAL = Message("Give ", Option("decimal", ".", ","), ".")


def from_lists(lists: Iterable[Iterable[Hashable]]) -> dict[str, Any]:
    if isinstance(lists, pd.DataFrame):
        raise BasketError(
            "This is a table, not lists of items. For a line per item use "
            "Baskets.from_frame(table, basket=..., item=...); for a column per item, "
            "Baskets.from_onehot(table); for a basket per row, Baskets.from_lists(table.values)."
        )
    if isinstance(lists, Mapping):
        lists = pd.Series(lists, dtype=object)
    baskets = [_one_basket(basket) for basket in _one_basket(lists)]
    ids = lists.index if isinstance(lists, pd.Series) else pd.RangeIndex(len(baskets))
    rows = np.repeat(np.arange(len(baskets)), [len(basket) for basket in baskets])
    codes, items = encode(pd.Series(list(chain.from_iterable(baskets)), dtype=object))
    if items.inferred_type == "boolean":
        raise BasketError("These rows hold True and False. Use Baskets.from_onehot(table).")
    return {"rows": rows[codes >= 0], "codes": codes[codes >= 0], "ids": ids, "items": items}


def _one_basket(basket: Any) -> list[Any]:
    if type(basket) is list:
        return basket
    if isinstance(basket, str | bytes | Mapping) or not isinstance(basket, Iterable):
        raise BasketError(
            f"Expected a list of items, but found {basket!r:.60}. Write "
            'Baskets.from_lists([["tea", "jam"], ["tea"]]), or split text first: '
            'Baskets.from_lists(line.split(",") for line in lines).'
        )
    return list(basket)


def from_frame(
    frame: pd.DataFrame,
    basket: Hashable | list[Hashable],
    item: Hashable,
    time: Hashable | None,
    quantity: Hashable | None,
    customer: Hashable | None,
    amount: Hashable | None,
    dayfirst: bool | None,
    decimal: str | None,
) -> dict[str, Any]:
    frame = as_frame(frame)
    names = list(basket) if isinstance(basket, list | tuple) else [basket]
    if not names or item in names:
        raise BasketError(SAME_COLUMN)
    keys, labels = [_column(frame, name) for name in names], _column(frame, item)
    with ThreadPoolExecutor(1) as pool:  # Numbering the two columns is most of the work.
        encoded = pool.submit(encode, labels)
        rows, ids = basket_numbers(keys)
        codes, items = encoded.result()

    bought = codes >= 0
    check_keys(keys, labels, bought & (rows < 0))
    is_refund, amounts = np.zeros(len(rows), bool), None
    if quantity is not None and quantity is not False:
        units = quantities(column := _column(frame, quantity), bought, decimal)
        bought, is_refund = net_purchases([column], units, rows, codes, bought), units[0] < 0
    if amount is not None and amount is not False:
        amounts = line_amounts(_column(frame, amount), bought, is_refund, decimal)[bought]
    lines: Any = slice(None) if bought.all() else bought
    if not bought.all():
        rows, ids = without_unused(rows[lines], ids)
        codes, items = without_unused(codes[lines], items)
    facts = {}
    if time is not None:
        facts["time"] = earliest(
            values.times(_column(frame, time)[lines], dayfirst), rows, len(ids)
        )
    if customer is not None and customer is not False:
        facts["customer"], _ = buyers(_column(frame, customer)[lines], rows, len(ids))
    purchases = {"rows": rows, "codes": codes, "amounts": amounts}
    return purchases | {"ids": ids, "items": items, "basket_facts": facts}


def from_onehot(frame: pd.DataFrame) -> dict[str, Any]:
    frame = as_frame(frame)
    ids, names, rows = frame.index, [], [np.empty(0, int)]
    for name, column in frame.items():
        named_as_id = ID_COLUMN.fullmatch(str(name).strip().casefold())
        if named_as_id and column.dtype.kind != "b" and column.is_unique:
            ids = pd.Index(column)
            continue
        advice = (
            f"If it names the baskets, pass table.set_index({name!r}). "
            "For a line per item, use Baskets.from_frame."
        )
        amounts = checked_ticks(column, None, advice)
        names.append(name)
        rows.append(np.flatnonzero(amounts > 0))
    codes, items = encode(pd.Series(names, dtype=object))
    codes = np.repeat(codes, [len(each) for each in rows[1:]])
    if (codes < 0).any():
        raise BasketError("A column with purchases in it has no name. Name it, or drop it.")
    return {"rows": np.concatenate(rows), "codes": codes, "ids": ids, "items": items}


def checked_ticks(column: pd.Series, decimal: str | None, advice: str) -> np.ndarray:
    amounts = values.ticks(column, decimal)
    if (bad := np.isnan(amounts)).any():
        wanted = f"Column {column.name!r} must hold amounts, or yes and no"
        raise BasketError(f"{wanted}, but {values.first_cell(column, bad)}. ", advice)
    return amounts


def as_frame(table: Any) -> pd.DataFrame:
    """A pandas table, from any that speaks Arrow, such as Polars'."""
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, pd.Series) or not hasattr(table, "__arrow_c_stream__"):
        raise BasketError(
            f"Expected a pandas, Polars or Arrow table, not a {type(table).__name__}. "
            "For lists of items, use Baskets.from_lists."
        )
    import pyarrow

    try:
        table = pyarrow.table(table)
        for i, column in enumerate(table.columns):
            if pyarrow.types.is_nested(column.type):  # pandas cannot take Polars' lists of text.
                plain = pyarrow.array(column.to_pylist())
                table = table.set_column(i, table.column_names[i], plain)
        return table.to_pandas(integer_object_nulls=True, ignore_metadata=True)
    except (pyarrow.ArrowException, ValueError, TypeError, OSError) as error:
        raise BasketError(f"This table's columns cannot be read: {error}") from None


def _column(frame: pd.DataFrame, name: Hashable) -> pd.Series:
    if not isinstance(name, Hashable) or name not in frame.columns:
        raise unknown("column", name, frame.columns)
    if isinstance(frame[name], pd.DataFrame):
        raise BasketError(f"Several columns are called {name!r}. Rename all but one.")
    return frame[name]


def basket_numbers(keys: list[pd.Series]) -> tuple[np.ndarray, pd.Index]:
    """Number the baskets as they first appear. A line with a blank in its key gets -1."""
    rows, ids = _numbers(keys[0])
    if len(keys) == 1:
        return rows, ids
    blank = rows < 0
    for key in keys[1:]:
        numbers, found = _numbers(key)
        blank |= numbers < 0
        rows = factorize(rows * np.int64(len(found) + 1) + numbers)[0]
    first = np.flatnonzero(~pd.Series(rows).duplicated())
    return np.where(blank, -1, rows), pd.MultiIndex.from_arrays([key.iloc[first] for key in keys])


def _numbers(key: pd.Series) -> tuple[np.ndarray, pd.Index]:
    if isinstance(key.dtype, np.dtype) and key.dtype.kind in "iu":
        # A till writes a basket's lines together, so only the first of each run needs a look-up.
        ids = key.to_numpy()
        if np.count_nonzero(changes := ids[1:] != ids[:-1]) < len(ids) // 2:
            heads = np.append(0, np.flatnonzero(changes) + 1)
            numbers, found = factorize(ids[heads])
            rows = np.repeat(numbers.astype(np.int32), np.diff(heads, append=len(ids)))
            return rows, found.rename(key.name)
    numbers, found = factorize(key)
    if (blank := is_blank(found)).any():
        numbers[np.append(blank, True)[numbers]] = -1
    return numbers, found.rename(key.name)


def check_keys(keys: list[pd.Series], items: pd.Series, strays: np.ndarray) -> None:
    """Refuse the strays: lines that have an item, but belong to no basket."""
    if strays.any():
        names = " or ".join(repr(key.name) for key in keys)
        raise BasketError(
            f"{strays.sum():,} line(s) have an item but no {names}: "
            f"{values.first_cell(items, strays)}. Fill them in, or delete them."
        )


def without_unused(numbers: np.ndarray, labels: pd.Index) -> tuple[np.ndarray, pd.Index]:
    """Drop the labels that no number points to, and renumber."""
    used = np.zeros(len(labels), bool)
    used[numbers] = True
    return renumbered(numbers, used), labels[used]


def renumbered(numbers: np.ndarray, stays: np.ndarray) -> np.ndarray:
    """Positions in a list, once it has only the entries that stay."""
    return (np.cumsum(stays, dtype=np.int32) - 1)[numbers]


def earliest(times: pd.Series, rows: np.ndarray, n_baskets: int) -> pd.DatetimeIndex:
    """Each basket's time, from the times of its lines."""
    return pd.DatetimeIndex(times.groupby(rows).min().reindex(range(n_baskets)))


def one_for_each(rows: np.ndarray, codes: np.ndarray, n: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """A code for each basket from those of its lines, and the lines that differ. -1 is unknown."""
    known, own = codes >= 0, np.full(max(n, rows.max(initial=-1) + 1), -1)
    own[rows[known]] = codes[known]
    return own, known & (own[rows] != codes)


def count_varied(rows: np.ndarray, codes: np.ndarray) -> int:
    """How many baskets have lines that differ in their codes."""
    return len(np.unique(rows[one_for_each(rows, codes)[1]]))


def count_several(rows: np.ndarray) -> int:
    """How many baskets have more than one line."""
    return int(np.count_nonzero(np.bincount(rows) > 1))


def buyers(column: pd.Series, rows: np.ndarray, n_baskets: int) -> tuple[pd.Index, list]:
    """Each basket's customer, from those of its lines; and the ids that stand for no one person.

    A till has such a walk-in code if one id has a hundred baskets, a tenth of them all, and ten
    times as many as the others usually have. Its baskets get no customer.
    """
    numbers, ids = _numbers(column)
    owner, differs = one_for_each(rows, numbers, n_baskets)
    if differs.any():
        raise BasketError(
            f"{column.name!r} changes within a basket: {values.first_cell(column, differs)}. Make "
            "it a part of the basket's key, or give ",
            Option("customer", False),
            ".",
        )
    trips = np.bincount(owner[owner >= 0], minlength=len(ids))
    is_walk_in = trips >= max(100, n_baskets / 10)
    if (others := trips[(trips > 0) & ~is_walk_in]).size:
        is_walk_in &= trips >= 10 * np.median(others)
    elif is_walk_in.sum() > 1:  # There are just a few customers, and all are regulars.
        is_walk_in[:] = False
    owner[np.append(is_walk_in, False)[owner]] = -1
    labels = ids.to_numpy()
    if (owner < 0).any():
        labels = np.append(ids.to_numpy(object), np.nan)
    return pd.Index(labels[owner], name="customer"), ids[is_walk_in].tolist()


def buyer_numbers(customers: pd.Index | np.ndarray) -> np.ndarray:
    """Customers as numbers from 0, where each missing one is a customer of their own."""
    numbers = pd.factorize(customers)[0]
    unknown = numbers < 0
    numbers[unknown] = numbers.max(initial=-1) + 1 + np.arange(unknown.sum())
    return numbers


def quantities(column: pd.Series, wanted: np.ndarray, decimal: str | None) -> list[np.ndarray]:
    """The ways to read the quantities: nearly always one, and at most two."""
    readings = values.money(column, decimal)
    if (bad := wanted & np.isnan(readings[0])).any():
        raise BasketError(
            f"Column {column.name!r} must hold a number on every line with an item, but "
            f"{values.first_cell(column, bad)}. Mend it, or give ",
            Option("quantity", False),
            " to count every line as a purchase.",
        )
    return [np.where(np.isnan(each), 0, each) for each in readings]


def line_amounts(
    column: pd.Series, wanted: np.ndarray, is_refund: np.ndarray, decimal: str | None
) -> np.ndarray:
    """A column of money. A refund is negative, however the till wrote it."""
    readings = values.money(column, decimal)
    if (bad := wanted & ~np.isfinite(readings[0])).any():
        bad[bad] = ~values.matches(column[bad].astype(object), r"free|\W+")
    if bad.any():
        found = values.first_cell(column, bad)
        raise BasketError(f"Column {column.name!r} must hold money on every line, but {found}.")
    money, other = (np.where(np.isfinite(each), each, 0) for each in (readings[0], readings[-1]))
    check_one_reading(column, wanted & (money != other))
    return np.where(is_refund, -abs(money), money)


def net_purchases(
    columns: list[pd.Series],
    readings: list[np.ndarray],
    rows: np.ndarray,
    codes: np.ndarray,
    wanted: np.ndarray,
) -> np.ndarray:
    """The wanted lines whose item was bought on balance, whichever way the quantities are read."""
    bought = [wanted & is_net_purchase(rows, codes, each * wanted) for each in readings]
    if len(bought) > 1:
        check_one_reading(columns[0], (bought[0] != bought[1]) & np.not_equal(*readings))
    return bought[0]


def check_one_reading(column: pd.Series, differs: np.ndarray) -> None:
    """Ask for the decimal mark if it changes the outcome on any line."""
    if differs.any():
        where = values.first_cell(column, differs)
        raise BasketError(f"Column {column.name!r} can be read in two ways: {where}. ", ASK_DECIMAL)


def is_net_purchase(rows: np.ndarray, codes: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """A refund cancels a purchase of the same item in the same basket, and nothing else."""
    bought = amounts > 0
    has_refund = np.zeros(rows.max(initial=0) + 2, bool)
    has_refund[rows[amounts < 0]] = True
    at = np.flatnonzero(has_refund[rows] & (codes >= 0))
    pairs = factorize(rows[at].astype(np.int64) << 32 | codes[at])[0]
    # Weights such as 0.1 + 0.2 - 0.3 leave a crumb of rounding, which is no purchase.
    net, gross = np.bincount(pairs, amounts[at]), np.bincount(pairs, abs(amounts[at]))
    bought[at] = (net > 1e-12 * gross)[pairs]
    return bought
